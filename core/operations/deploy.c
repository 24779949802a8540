/* deploy: makes the stack what its input says. */
#include "core/operations/commands.h"

#include "base/error.h"

/* Old instances go only once every create and update has succeeded. */
bool deployment_pass(Run *run) {
  return run_build(run) && (!run_previews(run) || check_patterns(run)) && run_clean_up(run, false);
}

/* On a worker that has taken over: the reason to roll back, if the earlier attempt had failed; else
 * NULL. */
static const char *reason_to_roll_back(const Operation *operation) {
  const Request *request = operation->request;
  Status reached = operation->earlier.status;
  if (!request->rollback || !operation->earlier.id ||
      (reached.verb != VERB_ROLLBACK && reached.phase == PHASE_COMPLETE))
    return NULL;
  if (request->cancel && g_atomic_int_get(request->cancel))
    return CANCELLED;
  return reached.verb == VERB_ROLLBACK || reached.phase == PHASE_FAILED ? STEP_FAILED : NULL;
}

static bool apply_or_roll_back(Operation *operation, GError **error) {
  g_autoptr(GError) failure = NULL;
  if (phase_apply(operation, operation_building_verb(operation), &failure))
    return true;
  if (operation->request->rollback && operation->outcome->has_begun &&
      failure->code == ERROR_FAILED && !g_str_equal(failure->message, STOPPED))
    return roll_back_after(operation, failure->message, error);
  return fail(error, failure->code, "%s", failure->message);
}

bool operation_deploy(Operation *operation, GError **error) {
  const char *cause = reason_to_roll_back(operation);
  if (cause)
    return roll_back_after(operation, cause, error);
  operation->pass = deployment_pass;
  if (operation->request->dispatcher)
    operation->remote = remote_runner_new(operation->request->dispatcher);
  return operation_need_awake(operation, error) && phase_recover(operation, error) &&
         phase_refresh_if_asked(operation, error) &&
         phase_try_in_memory_or_preview(operation, error) && phase_confirm(operation, error) &&
         apply_or_roll_back(operation, error);
}
