/* A directed graph over the numbers 0 to n-1. Nothing here recurses. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct Graph Graph;

/* Borrowed until the graph changes. */
typedef struct {
  const uint32_t *nodes;
  size_t count;
} Neighbours;

Graph *graph_new(size_t nodes);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* `node` cannot start until `needed` is done. Repeats count once. */
void graph_add_edge(Graph *graph, uint32_t node, uint32_t needed);
void graph_remove_edge(Graph *graph, uint32_t node, uint32_t needed);

Neighbours graph_needs(Graph *graph, uint32_t node);
Neighbours graph_needed_by(Graph *graph, uint32_t node);

/* Marks what one or more steps of `next` lead to from the nodes marked in `starts`. */
bool *graph_reach(Graph *graph, const bool *starts, Neighbours (*next)(Graph *, uint32_t));

/* For each node, the most steps of `next` that can be taken from it. `back` is the other of the two
 * functions above. The graph has no cycle. */
uint32_t *graph_chain_lengths(Graph *graph, Neighbours (*next)(Graph *, uint32_t),
                              Neighbours (*back)(Graph *, uint32_t));

/* The nodes (uint32_t) of one cycle, each needing the next and the last the first; or NULL. */
GArray *graph_find_cycle(Graph *graph);

G_END_DECLS
