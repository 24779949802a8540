/* Takes the nodes of a graph in order, as jobs. Both the walk that builds a stack and the one that
 * deletes it are traversals.
 *
 * A node is visited once all those before it have finished, and must then be finished exactly
 * once, now or later. Every node is visited, as blocked if need be, so nothing needs aborting. */
#pragma once

#include "base/graph.h"
#include "core/scheduler/scheduler.h"

G_BEGIN_DECLS

/* From best to worst. */
typedef enum { RESULT_DONE, RESULT_SKIPPED, RESULT_FAILED } Result;

typedef struct {
  Scheduler *scheduler;
  Graph *graph; /* borrowed; it has no cycle */
  size_t count;
  bool is_reversed; /* dependents come first */
  /* `is_blocked`: a node before it is not done. */
  void (*visit)(void *data, size_t index, bool is_blocked);
  Job *close; /* after the last node has finished; it may free the traversal */
  void *data;
  Result result; /* the worst so far. Unless it starts as done, every node is blocked */

  struct TraversalNode *nodes;
  size_t unfinished;
  uint32_t *chains; /* worked out when first needed */
} Traversal;

void traversal_start(Traversal *traversal);
void traversal_finish(Traversal *traversal, size_t index, Result result);
/* The length of the longest chain of nodes that wait for this one. */
unsigned traversal_chain(Traversal *traversal, size_t index);

G_END_DECLS
