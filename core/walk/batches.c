/* Between two batches of a group: deletes the old members, and pauses. */
#include "core/walk/visit.h"

#include "core/walk/delete_first.h"
#include "core/walk/teardown.h"

typedef struct {
  Run *run;
  Marks *deletions;
  bool has_any;
} Batch;

/* Values and nested stacks hold no object, so they are kept until the end, for a rollback. */
static void mark_if_old(Instance *instance, void *data) {
  Batch *batch = data;
  const Run *run = batch->run;
  const Fate *fate = early_fate(run->early, instance);
  unsigned marks = marks_of(run->marks, instance);
  bool goes = (marks & MARK_SUPERSEDED) ? fate->goes || !run_is_partial(run)
                                        : fate->goes && !fate->is_doubtful && !fate->is_moved;
  if (!goes || !instance->row.token || (marks & (MARK_WANTED | MARK_LEAVING)) ||
      gate_would_forget(&run->gate, instance))
    return;
  marks_add(batch->deletions, instance, MARK_DELETE);
  batch->has_any = true;
}

static void pass(void *barrier) { node_finish(barrier, RESULT_DONE); }

static void pause_after(void *data, Result result) {
  Node *barrier = data;
  Run *run = barrier->walk->run;
  bool pauses = run_applies(run) && node_find_dependency(barrier, node_has_changed, false);
  parked_wake(run);
  if (result == RESULT_DONE)
    scheduler_pause(run->executor.scheduler, pauses ? barrier->walk->layout.pause : 0, pass,
                    barrier);
  else
    node_finish(barrier, result);
}

void barrier_visit(Node *barrier) {
  Walk *walk = barrier->walk;
  Run *run = walk->run;
  g_autoptr(Marks) deletions = marks_new();
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  Batch batch = {run, deletions, false};
  Neighbours needs = graph_needs(walk->graph, node_index(barrier));
  for (size_t i = 0; run_applies(run) && i < needs.count; i++)
    for (Instance *each = stack_newest(walk->stack, walk->nodes[needs.nodes[i]].definition->name);
         each; each = each->previous) {
      g_ptr_array_add(members, each);
      mark_if_old(each, &batch);
      if (each->child)
        stack_foreach(each->child, mark_if_old, &batch);
    }
  if (batch.has_any)
    teardown_start(run, &(TeardownConfig){TEARDOWN_EARLY, delete_order_new(members, NULL, NULL),
                                          g_steal_pointer(&deletions), pause_after, barrier});
  else
    pause_after(barrier, RESULT_DONE);
}
