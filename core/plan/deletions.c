#include "core/plan/deletions.h"

#include "core/plan/selection.h"

#include <string.h>

enum { AFFECTED = MARK_DELETE | MARK_HOLDS_DELETE };

typedef struct {
  Marks *deletions;
  const Marks *marks;
  const Cleanup *cleanup;
  Diagnostics *problems;
} Choice;

static void mark_whole(Marks *deletions, const Instance *instance, bool goes) {
  unsigned marks = instance->child ? AFFECTED : MARK_DELETE;
  marks_change(deletions, instance, goes ? marks : 0, AFFECTED);
  for (guint i = 0; instance->child && i < instance->child->instances->len; i++)
    if (!stack_instance(instance->child, i)->saving.is_removed)
      mark_whole(deletions, stack_instance(instance->child, i), goes);
}

static bool goes(const Choice *choice, const Instance *instance) {
  return marks_have(choice->deletions, instance, MARK_DELETE);
}

static bool is_affected(const Instance *instance, const void *choice) {
  return marks_have(((const Choice *)choice)->deletions, instance, AFFECTED);
}

static bool is_left_alone(const Instance *instance, const void *data) {
  const Choice *choice = data;
  unsigned marks = marks_of(choice->marks, instance);
  bool may_converge = (marks & MARK_WANTED) && (marks & MARK_OUTPUTS_UNKNOWN);
  return !goes(choice, instance) && !(marks & MARK_CONVERGED) && !may_converge &&
         !instance->saving.is_removed;
}

/* No old instance was made along an edge that this very run has added. */
static bool has_only_new_edges(const Instance *instance, const void *data) {
  const Choice *choice = data;
  return marks_have(choice->marks, instance, MARK_NEW_DEPENDENCIES) && !goes(choice, instance);
}

static void report(const Choice *choice, const Instance *instance, Diagnostic *diagnostic) {
  diagnostic->path = instance_path(instance);
  diagnostics_add(choice->problems, diagnostic);
}

static void spare_needed(const Choice *choice, const Stack *stack, Graph *graph) {
  g_autofree bool *is_needed = stored_reach(stack, graph, is_left_alone, choice, graph_needs);
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    if (!is_needed[i] || !is_affected(instance, choice))
      continue;
    const char *what = !goes(choice, instance) ? "what it holds"
                       : instance->row.retired ? "its old instance"
                                               : "it";
    Diagnostic *notice = diagnostic_new(
        PROBLEM_NOTICE, NOWHERE,
        "%s is not deleted, because a resource that is left alone depends on it", what);
    notice->is_warning = true;
    report(choice, instance, notice);
    mark_whole(choice->deletions, instance, false);
  }
}

static bool follows_whole(const RunOptions *options, const Instance *instance) {
  g_autofree char *path = instance_path(instance);
  bool follows = selection_includes(options, path, true);
  for (guint i = 0; follows && instance->child && i < instance->child->instances->len; i++)
    follows = follows_whole(options, stack_instance(instance->child, i));
  return follows;
}

static void settle_dependents(const Choice *choice, const Stack *stack, Graph *graph) {
  const RunOptions *options = choice->cleanup->options;
  g_autofree bool *is_dependent = stored_reach(stack, graph, is_affected, choice, graph_needed_by);
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    if (!is_dependent[i] || goes(choice, instance))
      continue;
    if (options->target_dependents && follows_whole(options, instance))
      mark_whole(choice->deletions, instance, true);
    else
      report(choice, instance,
             diagnostic_new(
                 PROBLEM_REFUSED, NOWHERE, "it depends on a resource that would be destroyed; %s",
                 options->target_dependents ? "stop excluding it, or what it holds"
                                            : "add --target-dependents to destroy it too"));
  }
}

/* A rollback takes away what it has itself replaced, and what the failed run made and did not
 * protect. What that run revived goes back to waiting. */
static bool may_go(const Choice *choice, const Instance *instance, bool is_superseded) {
  const Gate *gate = choice->cleanup->gate;
  const RunOptions *options = choice->cleanup->options;
  if (is_superseded)
    return true;
  if (gate->undo)
    return undo_has_made(gate->undo, instance) && !gate_would_refuse_deleting(gate, instance);
  g_autofree char *path = selection_is_partial(options) ? instance_path(instance) : NULL;
  return !path || selection_includes(options, path, false);
}

typedef struct {
  bool all, any;
} Tally;

static Tally tally(const Choice *choice, const Stack *stack) {
  Tally going = {true, false};
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    unsigned marks = marks_of(choice->deletions, instance);
    going.all &= (marks & MARK_DELETE) || instance->saving.is_removed || !instance->row.id;
    going.any |= marks != 0;
  }
  return going;
}

