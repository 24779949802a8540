/* Every instance of a stack takes part, so that the order holds through those that stay. */
#include "core/walk/teardown.h"

#include "core/execute/execute.h"
#include "core/plan/deletions.h"
#include "core/state/transitions.h"
#include "core/walk/holders.h"

typedef struct {
  Run *run;
  const Marks *deletions;
  Holders *holders;
  bool is_destroy, is_complete;
} Teardown;

/* The teardown of one stack. */
typedef struct Sweep {
  Traversal traversal;
  Teardown *teardown;
  const Stack *stack;
  struct Deletion *owner; /* NULL at the root */
  bool is_replacing;      /* an owner is being replaced */
} Sweep;

/* The visit of an instance that goes, or that holds one. */
typedef struct Deletion {
  Work work; /* first, so that its callback can find the deletion */
  Sweep *sweep;
  size_t index;
} Deletion;

static void open_sweep(Teardown *teardown, const Stack *stack, Deletion *owner);

static void end_deletion(Work *work, Result result) {
  Deletion *deletion = (Deletion *)work;
  executor_report(work->executor, work->problems, work_step(work)->path);
  traversal_finish(&deletion->sweep->traversal, deletion->index, result);
  work_clear(work);
  g_free(deletion);
}

static const char *reason_to_delete(const Teardown *teardown, const Work *work, Ruling ruling) {
  if (work->instance->row.external)
    return "it is external, so it is only forgotten";
  if (ruling == RULING_FORGET)
    return "it is retained, so it is only forgotten";
  if (work->decision.diff.step.is_replaced)
    return "it is replaced";
  if (work->instance->row.retired)
    return "it is an old instance, left by an earlier replacement";
  if (teardown->run->gate.undo)
    return "the failed deployment made it";
  return teardown->is_destroy ? "it is being destroyed" : "the template no longer has it";
}

static Ruling propose(Deletion *deletion) {
  const Teardown *teardown = deletion->sweep->teardown;
  Run *run = teardown->run;
  Work *work = &deletion->work;
  Step *step = work_step(work);
  step->action = ACTION_DELETE;
  step->is_replaced = marks_have(run->marks, work->instance, MARK_SUPERSEDED);
  step->is_certain =
      run_applies(run) || !deletion->sweep->is_replacing || !plan_doubts(run->plan, step->path);
  Ruling ruling =
      gate_check(&run->gate, &(Proposal){.step = step, .instance = work->instance}, work->problems);
  if (run_applies(run) || run->config.explains)
    step_add_reason(step, "%s", reason_to_delete(teardown, work, ruling));
  if (run_applies(run))
    step->old = snapshot_new(work->instance);
  else if (run_previews(run) && !step->is_replaced) /* the replacement has been shown */
    plan_add(run->plan, (Step){.path = g_strdup(step->path),
                               .type = value_ref(step->type),
                               .action = ACTION_DELETE,
                               .is_certain = step->is_certain,
                               .reasons = value_ref(step->reasons)});
  return ruling;
}

/* NULL if there is no object of ours to delete. */
static const Type *find_deleting_type(const Teardown *teardown, Work *work) {
  const ResourceRow *row = &work->instance->row;
  if (!row->token || !value_is(row->physical_id, VALUE_STRING))
    return NULL;
  const Type *type = executor_type_of(work->executor, row, work->problems);
  bool is_shared = type_has(type, HEARTH_TYPE_SHARED_IDS) && run_applies(teardown->run);
  return is_shared && holders_release(teardown->holders, type, row, work->problems) ? NULL : type;
}

static void delete_instance(Deletion *deletion) {
  Teardown *teardown = deletion->sweep->teardown;
  Work *work = &deletion->work;
  Instance *instance = work->instance;
  if (propose(deletion) == RULING_ALLOW)
    work->goal.type = find_deleting_type(teardown, work);
  if (!executor_report(work->executor, work->problems, work_step(work)->path) &&
      run_applies(teardown->run)) {
    end_deletion(work, RESULT_FAILED);
  } else if (instance->child) {
    execute_mark_busy(work->executor, instance, VERB_DELETE, work_step(work));
    open_sweep(teardown, instance->child, deletion);
  } else {
    execute_delete(work);
  }
}

