/* destroy: with no template, nothing is wanted. */
#include "core/operations/commands.h"

#include "core/plan/selection.h"

static bool destroy_pass(Run *run) { return run_clean_up(run, true); }

bool operation_destroy(Operation *operation, GError **error) {
  bool keeps_stack = selection_is_partial(&operation->request->options);
  operation->pass = destroy_pass;
  return phase_recover(operation, error) && phase_refresh_if_asked(operation, error) &&
         phase_try_in_memory_or_preview(operation, error) && phase_confirm(operation, error) &&
         phase_apply(operation, keeps_stack ? VERB_UPDATE : VERB_DELETE, error);
}
