/* Reading another stack's outputs: its root's row, and its last deployment. */
#include "core/execute/kinds.h"

#include "base/error.h"
#include "core/state/consumers.h"
#include "core/state/load.h"

/* `seen` holds the names (Value) of the stacks that are known to read `reader`, at any remove. */
static bool check_cycle(Store *store, const Value *reader, const Value *producer, GHashTable *seen,
                        GError **error) {
  if (value_string_equal(reader, producer))
    return fail(error, ERROR_REFUSED, "the stack %s %s, so this would be a cycle",
                value_text(producer),
                g_hash_table_size(seen) ? "depends on this one" : "is this one");
  if (!g_hash_table_add(seen, value_ref(reader)))
    return true;
  g_autoptr(GArray) consumers = consumers_find(store, reader, error);
  bool ok = consumers;
  for (guint i = 0; ok && i < consumers->len; i++)
    ok = check_cycle(store, g_array_index(consumers, Consumer, i).stack, producer, seen, error);
  return ok;
}

static Value *outputs_with_values(const StackRow *row) {
  g_auto(Builder) outputs = {0};
  for (size_t i = 0; i < value_count(row->outputs); i++)
    if (!value_lookup(row->output_errors, value_key(row->outputs, i)))
      builder_put(&outputs, value_key(row->outputs, i), value_ref(value_item(row->outputs, i)));
  return builder_map(&outputs);
}

static Value *read_outputs(const Work *work, const Value *name, bool is_new, GError **error) {
  Engine *engine = work->executor->engine;
  if (value_is_secret(name))
    return fail_null(error, ERROR_INVALID, "a stack's name is shown, so it cannot be a secret");
  if (!engine->store)
    return fail_null(error, ERROR_NOT_FOUND, "there is no stack \"%s\", nor any database yet",
                     value_text(name));
  g_autoptr(GHashTable) seen = g_hash_table_new_full(value_string_hash, value_string_equal,
                                                     (GDestroyNotify)value_unref, NULL);
  if (is_new &&
      !check_cycle(engine->store, work->executor->journal->root->row.name, name, seen, error))
    return NULL;
  g_autoptr(Stack) producer = stack_open(engine, value_text(name), error);
  g_auto(DeploymentRow) last = {0};
  if (!producer ||
      !store_one(engine->store, QUERY_LAST_DEPLOYMENT, producer->row.id, NULL, &last, error))
    return NULL;
  if (last.status.verb == VERB_DELETE)
    return fail_null(error, ERROR_REFUSED, "the stack %s is being destroyed", value_text(name));
  return outputs_with_values(&producer->row);
}

bool read_stack_reference(const Work *work, ResourceRow *row) {
  const Value *name = value_get(row->properties, "stack");
  bool is_known = value_is(name, VALUE_STRING);
  g_autoptr(GError) error = NULL;
  g_auto(Builder) attributes = {0};
  Value *outputs =
      is_known && work->executor->kind->is_online
          ? read_outputs(work, name, !value_equal(row->reference, name, LIKENESS_TYPED), &error)
          : value_unknown();
  builder_set(&attributes, "outputs", outputs ? outputs : value_unknown());
  value_replace(&row->attributes,
                outputs || !work->executor->kind->applies ? builder_map(&attributes) : NULL);
  value_replace(&row->reference, is_known ? value_ref(name) : value_unknown());
  return !error || diagnostics_error(work->problems, PROBLEM_PROPERTY, work->properties_place, "%s",
                                     error->message);
}
