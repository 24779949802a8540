/* Choosing the instances to delete. */
#include "core/deploy/teardown.h"

#include "core/deploy/selection.h"

static void set_doomed(Instance *instance, void *is_doomed) {
  instance->is_doomed = *(bool *)is_doomed;
  instance->holds_doomed = *(bool *)is_doomed && instance->child;
}

static void doom_whole(Instance *instance, bool is_doomed) {
  set_doomed(instance, &is_doomed);
  if (instance->child)
    stack_foreach(instance->child, set_doomed, &is_doomed);
}

static bool is_affected(const Instance *instance) {
  return instance->is_doomed || instance->holds_doomed;
}
static bool is_left_alone(const Instance *instance) {
  return !instance->is_doomed && !instance->is_converged && !instance->saving.is_removed &&
         !instance->is_opaque;
}

static void spare_needed(Run *run, const Stack *stack, Graph *graph) {

  g_autofree bool *is_needed = stored_reach(stack, graph, is_left_alone, graph_needs);
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (!is_needed[i] || !is_affected(instance))
      continue;
    g_autofree char *path = instance_path(instance);
    const char *what = !instance->is_doomed    ? "what it holds"
                       : instance->row.retired ? "its old instance"
                                               : "it";
    doom_whole(instance, false);
    diagnostics_warn(run->problems, PROBLEM_NOTICE, NOWHERE,
                     "%s is not deleted, because a resource that is left alone depends on it",
                     what);
    run_report(run, path);
  }
}

static bool holds_excluded(const RunOptions *options, const Instance *instance) {
  g_autofree char *path = instance_path(instance);
  bool holds = patterns_cover(options->excludes, path);
  for (guint i = 0; !holds && instance->child && i < instance->child->instances->len; i++)
    holds = holds_excluded(options, stack_instance(instance->child, i));
  return holds;
}

static void settle_dependents(Run *run, const Stack *stack, Graph *graph) {
  const RunOptions *options = &run->request->options;
  g_autofree bool *is_dependent = stored_reach(stack, graph, is_affected, graph_needed_by);
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (!is_dependent[i] || instance->is_doomed)
      continue;
    g_autofree char *path = instance_path(instance);
    if (options->target_dependents && !holds_excluded(options, instance))
      doom_whole(instance, true);
    else
      diagnostics_error(run->problems, PROBLEM_REFUSED, NOWHERE,
                        "it depends on a resource that would be destroyed; %s",
                        options->target_dependents ? "stop excluding it, or what it holds"
                                                   : "add --target-dependents to destroy it too");
    run_report(run, path);
  }
}

/* A rollback takes away only what the failed deployment made and did not protect, and what it has
 * itself replaced. */
static bool may_go(const Run *run, const Instance *instance, bool is_superseded) {
  if (is_superseded)
    return true;
  if (run->rollback_from)
    return instance->row.id >= run->rollback_from && !instance_is_protected(instance);
  g_autofree char *path = run_is_partial(run) ? instance_path(instance) : NULL;
  return !path || selection_includes(&run->request->options, path);
}

typedef struct {
  bool all, any;
} Doomed;

static Doomed tally(const Stack *stack) {
  Doomed doomed = {true, false};
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    doomed.all &= instance->is_doomed || instance->saving.is_removed || !instance->row.id;
    doomed.any |= is_affected(instance);
  }
  return doomed;
}

static Doomed mark_stack(Run *run, const Stack *stack, bool in_superseded) {
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (instance->saving.is_removed || (instance->is_wanted && !instance->is_visited))
      continue;
    bool is_superseded = instance->is_superseded || (in_superseded && run->rollback_from);
    Doomed inside =
        instance->child ? mark_stack(run, instance->child, is_superseded) : (Doomed){true, false};
    instance->holds_doomed = inside.any;
    instance->is_doomed =
        !instance->is_wanted && inside.all && may_go(run, instance, is_superseded);
  }
  if (run_is_partial(run) && tally(stack).any) {
    bool is_aimed =
        run->request->command == COMMAND_DESTROY && value_count(run->request->options.targets);
    g_autoptr(Graph) graph = stored_graph(stack);
    (is_aimed ? settle_dependents : spare_needed)(run, stack, graph);
  }
  return tally(stack);
}

void doom_unwanted(Run *run) { mark_stack(run, run->root, false); }

static void doom_now(Instance *instance) {
  doom_whole(instance, true);
  for (Instance *owner = instance->stack->owner; owner; owner = owner->stack->owner)
    owner->holds_doomed = true;
}

/* One that this run has kept or made is not going, whatever the preview thought possible. */
static void doom_if_going(Instance *instance, void *data) {
  Run *run = data;
  if (instance_is_protected(instance) || stack_find_protected(instance->child) ||
      (instance->is_visited && !instance->row.retired))
    return;
  g_autofree char *path = instance_path(instance);
  bool is_replaced =
      plan_has(run->preview, path, ACTION_REPLACE) && !plan_guards(run->preview, path);
  bool is_deleted =
      plan_has(run->preview, path, ACTION_DELETE) &&
      (instance->row.retired || !stack_newest(instance->stack, instance->row.name)->previous);
  instance->is_superseded |= is_replaced && !instance->row.retired;
  if (is_replaced || is_deleted)
    doom_now(instance);
}

void doom_for_replacement(Run *run, Instance *instance) {
  doom_now(instance);
  instance->is_superseded = true;
  value_replace(&instance->row.lifecycle, NULL); /* the guard has allowed its deletion */
  for (const Instance *going = instance; going; going = going->stack->owner) {
    const Stack *stack = going->stack;
    g_autoptr(Graph) graph = stored_graph(stack);
    g_autofree bool *is_dependent = stored_reach(stack, graph, is_affected, graph_needed_by);
    for (guint i = 0; i < stack->instances->len; i++) {
      Instance *dependent = stack_instance(stack, i);
      if (is_dependent[i])
        doom_if_going(dependent, run);
      if (is_dependent[i] && dependent->child)
        stack_foreach(dependent->child, doom_if_going, run);
    }
  }
}
