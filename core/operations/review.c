#include "core/operations/review.h"

#include "core/state/comparison.h"
#include "core/state/consumers.h"
#include "core/state/load.h"

Value *review_files(Operation *operation, GError **error) {
  const Input *input = operation->source.id ? operation->input : operation->request->input;
  int64_t stored_id = operation->root->row.input_id;
  if (!input || !stored_id)
    return value_empty_list();
  g_autoptr(Input) stored = input_load(operation->engine->store, stored_id, error);
  return stored ? compare_files(&(FileSet){stored->template_path, stored->files},
                                &(FileSet){input->template_path, input->files},
                                &operation->changed_files)
                : NULL;
}

Value *review_preview(const Operation *operation, const Value *files, bool removes_stack) {
  const StackRow *stored = &operation->root->row;
  const Outcome *outcome = operation->outcome;
  g_autoptr(GArray) none = g_array_new(false, false, sizeof(Consumer));
  g_auto(Builder) parts = {0};
  builder_set(&parts, "outputs",
              compare_maps(stored->outputs, removes_stack ? NULL : outcome->outputs,
                           operation->consumers ? operation->consumers : none));
  builder_set(&parts, "parameters",
              stored->parameters ? compare_maps(stored->parameters, outcome->parameters, NULL)
                                 : value_empty_list());
  builder_set(&parts, "files", value_ref(files));
  return builder_map(&parts);
}
