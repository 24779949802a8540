#include "core/inspect/impact.h"

#include "core/inspect/fields.h"
#include "core/inspect/locate.h"
#include "core/operations/operation.h"
#include "core/state/consumers.h"

/* The maps are by the names of roots. A root is walked again whenever its subjects grow. */
typedef struct {
  Engine *engine;
  Value *subjects;   /* as in an Impact */
  Value *dependents; /* maps of paths to types */
  GQueue pending;    /* Value */
} Search;

static void search_clear(Search *search) {
  value_unref(search->subjects);
  value_unref(search->dependents);
  g_queue_clear_full(&search->pending, (GDestroyNotify)value_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* Takes `part`. */
static void add_subject(Search *search, const Value *root, const char *path, Value *part) {
  const Value *known = value_lookup(search->subjects, root);
  g_autoptr(Value) grown = value_map_set(known, path, part);
  if (value_equal(known, grown, LIKENESS_TYPED))
    return;
  value_replace(&search->subjects, value_map_with(search->subjects, root, value_ref(grown)));
  g_queue_push_tail(&search->pending, value_ref(root));
}

/* The outputs that the consumer reads and that are affected, which makes them unknown. */
static Value *affected_outputs(const Consumer *consumer, const Value *outputs) {
  g_auto(Builder) names = {0};
  for (size_t i = 0; i < value_count(outputs); i++)
    if (value_has_unknown(value_item(outputs, i)) &&
        (value_is_true(consumer->reads) || value_lookup(consumer->reads, value_key(outputs, i))))
      builder_put(&names, value_key(outputs, i), value_null());
  return builder_map(&names);
}

/* With `is_whole`, a consumer depends on the root even if it reads nothing. */
static bool pass_on(Search *search, const Value *root, const Value *outputs, bool is_whole,
                    GError **error) {
  g_autoptr(GArray) consumers = consumers_find(search->engine->store, root, error);
  for (guint i = 0; consumers && i < consumers->len; i++) {
    const Consumer *consumer = &g_array_index(consumers, Consumer, i);
    g_autoptr(Value) names = affected_outputs(consumer, outputs);
    if (is_whole || names->length)
      add_subject(search, consumer->stack, strchr(consumer->path, '/') + 1, value_ref(names));
  }
  return consumers;
}

static bool walk_root(Search *search, const Value *root, GError **error) {
  Request request = {.command = COMMAND_IMPACT,
                     .stack = value_text(root),
                     .subjects = value_lookup(search->subjects, root)};
  g_auto(Outcome) outcome = {0};
  if (!operation_run(search->engine, &request, &outcome, error))
    return false;
  value_replace(&search->dependents,
                value_map_with(search->dependents, root, value_ref(outcome.resources)));
  return pass_on(search, root, outcome.outputs, false, error);
}

static Value *start(G_GNUC_UNUSED Engine *engine, const Location *location, void *search,
                    GError **error) {
  const StackRow *root = &location->root->row;
  if (location->instance) {
    g_autofree char *path = instance_path(location->instance);
    add_subject(search, root->name, path, value_null());
    return value_null();
  }
  g_auto(Builder) unknowns = {0};
  for (size_t i = 0; i < value_count(root->outputs); i++)
    builder_put(&unknowns, value_key(root->outputs, i), value_unknown());
  g_autoptr(Value) outputs = builder_map(&unknowns);
  return pass_on(search, root->name, outputs, true, error) ? value_null() : NULL;
}

static Value *list_dependents(const Value *by_root) {
  g_auto(Builder) rows = {0};
  for (size_t i = 0; i < value_count(by_root); i++) {
    const Value *types = value_item(by_root, i);
    for (size_t j = 0; j < types->length; j++) {
      g_auto(Builder) fields = {0};
      builder_set(&fields, "stack", value_ref(value_key(by_root, i)));
      builder_set(&fields, "path", value_ref(value_key(types, j)));
      builder_set(&fields, "type", value_ref(value_item(types, j)));
      builder_add(&rows, builder_map(&fields));
    }
  }
  return list_by_stack_and_path(&rows);
}

Value *inspect_impact(Engine *engine, const char *path, GError **error) {
  g_auto(Search) search = {.engine = engine};
  bool ok = location_view(engine, path, (When){0}, start, &search, error);
  while (ok && search.pending.length) {
    g_autoptr(Value) root = g_queue_pop_head(&search.pending);
    ok = walk_root(&search, root, error);
  }
  return ok ? list_dependents(search.dependents) : NULL;
}
