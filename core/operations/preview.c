/* validate, render and preview: a deployment that stops before it changes anything. */
#include "core/operations/commands.h"

bool operation_validate(Operation *operation, GError **error) {
  operation->pass = deployment_pass;
  return phase_preview(operation, &validating, error);
}

bool operation_render(Operation *operation, GError **error) {
  operation->pass = deployment_pass;
  return phase_preview(operation, &rendering, error);
}

bool operation_preview(Operation *operation, GError **error) {
  operation->pass = deployment_pass;
  return phase_recover(operation, error) && phase_refresh_if_asked(operation, error) &&
         phase_preview(operation, &previewing, error);
}
