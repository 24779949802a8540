#include "core/plan/delete_order.h"

static DeleteOrder *order_new(void) {
  DeleteOrder *order = g_new0(DeleteOrder, 1);
  order->points = g_array_new(false, false, sizeof(DeletePoint));
  return order;
}

void delete_order_free(DeleteOrder *order) {
  g_array_unref(order->points);
  graph_free(order->graph);
  g_clear_pointer(&order->by_id, g_hash_table_unref);
  g_free(order);
}

static const Instance *instance_at(const DeleteOrder *order, uint32_t index) {
  return delete_order_point(order, index)->instance;
}

static bool find_start(const DeleteOrder *order, int64_t id, uint32_t *start) {
  guint found = GPOINTER_TO_UINT(g_hash_table_lookup(order->by_id, &id));
  *start = found - 1;
  return found;
}

static uint32_t end_of(const DeleteOrder *order, uint32_t start) {
  return start + (instance_at(order, start)->child != NULL);
}

Instance *delete_order_find(const DeleteOrder *whole, int64_t id) {
  uint32_t start;
  return find_start(whole, id, &start) ? delete_order_point(whole, start)->instance : NULL;
}

static bool all_lie_between(Neighbours neighbours, uint32_t first, uint32_t end) {
  for (size_t i = 0; i < neighbours.count; i++)
    if (neighbours.nodes[i] < first || neighbours.nodes[i] >= end)
      return false;
  return true;
}

/* The points of what it holds follow its own two. */
bool delete_order_is_closed(const DeleteOrder *whole, uint32_t start) {
  uint32_t end = start + 2;
  while (end < whole->points->len &&
         instance_holds(instance_at(whole, start), instance_at(whole, end)->stack))
    end++;
  for (uint32_t i = start + 2; i < end; i++)
    if (!all_lie_between(graph_needs(whole->graph, i), start, end) ||
        !all_lie_between(graph_needed_by(whole->graph, i), start, end))
      return false;
  return true;
}

static void add_points(DeleteOrder *order, const GPtrArray *instances) {
  for (guint i = 0; i < instances->len; i++) {
    Instance *instance = instances->pdata[i];
    if (instance->saving.is_removed || !instance->row.id)
      continue;
    g_array_append_vals(order->points, &(DeletePoint){instance, false}, 1);
    g_hash_table_insert(order->by_id, &instance->row.id, GUINT_TO_POINTER(order->points->len));
    if (instance->child) {
      g_array_append_vals(order->points, &(DeletePoint){instance, true}, 1);
      add_points(order, instance->child->instances);
    }
  }
}

static void put_inside(DeleteOrder *order, uint32_t start, int64_t owner_id) {
  uint32_t owner;
  if (!find_start(order, owner_id, &owner))
    return;
  graph_add_edge(order->graph, owner, start);
  graph_add_edge(order->graph, end_of(order, start), end_of(order, owner));
}

/* Tells whether all of them are still there. */
static bool add_dependencies(DeleteOrder *order, uint32_t start, const Value *ids) {
  bool has_all = true;
  for (size_t i = 0; i < value_count(ids); i++) {
    int64_t id = value_item(ids, i)->as.integer;
    uint32_t needed;
    if (is_former_owner(id))
      put_inside(order, start, -id);
    else if (!find_start(order, id, &needed))
      has_all = false;
    else if (needed != start)
      graph_add_edge(order->graph, end_of(order, start), needed);
  }
  return has_all;
}

/* Repairs the order in two cases. (1) A cycle: rows from different deployments can disagree, and a
 * nested stack can have old resources that go after a neighbour and new ones that go before it. One
 * edge must be dropped. (2) A missing edge: an untargeted instance has none to the replacement of
 * its dependency. In both, an edge is kept or added wherever one instance's properties contain
 * another's physical id. */
typedef struct {
  DeleteOrder *order;
  GHashTable *by_physical_id; /* to 1 + the index of a point */
  GHashTable *proven;         /* the edges that properties have shown, even if since removed */
} Untangling;

typedef struct {
  uint32_t from, to;
} Edge;

static gint64 key_of(Edge edge) { return (gint64)edge.from << 32 | edge.to; }

static bool is_proven(const Untangling *untangling, Edge edge) {
  gint64 key = key_of(edge);
  return g_hash_table_contains(untangling->proven, &key);
}

static void add_mentions(Untangling *untangling, uint32_t from, const Value *value,
                         const bool *is_target) {
  for (size_t i = 0; i < value_count(value); i++)
    add_mentions(untangling, from, value_item(value, i), is_target);
  guint found = value_is(value, VALUE_STRING)
                    ? GPOINTER_TO_UINT(g_hash_table_lookup(untangling->by_physical_id, value))
                    : 0;
  Edge edge = {from, found - 1};
  if (!found || (is_target && !is_target[edge.to]) || is_proven(untangling, edge) ||
      value_equal(value, instance_at(untangling->order, from)->row.physical_id, LIKENESS_TYPED))
    return;
  g_hash_table_add(untangling->proven, g_memdup2(&(gint64){key_of(edge)}, sizeof(gint64)));
  graph_add_edge(untangling->order->graph, edge.from, edge.to);
}

/* Adds the edges that properties prove, among the instances that the cycle at this point
 * affects. */
static void add_proven_edges(Untangling *untangling, uint32_t on_cycle) {
  const DeleteOrder *order = untangling->order;
  g_autofree bool *start = g_new0(bool, order->points->len);
  start[on_cycle] = true;
  g_autofree bool *is_source = graph_reach(order->graph, start, graph_needed_by);
  g_autofree bool *is_target = graph_reach(order->graph, start, graph_needs);
  for (uint32_t i = 0; i < order->points->len; i++)
    if (is_source[i] && instance_at(order, i)->row.token)
      add_mentions(untangling, i, instance_at(order, i)->row.properties, is_target);
}