static void visit(void *data, size_t index, bool is_blocked) {
  Sweep *sweep = data;
  Teardown *teardown = sweep->teardown;
  Executor *executor = &teardown->run->executor;
  Instance *instance = stack_instance(sweep->stack, index);
  unsigned marks = instance->saving.is_removed ? 0 : marks_of(teardown->deletions, instance);
  if (is_blocked || !marks || scheduler_is_stopping(executor->scheduler)) {
    traversal_finish(&sweep->traversal, index, is_blocked || marks ? RESULT_SKIPPED : RESULT_DONE);
    return;
  }
  Deletion *deletion = g_new(Deletion, 1);
  *deletion = (Deletion){.work = {.executor = executor,
                                  .instance = instance,
                                  .decision.diff.step = {.path = instance_path(instance),
                                                         .type = value_ref(instance->row.type)},
                                  .problems = diagnostics_new(),
                                  .done = end_deletion},
                         .sweep = sweep,
                         .index = index};
  if (marks & MARK_DELETE)
    delete_instance(deletion);
  else
    open_sweep(teardown, instance->child, deletion);
}

static void leave_owner(Work *owner, Result result) {
  bool goes = work_step(owner)->action == ACTION_DELETE;
  if (goes && result == RESULT_DONE) {
    work_succeed(owner);
    return;
  }
  if (goes)
    execute_leave(owner->executor, owner->instance, work_step(owner), result);
  end_deletion(owner, result);
}

static void close_sweep(void *data) {
  Sweep *sweep = data;
  if (sweep->owner)
    leave_owner(&sweep->owner->work, sweep->traversal.result);
  else
    sweep->teardown->is_complete = sweep->traversal.result == RESULT_DONE;
  graph_free(sweep->traversal.graph);
  g_free(sweep);
}

static void open_sweep(Teardown *teardown, const Stack *stack, Deletion *owner) {
  Run *run = teardown->run;
  Sweep *sweep = g_new(Sweep, 1);
  *sweep = (Sweep){.traversal = {.scheduler = run->executor.scheduler,
                                 .graph = deletions_order(stack, teardown->deletions, run->marks),
                                 .count = stack->instances->len,
                                 .is_reversed = true,
                                 .visit = visit,
                                 .close = close_sweep,
                                 .data = sweep},
                   .teardown = teardown,
                   .stack = stack,
                   .owner = owner,
                   .is_replacing = owner && (work_step(&owner->work)->is_replaced ||
                                             owner->sweep->is_replacing)};
  traversal_start(&sweep->traversal);
}

bool teardown_run(Run *run, const Marks *deletions, bool is_destroy) {
  bool has_work = false;
  for (guint i = 0; !has_work && i < run->root->instances->len; i++)
    has_work = marks_of(deletions, stack_instance(run->root, i));
  if (!has_work)
    return true;
  g_autoptr(Holders) holders = holders_count(&run->executor, deletions);
  Teardown teardown = {run, deletions, holders, is_destroy, false};
  open_sweep(&teardown, run->root, NULL);
  scheduler_drain(run->executor.scheduler);
  return teardown.is_complete;
}

static void drop_former_dependencies(Instance *instance, void *journal) {
  if (!instance->row.former_dependencies)
    return;
  g_auto(ResourceRow) next = instance_draft(instance);
  value_replace(&next.former_dependencies, NULL);
  transition_amend(journal, instance, &next);
}

bool run_clean_up(Run *run, bool is_destroy) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  Cleanup cleanup = {&run->gate, run->config.options, is_destroy};
  g_autoptr(Marks) deletions = deletions_of_unwanted(run->root, &cleanup, problems);
  if (!executor_report(&run->executor, problems, NULL) || !teardown_run(run, deletions, is_destroy))
    return false;
  if (!run_is_partial(run))
    stack_foreach(run->root, drop_former_dependencies, run->executor.journal);
  return !run->executor.failure;
}
