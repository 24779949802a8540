/* destroy: with no template, nothing is wanted. */
#include "core/operations/commands.h"

#include "core/plan/selection.h"
#include "core/state/consumers.h"

static bool destroy_pass(Run *run) { return run_clean_up(run, true); }

bool destroy_prepare(Operation *operation, GError **error) {
  operation->pass = destroy_pass;
  if (!operation->consumers->len)
    return true;
  if (!selection_is_partial(&operation->request->options))
    return consumers_refuse(operation->engine->store, operation->root->row.name, "destroyed",
                            error);
  g_autoptr(Value) readers = consumers_reading(operation->consumers, NULL);
  g_autofree char *paths = consumers_describe(readers);
  diagnostics_warn(operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                   "its outputs may name what is destroyed, and are read through %s", paths);
  return true;
}

bool operation_destroy(Operation *operation, GError **error) {
  bool keeps_stack = selection_is_partial(&operation->request->options);
  if (operation->request->dispatcher)
    operation->remote = remote_runner_new(operation->request->dispatcher);
  return destroy_prepare(operation, error) && phase_recover(operation, error) &&
         phase_refresh_if_asked(operation, error) &&
         phase_try_in_memory_or_preview(operation, error) && phase_confirm(operation, error) &&
         phase_apply(operation, keeps_stack ? VERB_UPDATE : VERB_DELETE, error);
}