static Tally mark_stack(const Choice *choice, const Stack *stack, bool in_superseded) {
  const Cleanup *cleanup = choice->cleanup;
  const Undo *undo = cleanup->gate->undo;
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    unsigned marks = marks_of(choice->marks, instance);
    bool is_wanted = marks & MARK_WANTED;
    if (instance->saving.is_removed || (is_wanted && !(marks & MARK_VISITED)) ||
        (undo && !is_wanted && undo_has_revived(undo, instance)))
      continue;
    bool is_superseded = (marks & MARK_SUPERSEDED) || (in_superseded && undo);
    Tally inside =
        instance->child ? mark_stack(choice, instance->child, is_superseded) : (Tally){true, false};
    if (inside.any)
      marks_add(choice->deletions, instance, MARK_HOLDS_DELETE);
    if (!is_wanted && inside.all && may_go(choice, instance, is_superseded))
      marks_add(choice->deletions, instance, MARK_DELETE);
  }
  Tally going = tally(choice, stack);
  if (!going.any || (!undo && !selection_is_partial(cleanup->options)))
    return going;
  bool is_aimed = cleanup->is_destroy && value_count(cleanup->options->targets);
  g_autoptr(Graph) graph = stored_graph(stack, has_only_new_edges, choice);
  (is_aimed ? settle_dependents : spare_needed)(choice, stack, graph);
  return tally(choice, stack);
}

Marks *deletions_of_unwanted(const Stack *root, const Cleanup *cleanup, Diagnostics *problems) {
  Choice choice = {marks_new(), cleanup->gate->marks, cleanup, problems};
  mark_stack(&choice, root, false);
  return choice.deletions;
}

typedef struct {
  Marks *deletions, *marks;
  const Gate *gate;
  Plan *preview;
} Early;

static void mark_early(const Early *early, const Instance *instance, bool is_replaced) {
  mark_whole(early->deletions, instance, true);
  marks_change(early->marks, instance, is_replaced ? MARK_SUPERSEDED : 0, MARK_WANTED);
  for (const Instance *owner = instance->stack->owner; owner; owner = owner->stack->owner)
    marks_add(early->deletions, owner, MARK_HOLDS_DELETE);
}

/* One that this run has kept or made is not going, whatever the preview thought possible. */
static void mark_if_going(Instance *instance, void *data) {
  const Early *early = data;
  bool is_retired = instance->row.retired;
  if (gate_would_refuse_deleting(early->gate, instance) ||
      (marks_have(early->marks, instance, MARK_VISITED) && !is_retired))
    return;
  g_autofree char *path = instance_path(instance);
  bool is_replaced =
      plan_has(early->preview, path, ACTION_REPLACE) && !plan_guards(early->preview, path);
  bool is_deleted = plan_has(early->preview, path, ACTION_DELETE) &&
                    (is_retired || !stack_newest(instance->stack, instance->row.name)->previous);
  if (is_replaced || is_deleted)
    mark_early(early, instance, is_replaced && !is_retired);
}

void deletions_add_early(Marks *deletions, Instance *instance, const Gate *gate, Marks *marks,
                         Plan *preview) {
  Early early = {deletions, marks, gate, preview};
  Choice choice = {.deletions = deletions, .marks = marks};
  mark_early(&early, instance, true);
  for (const Instance *going = instance; going; going = going->stack->owner) {
    const Stack *stack = going->stack;
    g_autoptr(Graph) graph = stored_graph(stack, has_only_new_edges, &choice);
    g_autofree bool *is_dependent =
        stored_reach(stack, graph, is_affected, &choice, graph_needed_by);
    for (guint i = 0; i < stack->instances->len; i++) {
      Instance *dependent = stack_instance(stack, i);
      if (is_dependent[i])
        mark_if_going(dependent, &early);
      if (is_dependent[i] && dependent->child)
        stack_foreach(dependent->child, mark_if_going, &early);
    }
  }
}

/* How much it matters that `instance` goes before `needed`. Between equals the later row is
 * believed, since a targeted run may have reversed an edge and left the other row as it was. */
static int64_t weight_of(const Choice *choice, const Instance *instance, const Instance *needed) {
  const int64_t beyond_any_time = INT64_MAX / 4;
  const ResourceRow *row = &instance->row;
  if (!dependencies_hold(row->dependencies, needed->row.id))
    return beyond_any_time;
  return (goes(choice, instance) ? 2 * beyond_any_time : 0) + MAX(row->created_at, row->updated_at);
}

static void remove_weakest_edge(const Choice *choice, const Stack *stack, Graph *graph,
                                const GArray *cycle) {
  uint32_t weakest[2] = {0};
  int64_t least = INT64_MAX;
  for (guint i = 0; i < cycle->len; i++) {
    uint32_t edge[2] = {g_array_index(cycle, uint32_t, i),
                        g_array_index(cycle, uint32_t, (i + 1) % cycle->len)};
    int64_t weight =
        weight_of(choice, stack_instance(stack, edge[0]), stack_instance(stack, edge[1]));
    if (weight < least)
      memcpy(weakest, edge, sizeof edge);
    least = MIN(least, weight);
  }
  graph_remove_edge(graph, weakest[0], weakest[1]);
}

/* Rows from different deployments can disagree on the order. */
Graph *deletions_order(const Stack *stack, const Marks *deletions, const Marks *marks) {
  Choice choice = {.deletions = (Marks *)deletions, .marks = marks};
  Graph *graph = stored_graph(stack, has_only_new_edges, &choice);
  for (GArray *cycle; (cycle = graph_find_cycle(graph)); g_array_unref(cycle))
    remove_weakest_edge(&choice, stack, graph, cycle);
  return graph;
}
