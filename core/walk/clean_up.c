/* The end of a run: what no node has wanted is deleted. */
#include "core/walk/run.h"

#include "core/execute/settings.h"
#include "core/plan/deletions.h"
#include "core/state/transitions.h"
#include "core/walk/moves.h"
#include "core/walk/skip.h"
#include "core/walk/teardown.h"
#include "core/walk/unverified.h"

static void note_result(void *is_done, Result result) { *(bool *)is_done = result == RESULT_DONE; }

static bool has_deletions(const Stack *stack, const Marks *deletions) {
  for (guint i = 0; i < stack->instances->len; i++)
    if (marks_of(deletions, stack_instance(stack, i)))
      return true;
  return false;
}

/* Nothing is deleted on a partial view of the tree. */
static Marks *find_deletions(Run *run, bool is_destroy, Diagnostics *problems) {
  Cleanup cleanup = {&run->gate, run->config.options, is_destroy, run->config.scaling};
  g_autoptr(Marks) deletions = deletions_of_unwanted(run->root, &cleanup, problems);
  if (!run->may_skip || !has_deletions(run->root, deletions))
    return g_steal_pointer(&deletions);
  return run_stop_skipping(run, problems) ? deletions_of_unwanted(run->root, &cleanup, problems)
                                          : marks_new();
}

/* Takes `deletions`. */
static bool tear_down(Run *run, const Stack *stack, Marks *deletions, bool is_destroy) {
  if (!has_deletions(stack, deletions)) {
    marks_free(deletions);
    return true;
  }
  bool is_done = false;
  if (run_applies(run) && !is_destroy)
    mark_successors_unverified(run, deletions);
  teardown_start(run, &(TeardownConfig){is_destroy ? TEARDOWN_DESTROY : TEARDOWN_CLEAN_UP,
                                        deletions_order(stack, deletions, run->marks), deletions,
                                        note_result, &is_done});
  scheduler_drain(run->executor.scheduler);
  return is_done;
}

/* Former dependencies and settings were needed only for the old instances, which are gone now. */
static void drop_former(Instance *instance, void *journal) {
  if (!instance->row.former_dependencies && !instance->row.former_references)
    return;
  g_auto(ResourceRow) next = instance_draft(instance);
  value_replace(&next.former_dependencies, NULL);
  value_replace(&next.former_references, NULL);
  transition_amend(journal, instance, &next);
}

bool run_clean_up(Run *run, bool is_destroy) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  g_autoptr(Marks) deletions = find_deletions(run, is_destroy, problems);
  moves_check_unused(run, deletions, problems);
  executor_find_settings(&run->executor);
  if (!executor_report(&run->executor, problems, NULL) ||
      !tear_down(run, run->root, g_steal_pointer(&deletions), is_destroy))
    return false;
  if (run_applies(run))
    verify_remaining(run);
  if (!run_is_partial(run))
    stack_foreach(run->root, drop_former, run->executor.journal);
  return !run->executor.failure;
}

bool run_empty_stack(Run *run, const Stack *stack) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  Cleanup cleanup = {&run->gate, run->config.options, .is_destroy = true};
  g_autoptr(Marks) deletions = deletions_of_unwanted(stack, &cleanup, problems);
  return executor_report(&run->executor, problems, NULL) &&
         tear_down(run, stack, g_steal_pointer(&deletions), true);
}
