#include "core/state/dependencies.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b) {
  int64_t left = (*(Value *const *)a)->as.integer;
  int64_t right = (*(Value *const *)b)->as.integer;
  return (left > right) - (left < right);
}

Value *dependencies_from(Builder *ids) {
  if (ids->count < 2)
    return ids->count ? builder_list(ids) : NULL;
  g_auto(Builder) distinct = {0};
  Value **parts = builder_parts(ids);
  qsort(parts, ids->count, sizeof(Value *), compare_ids);
  for (size_t i = 0; i < ids->count; i++)
    if (!i || !value_equal(parts[i - 1], parts[i], LIKENESS_TYPED))
      builder_add(&distinct, value_ref(parts[i]));
  return builder_list(&distinct);
}

Value *dependencies_union(const Value *a, const Value *b) {
  g_auto(Builder) ids = {0};
  builder_extend(&ids, a);
  builder_extend(&ids, b);
  return dependencies_from(&ids);
}

bool dependencies_hold(const Value *ids, int64_t id) {
  size_t low = 0;
  for (size_t high = value_count(ids); low < high;) {
    size_t middle = low + (high - low) / 2;
    if (value_item(ids, middle)->as.integer < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low < value_count(ids) && value_item(ids, low)->as.integer == id;
}

static GHashTable *index_by_id(const Stack *stack) {
  GHashTable *by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0; i < stack->instances->len; i++)
    if (!stack_instance(stack, i)->saving.is_removed)
      g_hash_table_insert(by_id, &stack_instance(stack, i)->row.id, GUINT_TO_POINTER(i + 1));
  return by_id;
}

/* What has been deleted or moved away is no longer needed. */
static void add_edges(Graph *graph, uint32_t node, const Value *ids, GHashTable *by_id) {
  for (size_t i = 0; i < value_count(ids); i++) {
    guint found = GPOINTER_TO_UINT(g_hash_table_lookup(by_id, &value_item(ids, i)->as.integer));
    if (found)
      graph_add_edge(graph, node, found - 1);
  }
}

Graph *stored_graph(const Stack *stack, InstanceTest *only_former, const void *data) {
  Graph *graph = graph_new(stack->instances->len);
  g_autoptr(GHashTable) by_id = NULL;
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    const ResourceRow *row = &instance->row;
    if (instance->saving.is_removed || (!row->dependencies && !row->former_dependencies))
      continue;
    by_id = by_id ? by_id : index_by_id(stack);
    add_edges(graph, i, row->former_dependencies, by_id);
    if (!only_former || !only_former(instance, data))
      add_edges(graph, i, row->dependencies, by_id);
  }
  return graph;
}

bool *stored_reach(const Stack *stack, Graph *graph, InstanceTest *starts_at, const void *data,
                   Neighbours (*next)(Graph *, uint32_t)) {
  g_autofree bool *starts = g_new0(bool, stack->instances->len + 1);
  for (guint i = 0; i < stack->instances->len; i++)
    starts[i] = starts_at(stack_instance(stack, i), data);
  return graph_reach(graph, starts, next);
}
