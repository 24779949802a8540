/* validate, render and preview: a deployment that stops before it changes anything. */
#include "core/operations/commands.h"

#include "core/operations/review.h"
#include "core/plan/selection.h"

bool operation_validate(Operation *operation, GError **error) {
  operation->pass = deployment_pass;
  return phase_preview(operation, &validating, error);
}

bool operation_render(Operation *operation, GError **error) {
  operation->pass = deployment_pass;
  return phase_preview(operation, &rendering, error);
}

static bool preview_pass(Operation *operation, bool removes_stack, GError **error) {
  bool reviews = operation->request->reviews;
  g_autoptr(Value) files = reviews ? review_files(operation, error) : value_empty_list();
  if (!files || !phase_recover(operation, error) || !phase_refresh_if_asked(operation, error) ||
      !phase_preview(operation, &previewing, error))
    return false;
  if (reviews)
    operation->outcome->review = review_preview(operation, files, removes_stack);
  return true;
}

bool operation_preview(Operation *operation, GError **error) {
  operation->pass = deployment_pass;
  return preview_pass(operation, false, error);
}

bool operation_preview_destroy(Operation *operation, GError **error) {
  return destroy_prepare(operation, error) &&
         preview_pass(operation, !selection_is_partial(&operation->request->options), error);
}
