/* A watch's repair: a deployment of the stored input to what has drifted. */
#include "core/operations/commands.h"

/* Targets are not checked: they come from the stored tree, so an unknown one has just been
 * deleted. */
static bool repair_pass(Run *run) { return run_build(run) && run_clean_up(run, false); }

bool operation_repair(Operation *operation, GError **error) {
  operation->pass = repair_pass;
  operation->repairs = operation->request->options.targets;
  return operation_need_awake(operation, error) && phase_recover(operation, error) &&
         phase_refresh_if_asked(operation, error) && phase_preview(operation, &previewing, error) &&
         phase_confirm(operation, error) && phase_apply(operation, VERB_UPDATE, error);
}
