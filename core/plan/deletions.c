#include "core/plan/deletions.h"

#include "core/plan/selection.h"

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

/* Edges that this run has added do not order the old instances. */
static bool has_only_new_edges(const Instance *instance, const void *data) {
  const Choice *choice = data;
  return marks_have(choice->marks, instance, MARK_NEW_DEPENDENCIES) && !goes(choice, instance);
}

static void report(const Choice *choice, const Instance *instance, Diagnostic *diagnostic) {
  diagnostic->path = instance_path(instance);
  diagnostics_add(choice->problems, diagnostic);
}

static void spare(const Choice *choice, const Instance *instance) {
  if (!instance->child && marks_have(choice->marks, instance, MARK_OBSTACLE))
    return; /* its replacement was asked for, and cannot be made beside it */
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

static void spare_needed(const Choice *choice, const Stack *stack, Graph *graph) {
  g_autofree bool *is_needed = stored_reach(stack, graph, is_left_alone, choice, graph_needs);
  for (guint i = 0; i < stack->instances->len; i++)
    if (is_needed[i] && is_affected(stack_instance(stack, i), choice))
      spare(choice, stack_instance(stack, i));
}

static void note_moved(Instance *instance, void *found) {
  const Value *ids = instance->row.former_dependencies;
  *(bool *)found |= value_count(ids) && is_former_owner(value_item(ids, 0)->as.integer);
}

/* Only a move makes dependencies between the resources of different stacks. */
static void spare_across_stacks(const Choice *choice, const Stack *root) {
  bool has_moved = false;
  stack_foreach(root, note_moved, &has_moved);
  if (!has_moved)
    return;
  g_autoptr(DeleteOrder) order = delete_order_new(root->instances, has_only_new_edges, choice);
  g_autofree bool *starts = g_new0(bool, order->points->len);
  for (guint i = 0; i < order->points->len; i++) {
    const Instance *instance = delete_order_point(order, i)->instance;
    starts[i] = instance->row.token && is_left_alone(instance, choice);
  }
  g_autofree bool *is_needed = graph_reach(order->graph, starts, graph_needs);
  for (guint i = 0; i < order->points->len; i++) {
    const Instance *instance = delete_order_point(order, i)->instance;
    if (!is_needed[i] || !instance->row.token || !goes(choice, instance))
      continue;
    spare(choice, instance);
    for (const Instance *owner = instance->stack->owner; owner; owner = owner->stack->owner)
      marks_change(choice->deletions, owner, 0, MARK_DELETE);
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

/* A rollback deletes what it has itself replaced, and whatever unprotected instances the failed run
 * created. What that run revived is retired again. A partial run deletes only what its preview
 * showed. */
static bool may_go(const Choice *choice, const Instance *instance, bool is_superseded) {
  const Gate *gate = choice->cleanup->gate;
  const RunOptions *options = choice->cleanup->options;
  if (is_superseded)
    return true;
  if (gate->undo)
    return undo_has_made(gate->undo, instance) && !gate_would_refuse_deleting(gate, instance);
  g_autofree char *path = selection_is_partial(options) ? instance_path(instance) : NULL;
  return !path ||
         (selection_includes(options, path, false) && gate_has_previewed_deleting(gate, path));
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
  if (!going.any || cleanup->is_scaling || (!undo && !selection_is_partial(cleanup->options)))
    return going;
  bool is_aimed = cleanup->is_destroy && value_count(cleanup->options->targets);
  g_autoptr(Graph) graph = stored_graph(stack, has_only_new_edges, choice);
  (is_aimed ? settle_dependents : spare_needed)(choice, stack, graph);
  return tally(choice, stack);
}

Marks *deletions_of_unwanted(const Stack *root, const Cleanup *cleanup, Diagnostics *problems) {
  Choice choice = {marks_new(), cleanup->gate->marks, cleanup, problems};
  if (mark_stack(&choice, root, false).any && selection_is_partial(cleanup->options) &&
      !cleanup->is_scaling)
    spare_across_stacks(&choice, root);
  return choice.deletions;
}

DeleteOrder *deletions_order(const Stack *root, const Marks *deletions, const Marks *marks) {
  Choice choice = {.deletions = (Marks *)deletions, .marks = marks};
  return delete_order_new(root->instances, has_only_new_edges, &choice);
}
