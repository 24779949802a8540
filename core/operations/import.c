/* import: adopts objects that exist already, and deletes nothing. */
#include "core/operations/commands.h"

static bool import_pass(Run *run) {
  return run_build(run) && (!run_previews(run) || check_patterns(run));
}

bool operation_import(Operation *operation, GError **error) {
  operation->pass = import_pass;
  return phase_recover(operation, error) && phase_preview(operation, &previewing, error) &&
         phase_apply(operation, operation_building_verb(operation), error);
}
