/* Detects that a stack is about to run on another build of its plugins. */
#include "core/operations/context.h"

#include "core/state/comparison.h"
#include "core/state/load.h"

static bool compare_input(const Operation *operation, bool *is_same, GError **error) {
  const Input *input = operation->input;
  const StackRow *root = &operation->root->row;
  if (!input || root->input_id != root->settled_input_id)
    return true;
  g_autoptr(Input) stored = input_load(operation->engine->store, root->input_id, error);
  if (!stored)
    return false;
  g_autoptr(Value) names = NULL;
  g_autoptr(Value) files = compare_files(&(FileSet){stored->template_path, stored->files},
                                         &(FileSet){input->template_path, input->files}, &names);
  *is_same = !files->length &&
             input->environment_paths->length == stored->environment_paths->length &&
             value_equal(input->parameters, stored->parameters, LIKENESS_TYPED);
  return true;
}

bool operation_find_build_switch(Operation *operation, GError **error) {
  const BuildStamp *now = &operation->engine->stamp;
  g_auto(EventRow) last = {0};
  if (!now->bundle || !operation->root->saving.is_stored)
    return true;
  if (!store_one(operation->engine->store, QUERY_LAST_FULL_DEPLOY, operation->root->row.id, NULL,
                 &last, error))
    return false;
  if (!last.deployment_id || value_equal(last.bundle, now->bundle, LIKENESS_TYPED))
    return true;
  operation->build_switch.change =
      g_strdup_printf("the build %s taking the place of %s", value_text(now->build),
                      last.build ? value_text(last.build) : "the plugin path");
  return compare_input(operation, &operation->build_switch.is_only_change, error);
}
