/* Plans, as Heat's previews. */
#include "api/handlers.h"

#include "api/shapes.h"
#include "api/submission.h"
#include "core/eval/attributes.h"
#include "templates/request_input.h"

#include <string.h>

static Value *planned_properties(const Step *step) {
  g_auto(Builder) properties = {0};
  for (size_t i = 0; i < value_count(step->changes); i++) {
    const Value *change = value_item(step->changes, i);
    builder_put(&properties, value_get(change, "property"),
                without_unknowns(value_get(change, "after")));
  }
  return builder_map(&properties);
}

static Value *identity_of(const StackRow *stack, const char *path) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "tenant", value_string(PROJECT_ID));
  builder_set(&fields, "stack_name", value_ref(stack->name));
  builder_set(&fields, "stack_id", value_ref(stack->uuid));
  builder_set(&fields, "path", value_string(path));
  return builder_map(&fields);
}

/* Only in previews, Heat adds these identity fields and splits the status into action and status.
 */
static void set_identity_and_status(Builder *fields, const StackRow *stack, const char *name,
                                    const char *status) {
  g_autofree char *path = g_strconcat("/resources/", name, NULL);
  size_t action = strcspn(status, "_");
  builder_set(fields, "resource_identity", identity_of(stack, path));
  builder_set(fields, "stack_identity", identity_of(stack, ""));
  builder_set(fields, "stack_name", value_ref(stack->name));
  builder_set(fields, "resource_action", value_string_sized(status, action));
  builder_set(fields, "resource_status", value_string(status + action + 1));
}

/* A preview's result, for describing the resources that it would create. */
typedef struct {
  Host *host;
  const StackRow *root;
  const Stack *tree;
  GHashTable *dependents; /* Stack to what dependents_in() gave */
} Planned;

static Planned planned_from(const Exchange *exchange, const StackRow *root,
                            const Outcome *outcome) {
  return (Planned){exchange->engine->host, root, outcome->tree,
                   g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)value_unref)};
}

static void planned_clear(Planned *planned) { g_hash_table_unref(planned->dependents); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Planned, planned_clear)

/* A map of the names of a stack's current resources to the names of those that need each. */
static const Value *dependents_by_name(const Planned *planned, const Stack *stack) {
  if (!g_hash_table_contains(planned->dependents, stack)) {
    g_autoptr(Value) lists = dependents_in(stack);
    g_auto(Builder) entries = {0};
    for (guint i = 0; i < lists->length; i++)
      if (stack_current(stack, stack_instance(stack, i)->row.name) == stack_instance(stack, i))
        builder_put(&entries, stack_instance(stack, i)->row.name, value_ref(value_item(lists, i)));
    g_hash_table_insert(planned->dependents, (gpointer)stack, builder_map(&entries));
  }
  return g_hash_table_lookup(planned->dependents, stack);
}

/* As in Heat, every attribute is there, and null. */
static Value *blank_attributes(const Planned *planned, const ResourceRow *row) {
  const Type *type = row->implementation
                         ? host_loaded_type(planned->host, row->plugin, row->implementation)
                         : NULL;
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; type && i < value_count(type->attributes); i++)
    builder_put(&attributes, value_key(type->attributes, i), value_null());
  return builder_map(&attributes);
}

static void set_planned_details(Builder *fields, const Planned *planned, const Instance *instance) {
  const Value *dependents = dependents_by_name(planned, instance->stack);
  builder_set(fields, "description", value_string(""));
  builder_set(fields, "metadata", without_unknowns(instance_metadata(&instance->row)));
  builder_set(fields, "attributes", blank_attributes(planned, &instance->row));
  builder_set(fields, "required_by", value_ref(value_lookup(dependents, instance->row.name)));
}

/* A nested stack may have no name yet, so as in Heat it is called after the path to it. */
static Value *name_planned_stack(const StackRow *root, char **names, guint count) {
  GString *name = g_string_new(value_text(root->name));
  for (guint i = 0; i + 1 < count; i++)
    g_string_append_printf(name, "-%s", names[i]);
  return value_string_take(g_string_free(name, false));
}

static Value *describe_step(const Step *step, const Planned *planned) {
  g_auto(GStrv) names = g_strsplit(step->path, "/", -1);
  guint count = g_strv_length(names);
  g_auto(StackRow) stack = {.name = name_planned_stack(planned->root, names, count),
                            .uuid =
                                count > 1 ? value_string("None") : value_ref(planned->root->uuid)};
  const Instance *instance = stack_descend(planned->tree, step->path);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "resource_name", value_string(names[count - 1]));
  builder_set(&fields, "resource_type", value_ref(step->type));
  builder_set(&fields, "physical_resource_id", value_string(""));
  set_identity_and_status(&fields, &stack, names[count - 1], "INIT_COMPLETE");
  builder_set(&fields, "resource_status_reason", value_string(""));
  builder_set(&fields, "creation_time", NULL);
  builder_set(&fields, "updated_time", NULL);
  builder_set(&fields, "properties", planned_properties(step));
  if (instance)
    set_planned_details(&fields, planned, instance);
  if (count > 1)
    builder_set(&fields, "parent_resource", value_string(names[count - 2]));
  return builder_map(&fields);
}

/* `below` maps a path to its steps (GPtrArray). A nested stack is the list of what it holds. */
static Value *list_level(GHashTable *below, const Planned *planned, const char *path) {
  const GPtrArray *steps = g_hash_table_lookup(below, path);
  g_auto(Builder) list = {0};
  for (guint i = 0; steps && i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    builder_add(&list, g_hash_table_contains(below, step->path)
                           ? list_level(below, planned, step->path)
                           : describe_step(step, planned));
  }
  return builder_list(&list);
}

