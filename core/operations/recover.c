/* Recovers the creates that a crash interrupted. */
#include "core/operations/phases.h"

#include "base/text.h"
#include "core/execute/reading.h"
#include "core/guests/guests.h"
#include "core/plan/selection.h"
#include "core/state/transitions.h"

typedef struct {
  Executor *executor;
  const Request *request;
  const Undo *undo; /* a rollback recovers only what the failed run began */
  Marks *selection; /* made when it is first needed */
} Recovery;

static void end_recover(Task *task) {
  Executor *executor = task->data;
  Instance *instance = task->instance;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  call_report(&task->call.call, NOWHERE, NULL, problems);
  if (!executor_report_on(executor, problems, instance) || !task->has_begun)
    return;
  if (task->call.is_missing) {
    transition_forget(executor->journal, instance);
    return;
  }
  g_autoptr(Value) reason = value_string("found after an interruption");
  g_auto(ResourceRow) next = instance_draft(instance);
  take_reading(&task->call, &next);
  if (!next.physical_id)
    next.physical_id = value_ref(next.token);
  transition_amend(executor->journal, instance, &next);
  transition_complete(executor->journal, instance, reason);
  executor_announce(executor, instance, NULL);
}

static void submit_recover(Executor *executor, Instance *instance, const Type *type) {
  Task *task = executor_new_task(executor, type, &instance->row, type->api.recover);
  resource_call_label(&task->call, "recover", instance_path(instance));
  task->instance = instance;
  task->data = executor;
  task->end = end_recover;
  scheduler_submit(executor->scheduler, task);
}

static void report_doubt(const Request *request, const char *path, Diagnostics *problems) {
  g_autoptr(GString) pair = g_string_new(path);
  g_string_replace(pair, "=", "\\=", 0);
  g_autofree char *word = text_for_shell(pair->str);
  Diagnostic *doubt =
      diagnostic_new(PROBLEM_INTERRUPTED, NOWHERE,
                     "its creation was interrupted, so it may exist. If it does, adopt it with "
                     "\"hearth import %s --resource %s=ID\"; "
                     "if it does not, or can safely be made again, add --retry-interrupted",
                     request->stack, word);
  doubt->is_warning = request->command == COMMAND_REFRESH || request->tolerates_interrupted;
  diagnostics_add(problems, doubt);
}

/* --retry-interrupted covers only the creates that were interrupted before this operation began. */
static bool may_retry(const Request *request, const ResourceRow *row) {
  return request->options.retry_interrupted &&
         !(request->dispatcher && row->id > request->dispatcher->first_id);
}

static void settle(const Recovery *recovery, Instance *instance, const char *path,
                   Diagnostics *problems) {
  Executor *executor = recovery->executor;
  const Request *request = recovery->request;
  const ResourceRow *row = &instance->row;
  const Type *type = executor_type_of(executor, row, problems);
  if (!type)
    return;
  if (guest_has_pending_job(
          row)) { /* the guest may still be running the job; an update waits for it */
    g_autoptr(Value) reason = value_string(INTERRUPTED);
    transition_begin(executor->journal, instance, VERB_UPDATE);
    transition_fail(executor->journal, instance, reason);
  } else if (value_get(request->imports, path) ||
             (type_has(type, HEARTH_TYPE_TRACELESS) && !row->guest) ||
             (!type->api.recover && !row->physical_id &&
              (may_retry(request, row) || instance_may_be_retried(instance)))) {
    transition_forget(executor->journal, instance);
  } else if (type->api.recover) {
    submit_recover(executor, instance, type);
  } else if (row->physical_id) { /* known, so it can be deleted */
    g_autoptr(Value) reason = value_string(INTERRUPTED);
    transition_fail(executor->journal, instance, reason);
    executor_announce(executor, instance, NULL);
  } else if (!request->imports) {
    report_doubt(request, path, problems);
  }
}

static void settle_if_interrupted(Instance *instance, void *data) {
  Recovery *recovery = data;
  if (!instance_may_exist(instance) || (recovery->undo && !undo_has_made(recovery->undo, instance)))
    return;
  if (!recovery->selection)
    recovery->selection =
        selection_of_tree(&recovery->request->options, recovery->executor->journal->root);
  if (!marks_have(recovery->selection, instance, MARK_SELECTED))
    return;
  g_autofree char *path = instance_path(instance);
  g_autoptr(Diagnostics) problems = diagnostics_new();
  settle(recovery, instance, path, problems);
  executor_report(recovery->executor, problems, path);
}

bool recover_interrupted(Run *run, const Request *request) {
  Executor *executor = &run->executor;
  Recovery recovery = {executor, request, run->gate.undo, NULL};
  stack_foreach(executor->journal->root, settle_if_interrupted, &recovery);
  g_clear_pointer(&recovery.selection, marks_free);
  return executor_finish(executor);
}