/* In a tie the newer row wins, since a targeted run may have reversed an edge in only one row. */
static int64_t weight_of(const Untangling *untangling, Edge edge) {
  const int64_t beyond_any_time = INT64_MAX / 4;
  const DeletePoint *from = delete_order_point(untangling->order, edge.from);
  const DeletePoint *to = delete_order_point(untangling->order, edge.to);
  const ResourceRow *row = &from->instance->row;
  bool is_nesting = from->instance == to->instance ||
                    (to->is_end && to->instance == from->instance->stack->owner) ||
                    (!from->is_end && from->instance == to->instance->stack->owner);
  if (is_nesting)
    return INT64_MAX;
  int64_t written = MAX(row->created_at, row->updated_at);
  if (is_proven(untangling, edge))
    return 2 * beyond_any_time + written;
  return dependencies_hold(row->dependencies, to->instance->row.id) ? written : beyond_any_time;
}

static void remove_weakest_edge(const Untangling *untangling, const GArray *cycle) {
  Edge weakest = {0};
  int64_t least = INT64_MAX;
  for (guint i = 0; i < cycle->len; i++) {
    Edge edge = {g_array_index(cycle, uint32_t, i),
                 g_array_index(cycle, uint32_t, (i + 1) % cycle->len)};
    int64_t weight = weight_of(untangling, edge);
    weakest = weight < least ? edge : weakest;
    least = MIN(least, weight);
  }
  graph_remove_edge(untangling->order->graph, weakest.from, weakest.to);
}

/* `is_loose` marks the points that have lost a dependency. */
static void untangle(DeleteOrder *order, const bool *is_loose, bool has_loose) {
  GArray *cycle = has_loose ? NULL : graph_find_cycle(order->graph);
  if (!cycle && !has_loose)
    return;
  g_autoptr(GHashTable) by_physical_id = g_hash_table_new(value_string_hash, value_string_equal);
  g_autoptr(GHashTable) proven = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  for (uint32_t i = 0; i < order->points->len; i++) {
    const ResourceRow *row = &instance_at(order, i)->row;
    if (row->token && value_is(row->physical_id, VALUE_STRING))
      g_hash_table_insert(by_physical_id, row->physical_id, GUINT_TO_POINTER(i + 1));
  }
  Untangling untangling = {order, by_physical_id, proven};
  for (uint32_t i = 0; has_loose && i < order->points->len; i++)
    if (is_loose[i] && instance_at(order, i)->row.token)
      add_mentions(&untangling, i, instance_at(order, i)->row.properties, NULL);
  for (cycle = cycle ? cycle : graph_find_cycle(order->graph); cycle;
       cycle = graph_find_cycle(order->graph)) {
    add_proven_edges(&untangling, g_array_index(cycle, uint32_t, 0));
    remove_weakest_edge(&untangling, cycle);
    g_array_unref(cycle);
  }
}

DeleteOrder *delete_order_new(const GPtrArray *instances, InstanceTest *only_former,
                              const void *data) {
  DeleteOrder *order = order_new();
  order->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  add_points(order, instances);
  order->graph = graph_new(order->points->len);
  g_autofree bool *is_loose = g_new0(bool, order->points->len);
  bool has_loose = false;
  for (uint32_t i = 0; i < order->points->len; i++) {
    const Instance *instance = instance_at(order, i);
    const Instance *owner = instance->stack->owner;
    uint32_t outer;
    if (delete_order_point(order, i)->is_end) {
      graph_add_edge(order->graph, i - 1, i);
      continue;
    }
    if (owner && find_start(order, owner->row.id, &outer)) {
      put_inside(order, i, owner->row.id);
      is_loose[i] = is_loose[outer];
    }
    is_loose[i] |= !add_dependencies(order, i, instance->row.former_dependencies);
    if (!only_former || !only_former(instance, data))
      is_loose[i] |= !add_dependencies(order, i, instance->row.dependencies);
    has_loose |= is_loose[i];
  }
  untangle(order, is_loose, has_loose);
  return order;
}

DeleteOrder *delete_order_part(const DeleteOrder *whole, Instance *last) {
  uint32_t start;
  if (!find_start(whole, last->row.id, &start)) { /* it is newer than the order */
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, last);
    return delete_order_new(alone, NULL, NULL);
  }
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
  g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
  g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* to 1 + the index in `found` */
  uint32_t end = end_of(whole, start);
  g_array_append_val(found, end);
  g_hash_table_insert(places, GUINT_TO_POINTER(end), GUINT_TO_POINTER(1));
  DeleteOrder *part = order_new();
  for (uint32_t i = 0; i < found->len; i++) {
    uint32_t point = g_array_index(found, uint32_t, i);
    g_array_append_vals(part->points, delete_order_point(whole, point), 1);
    Neighbours earlier = graph_needed_by(whole->graph, point);
    for (size_t j = 0; j < earlier.count; j++) {
      gpointer key = GUINT_TO_POINTER(earlier.nodes[j]);
      if (!g_hash_table_contains(places, key)) {
        g_array_append_val(found, earlier.nodes[j]);
        g_hash_table_insert(places, key, GUINT_TO_POINTER(found->len));
      }
      Edge edge = {GPOINTER_TO_UINT(g_hash_table_lookup(places, key)) - 1, i};
      g_array_append_val(edges, edge);
    }
  }
  part->graph = graph_new(found->len);
  for (guint i = 0; i < edges->len; i++)
    graph_add_edge(part->graph, g_array_index(edges, Edge, i).from,
                   g_array_index(edges, Edge, i).to);
  return part;
}
