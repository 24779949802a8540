/* Protects the outputs that other stacks read. */
#include "core/operations/context.h"

#include "core/state/consumers.h"

bool operation_find_consumers(Operation *operation, GError **error) {
  return !operation->root->saving.is_stored ||
         (operation->consumers =
              consumers_find(operation->engine->store, operation->root->row.name, error));
}

static const Value *output_of(const StackRow *row, const Value *name) {
  return value_lookup(row->output_errors, name) ? NULL : value_lookup(row->outputs, name);
}

void operation_check_outputs(const Operation *operation, const StackRow *previewed) {
  const StackRow *stored = &operation->root->row;
  if (!operation->consumers || !operation->consumers->len || operation->undo)
    return;
  for (size_t i = 0; i < value_count(stored->outputs); i++) {
    const Value *name = value_key(stored->outputs, i);
    g_autoptr(Value) readers = consumers_reading(operation->consumers, name);
    if (!readers->length || !output_of(stored, name) || output_of(previewed, name))
      continue;
    g_autofree char *paths = consumers_describe(readers);
    diagnostics_error(
        operation->engine->diagnostics, PROBLEM_REFUSED, NOWHERE,
        "the output \"%s\" would %s, but it is read through %s; deploy %s without it first",
        value_text(name), value_lookup(previewed->outputs, name) ? "have no value" : "be removed",
        paths, readers->length == 1 ? "that stack" : "those stacks");
  }
}