static char *path_above(const char *path) {
  const char *slash = strrchr(path, '/');
  return g_strndup(path, slash ? slash - path : 0);
}

static Value *list_planned(const Plan *plan, const Planned *planned) {
  g_autoptr(GHashTable) below =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < plan->steps->len; i++) {
    g_autofree char *above = path_above(plan_step(plan, i)->path);
    if (!g_hash_table_contains(below, above))
      g_hash_table_insert(below, g_strdup(above), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(below, above), (gpointer)plan_step(plan, i));
  }
  return list_level(below, planned, "");
}

bool preview_stack(Exchange *exchange, GError **error) {
  g_auto(Submission) submission = {.request = {.explains = true, .keeps_tree = true}};
  if (!submission_read(&submission, exchange, SUBMIT_CREATE, error) ||
      !submission_run(&submission, exchange, COMMAND_PREVIEW, error))
    return false;
  const Input *input = submission.input;
  g_auto(StackRow) root = {.name = value_string(submission.request.stack),
                           .uuid = value_string("None"), /* as in Heat */
                           .template_path = value_ref(input->template_path),
                           .outputs = value_ref(submission.outcome.outputs)};
  g_autoptr(Value) document =
      input_document(input, value_text(input->template_path), engine_limits(exchange->engine));
  StackFacts facts = {.name = root.name,
                      .uuid = root.uuid,
                      .options = input->options,
                      .parameters = submission.outcome.parameters,
                      .document = document,
                      .created_at = now_milliseconds()};
  g_auto(Builder) fields = {0};
  shape_stack(&fields, exchange, &facts);
  shape_stack_details(&fields, &facts);
  builder_set(&fields, "outputs", shape_outputs(&root, document, true));
  g_auto(Planned) planned = planned_from(exchange, &root, &submission.outcome);
  builder_set(&fields, "resources", list_planned(submission.outcome.plan, &planned));
  return reply_with(exchange, "stack", builder_map(&fields));
}

typedef struct {
  const Exchange *exchange;
  GHashTable *actions; /* by path */
  Builder lists[ACTION_DELETE + 1];
} Changes;

static Action action_at(const Changes *changes, const char *path) {
  return GPOINTER_TO_INT(g_hash_table_lookup(changes->actions, path));
}

static void note_step(Changes *changes, const Step *step) {
  Action action = step->action == ACTION_IMPORT ? ACTION_REPLACE : step->action;
  /* The delete of an old instance has the same path as the current one, whose action wins. */
  if (action == ACTION_DELETE && action_at(changes, step->path) > ACTION_CREATE)
    return;
  g_hash_table_insert(changes->actions, g_strdup(step->path), GINT_TO_POINTER(action));
}

/* A nested stack that has no step of its own is updated if anything in it changes. */
static void note_owners(Changes *changes, const Step *step) {
  g_autofree char *above = path_above(step->path);
  for (char *end = above + strlen(above); *above && end; end = strrchr(above, '/')) {
    *end = '\0';
    if (action_at(changes, above) == ACTION_SAME)
      g_hash_table_insert(changes->actions, g_strdup(above), GINT_TO_POINTER(ACTION_UPDATE));
  }
}

static void add_existing(Changes *changes, const Stack *stack) {
  g_autoptr(Value) dependents = dependents_in(stack);
  for (guint i = 0; i < dependents->length; i++) {
    const Instance *instance = stack_instance(stack, i);
    if (instance->row.retired)
      continue;
    g_autofree char *path = instance_path(instance);
    Action action = action_at(changes, path);
    g_auto(Builder) fields = {0};
    shape_resource(&fields, changes->exchange, instance, value_item(dependents, i));
    set_identity_and_status(
        &fields, &stack->row, value_text(instance->row.name),
        status_name(instance_health(&changes->exchange->view, instance).status));
    builder_add(&changes->lists[action == ACTION_CREATE ? ACTION_REPLACE : action],
                builder_map(&fields));
    if (instance->child)
      add_existing(changes, instance->child);
  }
}

static Value *describe_changes(const Exchange *exchange, const Outcome *outcome, bool has_nested) {
  static const char *const names[] = {[ACTION_SAME] = "unchanged",
                                      [ACTION_CREATE] = "added",
                                      [ACTION_UPDATE] = "updated",
                                      [ACTION_REPLACE] = "replaced",
                                      [ACTION_DELETE] = "deleted"};
  g_autoptr(GHashTable) actions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_auto(Planned) planned = planned_from(exchange, &exchange->view.root->row, outcome);
  const Plan *plan = outcome->plan;
  Changes changes = {.exchange = exchange, .actions = actions};
  for (guint i = 0; i < plan->steps->len; i++)
    note_step(&changes, plan_step(plan, i));
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    note_owners(&changes, step);
    if (step->action != ACTION_DELETE && (has_nested || !strchr(step->path, '/')) &&
        !stack_descend(exchange->view.root, step->path))
      builder_add(&changes.lists[ACTION_CREATE], describe_step(step, &planned));
  }
  add_existing(&changes, exchange->view.root);
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    builder_set(&fields, names[i], builder_list(&changes.lists[i]));
  return builder_map(&fields);
}

bool preview_update(Exchange *exchange, GError **error) {
  g_auto(Submission) submission = {.request = {.explains = true, .keeps_tree = true}};
  bool has_nested = false;
  if (!query_flag(exchange, "show_nested", &has_nested, error) ||
      !submission_read(&submission, exchange, SUBMIT_UPDATE, error) ||
      !stack_view_read(&exchange->view, has_nested ? UINT64_MAX : 0, error) ||
      !submission_run(&submission, exchange, COMMAND_PREVIEW, error))
    return false;
  return reply_with(exchange, "resource_changes",
                    describe_changes(exchange, &submission.outcome, has_nested));
}
