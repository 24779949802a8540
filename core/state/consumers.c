#include "core/state/consumers.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/limits.h"

static void consumer_clear(gpointer data) {
  Consumer *consumer = data;
  value_unref(consumer->stack);
  g_free(consumer->path);
  value_unref(consumer->reads);
}

/* Puts the names of the stacks around it before `path`, and gives the root's. */
static Value *trace_to_root(Store *store, int64_t stack_id, GString *path, GError **error) {
  for (int depth = 0; depth <= 2 * LIMIT_DEEPEST_STACK; depth++) {
    g_auto(StackRow) stack = {0};
    g_auto(ResourceRow) owner = {0};
    if (!store_one(store, QUERY_STACK, stack_id, NULL, &stack, error) ||
        (stack.owner_id && !store_one(store, QUERY_RESOURCE, stack.owner_id, NULL, &owner, error)))
      return NULL;
    const Value *name = stack.owner_id ? owner.name : stack.name;
    if (!name)
      break;
    g_string_prepend(g_string_prepend_c(path, '/'), value_text(name));
    if (!stack.owner_id)
      return value_ref(name);
    stack_id = owner.stack_id;
  }
  return fail_null(error, ERROR_BUSY, "a stack that reads this one has just changed; try again");
}

GArray *consumers_find(Store *store, const Value *producer, GError **error) {
  g_autoptr(GArray) rows = rows_new(TABLE_RESOURCES);
  g_autoptr(GArray) consumers = g_array_new(false, false, sizeof(Consumer));
  g_array_set_clear_func(consumers, consumer_clear);
  if (!store_each(store, QUERY_STACK_REFERENCES, 0, producer, rows_take, rows, error))
    return NULL;
  for (guint i = 0; i < rows->len; i++) {
    const ResourceRow *row = &g_array_index(rows, ResourceRow, i);
    g_autoptr(GString) path = g_string_new(value_text(row->name));
    Value *root = trace_to_root(store, row->stack_id, path, error);
    if (!root)
      return NULL;
    g_array_append_vals(consumers, &(Consumer){root, g_strdup(path->str), value_ref(row->state)},
                        1);
  }
  return g_steal_pointer(&consumers);
}

Value *consumers_reading(const GArray *consumers, const Value *output) {
  g_auto(Builder) paths = {0};
  for (guint i = 0; consumers && i < consumers->len; i++) {
    const Consumer *consumer = &g_array_index(consumers, Consumer, i);
    if (!output || value_is_true(consumer->reads) || value_lookup(consumer->reads, output))
      builder_add(&paths, value_string(consumer->path));
  }
  return builder_list(&paths);
}

char *consumers_describe(const Value *paths) {
  const size_t most = 10;
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < MIN(paths->length, most); i++)
    g_string_append_printf(text, "%s%s", i ? ", " : "", value_text(value_item(paths, i)));
  if (paths->length > most)
    g_string_append_printf(text, " and %zu more", paths->length - most);
  return g_string_free(text, false);
}

bool consumers_refuse(Store *store, const Value *producer, const char *action, GError **error) {
  g_autoptr(GArray) consumers = consumers_find(store, producer, error);
  if (!consumers || !consumers->len)
    return consumers;
  g_autoptr(Value) paths = consumers_reading(consumers, NULL);
  g_autofree char *names = consumers_describe(paths);
  return fail(error, ERROR_REFUSED, "%s cannot be %s while other stacks read its outputs: %s",
              value_text(producer), action, names);
}
