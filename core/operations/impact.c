/* impact, within one tree: a walk that asks no service, and changes nothing. */
#include "core/operations/commands.h"

typedef struct {
  const Impact *impact;
  Builder found;
} Listing;

static void list_dependent(Instance *instance, void *data) {
  Listing *listing = data;
  if (instance->row.retired || !instance->saving.is_stored ||
      !g_hash_table_contains(listing->impact->dependents, instance))
    return;
  builder_add(&listing->found, value_string_take(instance_path(instance)));
  builder_add(&listing->found, value_ref(instance->row.type));
}

bool operation_impact(Operation *operation, GError **error) {
  g_autoptr(GHashTable) dependents = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) whole = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) partial = g_hash_table_new(NULL, NULL);
  Impact impact = {operation->request->subjects, dependents, whole, partial};
  if (operation->is_unsettled)
    diagnostics_warn(operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "the stored input of %s has not been deployed in full, so what it says of "
                     "dependencies may not be what is there",
                     operation->request->stack);
  g_autoptr(Diagnostics) found = diagnostics_new();
  RunConfig config = operation_configure(operation, &validating);
  config.executor.findings = found;
  config.gate = (Gate){0};
  config.impact = &impact;
  g_auto(Run) run;
  run_init(&run, &config);
  if (!run_build(&run)) {
    diagnostics_move(operation->engine->diagnostics, found, NULL);
    return operation_refuse(operation, &run.executor, error);
  }
  Listing listing = {.impact = &impact};
  stack_foreach(operation->root, list_dependent, &listing);
  operation->outcome->resources = builder_map(&listing.found);
  operation->outcome->outputs = value_ref(operation->root->row.outputs);
  return true;
}
