/* The one rollback, for the command line, the API and workers. It needs nothing but the store: the
 * steps of the failed run, and the input that the stack had before. */
#include "core/operations/commands.h"

#include "base/error.h"
#include "core/state/transitions.h"

#include <string.h>

static Instance *find_live(GHashTable *by_id, int64_t id) {
  Instance *instance = g_hash_table_lookup(by_id, &id);
  return instance && !instance->saving.is_removed ? instance : NULL;
}

/* If its old stack is gone, the walk moves it after recreating that stack. */
static void move_back(Journal *journal, GHashTable *by_id, const Undo *undo, const Snapshot *old) {
  Instance *instance = find_live(by_id, old->row.id);
  const Instance *owner = find_live(by_id, old->owner_id);
  Stack *home = !old->owner_id ? journal->root : owner ? owner->child : NULL;
  if (!instance || !home || undo_has_made(undo, instance) || instance_holds(instance, home) ||
      (instance->stack == home && value_string_equal(instance->row.name, old->row.name)))
    return;
  bool was_replaced = instance->row.retired;
  Instance *successor = stack_current(home, old->row.name);
  if (successor)
    transition_retire(journal, successor);
  transition_move(journal, instance, home, old->row.name);
  if (was_replaced) /* the walk revives it, which may take an update */
    transition_retire(journal, instance);
}

/* Runs first, so that the old template finds its instances even if the rollback fails. */
static void undo_moves(Journal *journal, const Undo *undo) {
  const GArray *steps = undo_steps(undo);
  g_autoptr(GHashTable) by_id = stack_index(journal->root);
  for (guint i = steps->len; i--;) {
    const Step *step = &g_array_index(steps, Step, i);
    if (step->moved_from && step->old)
      move_back(journal, by_id, undo, step->old);
    Instance *displaced = find_live(by_id, step->displaced_id);
    if (displaced && displaced->row.retired && !undo_has_made(undo, displaced) &&
        !stack_current(displaced->stack, displaced->row.name))
      transition_revive(journal, displaced);
  }
}

/* A first deployment has no input to go back to, and so nothing is wanted. */
static bool rollback_pass(Run *run) {
  if (run->config.input)
    return run_build(run) && run_clean_up(run, false);
  g_auto(StackRow) next = run->root->row;
  row_retain(TABLE_STACKS, &next);
  value_replace(&next.outputs, NULL);
  value_replace(&next.output_errors, NULL);
  journal_put_stack(run->executor.journal, run->root, &next);
  return run_clean_up(run, false);
}

static bool load_undo(Operation *operation, GError **error) {
  int64_t origin_id = operation->earlier.origin_id;
  if (!origin_id)
    return fail(error, ERROR_REFUSED,
                "an older hearth made the failed deployment of %s, and did not store its steps; "
                "deploy the earlier template instead",
                operation->request->stack);
  GArray *steps = steps_load_since(operation->engine->store, origin_id, error);
  if (!steps)
    return false;
  operation->undo = undo_new(steps, origin_id);
  /* A rollback would then delete the new objects, and could only recreate the old ones empty. */
  if (operation->earlier.status.verb != VERB_ROLLBACK && undo_has_cleaned_up(operation->undo))
    return fail(error, ERROR_REFUSED,
                "everything had been made, and old resources were already being deleted; deploy "
                "again to finish");
  return true;
}

/* Keeps the failed request's settings, but not its targets or other selections. */
static bool roll_back(const Operation *held, GError **error) {
  const Request *failed = held->request;
  Request request = {
      .command = COMMAND_ROLLBACK,
      .stack = failed->stack,
      .options.retry_interrupted = failed->options.retry_interrupted,
      .trusts_state = true,
      .continue_on_error = failed->continue_on_error,
      .parallel = failed->parallel,
      /* The signal that cancelled the deployment must not cancel its rollback too. */
      .cancel = failed->command == COMMAND_ROLLBACK ? failed->cancel : NULL,
      .by = failed->by,
      .observer = failed->observer,
      .dispatcher = failed->dispatcher};
  g_autoptr(Input) input = NULL;
  g_auto(Operation) operation = {.engine = held->engine,
                                 .request = &request,
                                 .outcome = held->outcome,
                                 .pass = rollback_pass,
                                 .earlier_errors = held->engine->diagnostics->errors};
  engine_start_budget(held->engine, request.cancel, 0);
  if (!operation_reload(&operation, error) || !operation_load_last(&operation, error) ||
      !load_undo(&operation, error))
    return false;
  int64_t input_id = operation.earlier.previous_input_id;
  if (input_id && !(input = operation_use_input(&operation, input_id, error)))
    return false;
  memset(held->outcome->counts, 0, sizeof held->outcome->counts);
  undo_moves(&operation.journal, operation.undo);
  return phase_recover(&operation, error) && phase_preview(&operation, &previewing, error) &&
         phase_apply(&operation, VERB_ROLLBACK, error);
}

bool roll_back_after(const Operation *failed, const char *cause, GError **error) {
  g_autoptr(GError) second = NULL;
  observer_notify(&failed->request->observer, "Rolling back %s.", failed->request->stack);
  if (roll_back(failed, &second))
    return fail(error, ERROR_FAILED, "%s; the stack was rolled back", cause);
  if (second->code == ERROR_REFUSED)
    return fail(error, ERROR_FAILED, "%s; it was not rolled back: %s", cause, second->message);
  /* A worker leaves a failure of the database to a later attempt. */
  return fail(error, second->code == ERROR_DATABASE ? ERROR_DATABASE : ERROR_FAILED,
              "%s; the rollback failed too: %s", cause, second->message);
}

bool operation_roll_back(Operation *operation, GError **error) {
  if (!operation_load_last(operation, error))
    return false;
  Status last = operation->earlier.status;
  return last.verb != VERB_UPDATE || last.phase == PHASE_COMPLETE || roll_back(operation, error);
}
