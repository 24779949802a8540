#include "core/scheduler/traversal.h"

typedef struct TraversalNode {
  Traversal *traversal;
  uint32_t waiting; /* for so many nodes */
  bool is_blocked, is_finished;
} TraversalNode;

static void visit(void *data) {
  const TraversalNode *node = data;
  Traversal *traversal = node->traversal;
  traversal->visit(traversal->data, node - traversal->nodes, node->is_blocked);
}

static void close_traversal(Traversal *traversal) {
  g_clear_pointer(&traversal->nodes, g_free);
  g_clear_pointer(&traversal->chains, g_free);
  scheduler_defer(traversal->scheduler, traversal->close, traversal->data);
}

void traversal_start(Traversal *traversal) {
  size_t count = traversal->unfinished = traversal->count;
  traversal->nodes = g_new(TraversalNode, count);
  for (size_t i = 0; i < count; i++) {
    size_t index = traversal->is_reversed ? count - 1 - i : i;
    Neighbours earlier =
        (traversal->is_reversed ? graph_needed_by : graph_needs)(traversal->graph, index);
    traversal->nodes[index] =
        (TraversalNode){traversal, earlier.count, .is_blocked = traversal->result != RESULT_DONE};
    if (!earlier.count)
      scheduler_defer(traversal->scheduler, visit, &traversal->nodes[index]);
  }
  if (!count)
    close_traversal(traversal);
}

void traversal_finish(Traversal *traversal, size_t index, Result result) {
  g_assert(!traversal->nodes[index].waiting && !traversal->nodes[index].is_finished);
  traversal->nodes[index].is_finished = true;
  Neighbours later =
      (traversal->is_reversed ? graph_needs : graph_needed_by)(traversal->graph, index);
  for (size_t i = 0; i < later.count; i++) {
    TraversalNode *node = &traversal->nodes[later.nodes[i]];
    node->is_blocked |= result != RESULT_DONE;
    if (!--node->waiting)
      scheduler_defer(traversal->scheduler, visit, node);
  }
  traversal->result = MAX(traversal->result, result);
  if (!--traversal->unfinished)
    close_traversal(traversal);
}

unsigned traversal_chain(Traversal *traversal, size_t index) {
  if (!traversal->chains)
    traversal->chains = traversal->is_reversed
                            ? graph_chain_lengths(traversal->graph, graph_needs, graph_needed_by)
                            : graph_chain_lengths(traversal->graph, graph_needed_by, graph_needs);
  return traversal->chains[index];
}
