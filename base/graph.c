#include "base/graph.h"

#include <string.h>

typedef struct {
  uint32_t ends[2]; /* the node, and what it needs */
} Edge;

/* The neighbours of node i are `nodes[starts[i]]` up to `nodes[starts[i + 1]]`. */
typedef struct {
  uint32_t *starts, *nodes;
} Adjacency;

struct Graph {
  size_t size;
  GArray *edges;
  Adjacency from[2]; /* by the end that they are looked up from; built when first needed */
};

Graph *graph_new(size_t nodes) {
  Graph *graph = g_new0(Graph, 1);
  graph->size = nodes;
  graph->edges = g_array_new(false, false, sizeof(Edge));
  return graph;
}

static void forget_adjacency(Graph *graph) {
  for (size_t end = 0; end < 2; end++) {
    g_clear_pointer(&graph->from[end].starts, g_free);
    g_clear_pointer(&graph->from[end].nodes, g_free);
  }
}

void graph_free(Graph *graph) {
  forget_adjacency(graph);
  g_array_unref(graph->edges);
  g_free(graph);
}

void graph_add_edge(Graph *graph, uint32_t node, uint32_t needed) {
  Edge edge = {{node, needed}};
  g_array_append_val(graph->edges, edge);
  forget_adjacency(graph);
}

void graph_remove_edge(Graph *graph, uint32_t node, uint32_t needed) {
  for (guint i = graph->edges->len; i--;) {
    const Edge *edge = &g_array_index(graph->edges, Edge, i);
    if (edge->ends[0] == node && edge->ends[1] == needed)
      g_array_remove_index_fast(graph->edges, i);
  }
  forget_adjacency(graph);
}

static void drop_repeats(Adjacency *adjacency, size_t size) {
  g_autofree uint32_t *last_seen_from = g_new0(uint32_t, size + 1);
  uint32_t kept = 0;
  for (uint32_t node = 0; node < size; node++) {
    uint32_t start = adjacency->starts[node];
    adjacency->starts[node] = kept;
    for (uint32_t i = start; i < adjacency->starts[node + 1]; i++) {
      uint32_t other = adjacency->nodes[i];
      if (last_seen_from[other] != node + 1)
        adjacency->nodes[kept++] = other;
      last_seen_from[other] = node + 1;
    }
  }
  adjacency->starts[size] = kept;
}

/* A counting sort of the edges by one end. */
static void build_adjacency(Graph *graph, size_t end) {
  const Edge *edges = (const Edge *)(void *)graph->edges->data;
  Adjacency *adjacency = &graph->from[end];
  adjacency->starts = g_new0(uint32_t, graph->size + 1);
  adjacency->nodes = g_new0(uint32_t, graph->edges->len + 1);
  for (guint i = 0; i < graph->edges->len; i++)
    adjacency->starts[edges[i].ends[end]]++;
  for (size_t node = 1; node <= graph->size; node++)
    adjacency->starts[node] += adjacency->starts[node - 1];
  for (guint i = graph->edges->len; i--;)
    adjacency->nodes[--adjacency->starts[edges[i].ends[end]]] = edges[i].ends[1 - end];
  drop_repeats(adjacency, graph->size);
}

static Neighbours neighbours(Graph *graph, uint32_t node, size_t end) {
  if (!graph->edges->len)
    return (Neighbours){NULL, 0};
  const Adjacency *adjacency = &graph->from[end];
  if (!adjacency->starts)
    build_adjacency(graph, end);
  return (Neighbours){adjacency->nodes + adjacency->starts[node],
                      adjacency->starts[node + 1] - adjacency->starts[node]};
}

Neighbours graph_needs(Graph *graph, uint32_t node) { return neighbours(graph, node, 0); }
Neighbours graph_needed_by(Graph *graph, uint32_t node) { return neighbours(graph, node, 1); }

bool *graph_reach(Graph *graph, const bool *starts, Neighbours (*next)(Graph *, uint32_t)) {
  bool *reached = g_new0(bool, graph->size + 1);
  g_autofree uint32_t *open = g_new(uint32_t, graph->size + 1);
  size_t count = 0;
  for (uint32_t node = 0; node < graph->size; node++)
    if (starts[node])
      open[count++] = node;
  while (count) {
    Neighbours onward = next(graph, open[--count]);
    for (size_t i = 0; i < onward.count; i++) {
      uint32_t node = onward.nodes[i];
      if (!reached[node] && !starts[node])
        open[count++] = node;
      reached[node] = true;
    }
  }
  return reached;
}

uint32_t *graph_chain_lengths(Graph *graph, Neighbours (*next)(Graph *, uint32_t),
                              Neighbours (*back)(Graph *, uint32_t)) {
  uint32_t *lengths = g_new0(uint32_t, graph->size + 1);
  g_autofree uint32_t *unmeasured = g_new(uint32_t, graph->size + 1); /* of each node's next ones */
  g_autofree uint32_t *ready = g_new(uint32_t, graph->size + 1);
  size_t count = 0;
  for (uint32_t node = 0; node < graph->size; node++)
    if (!(unmeasured[node] = next(graph, node).count))
      ready[count++] = node;
  while (count) {
    uint32_t measured = ready[--count];
    Neighbours earlier = back(graph, measured);
    for (size_t i = 0; i < earlier.count; i++) {
      uint32_t node = earlier.nodes[i];
      lengths[node] = MAX(lengths[node], lengths[measured] + 1);
      if (!--unmeasured[node])
        ready[count++] = node;
    }
  }
  return lengths;
}

/* For each node, how many of its dependencies are on a cycle or lead to one. */
static uint32_t *count_unmet_needs(Graph *graph) {
  uint32_t *unmet = g_new0(uint32_t, graph->size + 1);
  g_autofree uint32_t *ready = g_new(uint32_t, graph->size + 1);
  size_t count = 0;
  for (uint32_t node = 0; node < graph->size; node++)
    if (!(unmet[node] = graph_needs(graph, node).count))
      ready[count++] = node;
  while (count) {
    Neighbours waiting = graph_needed_by(graph, ready[--count]);
    for (size_t i = 0; i < waiting.count; i++)
      if (!--unmet[waiting.nodes[i]])
        ready[count++] = waiting.nodes[i];
  }
  return unmet;
}

static uint32_t first_stuck_need(Graph *graph, const uint32_t *unmet, uint32_t node) {
  Neighbours needs = graph_needs(graph, node);
  for (size_t i = 0; i < needs.count; i++)
    if (unmet[needs.nodes[i]])
      return needs.nodes[i];
  g_assert_not_reached();
}

GArray *graph_find_cycle(Graph *graph) {
  if (!graph->edges->len)
    return NULL;
  g_autofree uint32_t *unmet = count_unmet_needs(graph);
  uint32_t node = 0;
  while (node < graph->size && !unmet[node])
    node++;
  if (node == graph->size)
    return NULL;

  /* A stuck node may only lead to a cycle; the first node met twice is on one. */
  g_autofree bool *met = g_new0(bool, graph->size);
  for (; !met[node]; node = first_stuck_need(graph, unmet, node))
    met[node] = true;
  GArray *cycle = g_array_new(false, false, sizeof(uint32_t));
  uint32_t at = node;
  do
    g_array_append_val(cycle, at);
  while ((at = first_stuck_need(graph, unmet, at)) != node);
  return cycle;
}
