/* import --from-heat, and its --release. */
#include "core/operations/commands.h"

#include "base/error.h"
#include "core/guests/inherit.h"
#include "core/takeover/agreement.h"
#include "core/takeover/hold.h"
#include "core/takeover/release.h"

#include <string.h>

typedef struct {
  Store *store;
  GError *error;
} Publishing;

static void publish_deployment(Instance *instance, void *data) {
  Publishing *publishing = data;
  if (!publishing->error)
    guest_publish_inherited(publishing->store, &instance->row, &publishing->error);
}

static bool publish_deployments(const Operation *operation, GError **error) {
  Publishing publishing = {operation->engine->store, NULL};
  if (!store_begin(publishing.store, true, error))
    return false;
  stack_foreach(operation->root, publish_deployment, &publishing);
  if (publishing.error)
    g_propagate_error(error, publishing.error);
  return store_end(publishing.store, !publishing.error, error);
}

static bool rehearse(Operation *operation, GError **error) {
  const Request *request = operation->request;
  Diagnostics *diagnostics = operation->engine->diagnostics;
  if (!phase_preview(operation, &previewing, error) ||
      !heat_check_agreement(request->heat, operation->outcome->tree, error))
    return false;
  if (request->is_strict)
    diagnostics_make_errors(diagnostics);
  operation->outcome->pointers = hold_list_pointers(operation->outcome->tree);
  return !diagnostics->errors ||
         fail(error, ERROR_REFUSED,
              "hearth does not see the stack as Heat does; nothing was changed");
}

/* Nothing here has effects, so one transaction stores the whole tree or none of it. */
static bool work_out(Operation *operation, GError **error) {
  g_autoptr(Diagnostics) found = diagnostics_new(); /* the preview has given the warnings */
  RunConfig config = operation_configure(operation, &applying);
  config.executor.findings = found;
  config.executor.observer = &(const Observer){0};
  config.executor.polls_store = false;
  g_auto(Run) run;
  run_init(&run, &config);
  if (!run_build(&run)) {
    diagnostics_move(operation->engine->diagnostics, found, NULL);
    return operation_refuse(operation, &run.executor, error);
  }
  memcpy(operation->outcome->counts, run.executor.counts, sizeof run.executor.counts);
  return operation->needs_only_storing = true;
}

bool operation_take_over(Operation *operation, GError **error) {
  const HeatStack *heat = operation->request->heat;
  StackRow *root = &operation->root->row;
  const Value *id = value_get(heat_root(heat), "id");
  if (operation->root->saving.is_stored)
    return fail(error, ERROR_REFUSED, "hearth has a stack %s already", operation->request->stack);
  value_replace(&root->uuid, value_ref(id));
  operation->pass = run_build;
  if (!rehearse(operation, error))
    return false;
  hold_begin(operation_traits(operation)->writes ? root : &operation->outcome->tree->row, heat,
             operation->outcome->tree);
  return !operation_traits(operation)->writes ||
         (work_out(operation, error) && phase_apply(operation, VERB_CREATE, error) &&
          publish_deployments(operation, error));
}

/* Publishes the deployments again, in case a kill interrupted the import. */
static bool release(Operation *operation, const HeatApi *api, GError **error) {
  StackRow *root = &operation->root->row;
  if (!publish_deployments(operation, error) ||
      !release_carry_out(api, hold_of(root), &operation->request->observer, error))
    return false;
  hold_end(root);
  journal_save_stack(&operation->journal, operation->root);
  operation->outcome->plan = plan_new();
  operation->needs_only_storing = true;
  return phase_apply(operation, VERB_UPDATE, error);
}

bool operation_release(Operation *operation, GError **error) {
  const StackRow *root = &operation->root->row;
  g_auto(HeatApi) api = {0};
  operation->outcome->pointers = hold_list_pointers(operation->root);
  return !hold_of(root) ||
         (heat_api_open(&api, operation->engine, root->bindings, error) &&
          release_rehearse(&api, hold_of(root), error) &&
          (!operation_traits(operation)->writes || release(operation, &api, error)));
}
