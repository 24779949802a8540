/* What differs between two points in a stack's history, whatever happened in between. */
#include "core/inspect/inspect.h"

#include "base/error.h"
#include "base/file.h"
#include "core/inspect/changed.h"
#include "core/inspect/fields.h"
#include "core/inspect/locate.h"
#include "core/state/comparison.h"

typedef struct {
  Location location;
  Value *description; /* of its input; nullable */
  GHashTable *digests;
  GPtrArray *current; /* its loaded instances, but for those that wait to be deleted */
} Side;

static void side_clear(Side *side) {
  location_clear(&side->location);
  value_unref(side->description);
  g_clear_pointer(&side->digests, g_hash_table_unref);
  g_clear_pointer(&side->current, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static void list_current(GPtrArray *current, const Stack *stack) {
  for (guint i = 0; stack && i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (instance->row.retired)
      continue;
    g_ptr_array_add(current, instance);
    list_current(current, instance->child);
  }
}

static bool side_load(Side *side, Engine *engine, const char *stack, When when, GError **error) {
  Location *location = &side->location;
  side->digests = file_table_new();
  side->current = g_ptr_array_new();
  if (!location_find_at(location, engine, stack, when, error))
    return false;
  if (location->instance)
    return fail(error, ERROR_INVALID, "diff compares whole stacks; name the root");
  int64_t input_id = location->root->row.input_id;
  return location->is_deleted ||
         ((side->description = store_read_input(engine->store, input_id, error)) &&
          store_list_files(engine->store, input_id, side->digests, error));
}

static bool has_moved(const ResourceRow *old, const ResourceRow *new) {
  return old->id == new->id &&
         (old->stack_id != new->stack_id || !value_string_equal(old->name, new->name));
}

static Action action_between(const ResourceRow *old, const ResourceRow *new) {
  if (old->id != new->id)
    return ACTION_REPLACE;
  const Value *pairs[][2] = {{old->type, new->type},
                             {old->physical_id, new->physical_id},
                             {old->properties, new->properties},
                             {instance_metadata(old), instance_metadata(new)},
                             {old->deletion_policy, new->deletion_policy},
                             {old->update_policy, new->update_policy},
                             {old->lifecycle, new->lifecycle}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
    if (!value_equal(pairs[i][0], pairs[i][1], LIKENESS_TYPED))
      return ACTION_UPDATE;
  return ACTION_SAME;
}

/* `shown` is the new instance, or the old one if it is deleted. A create has no `old`. */
static void add_step(Builder *steps, Action action, const Instance *old, const Instance *shown) {
  const ResourceRow *row = &shown->row;
  bool existed = action != ACTION_CREATE;
  bool stays = action != ACTION_DELETE;
  bool is_moved = existed && has_moved(&old->row, row);
  if (action == ACTION_SAME && !is_moved)
    return;
  g_auto(Step) step = {.path = instance_path(shown),
                       .type = value_ref(row->type),
                       .action = action,
                       .edit = action == ACTION_SAME ? EDIT_MOVE : EDIT_NONE,
                       .moved_from = is_moved ? value_string_take(instance_path(old)) : NULL,
                       .old = existed ? snapshot_new(old) : NULL,
                       .new_properties = stays ? value_ref(row->properties) : NULL,
                       .new_metadata = stays ? value_ref(instance_metadata(row)) : NULL,
                       .physical_id = value_ref(row->physical_id)};
  g_auto(Builder) fields = {0};
  set_step_fields(&fields, &step);
  builder_add(steps, builder_map(&fields));
}

static GHashTable *index_by_id(const GPtrArray *instances) {
  GHashTable *by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0; i < instances->len; i++)
    g_hash_table_insert(by_id, &((Instance *)instances->pdata[i])->row.id, instances->pdata[i]);
  return by_id;
}

/* An instance is paired with itself, or else with the one that it has replaced at its path. */
static Value *compare_resources(const Side *before, const Side *after) {
  g_autoptr(GHashTable) unpaired = index_by_id(before->current);
  g_autoptr(GHashTable) surviving = index_by_id(after->current);
  g_auto(Builder) steps = {0};
  for (guint i = 0; i < after->current->len; i++) {
    const Instance *new = after->current->pdata[i];
    const Instance *old = g_hash_table_lookup(unpaired, &new->row.id);
    g_autofree char *path = old ? NULL : instance_path(new);
    const Instance *previous = path ? stack_descend(before->location.root, path) : NULL;
    if (previous && !g_hash_table_contains(surviving, &previous->row.id))
      old = g_hash_table_lookup(unpaired, &previous->row.id);
    if (old)
      g_hash_table_remove(unpaired, &old->row.id);
    add_step(&steps, old ? action_between(&old->row, &new->row) : ACTION_CREATE, old, new);
  }
  for (guint i = 0; i < before->current->len; i++) {
    const Instance *old = before->current->pdata[i];
    if (g_hash_table_contains(unpaired, &old->row.id))
      add_step(&steps, ACTION_DELETE, old, old);
  }
  return builder_list(&steps);
}

static Value *compare_inputs(const Side *before, const Side *after) {
  FileSet old = {value_get(before->description, "template"), before->digests};
  FileSet new = {value_get(after->description, "template"), after->digests};
  return value_is(old.template_path, VALUE_STRING) && value_is(new.template_path, VALUE_STRING)
             ? compare_files(&old, &new, NULL)
             : value_empty_list();
}

typedef struct {
  const char *stack;
  When from, to;
} Question;

static Value *read_diff(Engine *engine, const void *data, GError **error) {
  const Question *question = data;
  const When last = {.time = INT64_MAX / 2}; /* the last deployment, even of a destroyed stack */
  g_auto(Side) before = {0};
  g_auto(Side) after = {0};
  if (!side_load(&before, engine, question->stack, question->from, error) ||
      !side_load(&after, engine, question->stack, when_is_past(question->to) ? question->to : last,
                 error) ||
      !load_changed(engine, &before.location, &after.location, error))
    return NULL;
  list_current(before.current, before.location.root);
  list_current(after.current, after.location.root);
  if (before.location.is_deleted)
    diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "the stack has been destroyed, so its files and secrets cannot be compared");
  const StackRow *old = &before.location.root->row, *new = &after.location.root->row;
  g_auto(Builder) parts = {0};
  builder_set(&parts, "steps", compare_resources(&before, &after));
  builder_set(&parts, "parameters", compare_maps(old->parameters, new->parameters, NULL));
  builder_set(&parts, "outputs", compare_maps(old->outputs, new->outputs, NULL));
  builder_set(&parts, "files", compare_inputs(&before, &after));
  return builder_map(&parts);
}

Value *inspect_diff(Engine *engine, const char *stack, When from, When to, GError **error) {
  return read_at_once(engine, read_diff, &(Question){stack, from, to}, error);
}
