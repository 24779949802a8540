#include "core/operations/signal.h"

#include "base/error.h"
#include "core/guests/signals.h"
#include "core/host/guest_names.h"
#include "core/operations/operation.h"
#include "core/state/state.h"
#include "db/lock.h"

static bool find_root(Store *store, const ResourceRow *row, StackRow *root, DeploymentRow *last,
                      GError **error) {
  g_auto(StackRow) stack = {0};
  return store_one(store, QUERY_STACK, row->stack_id, NULL, &stack, error) &&
         store_one(store, QUERY_STACK, stack.root_id, NULL, root, error) &&
         (root->id || fail(error, ERROR_NOT_FOUND, "its stack has just been deleted")) &&
         store_one(store, QUERY_LAST_DEPLOYMENT, root->id, NULL, last, error);
}

static bool scale(Engine *engine, const Request *given, const ResourceRow *policy, Outcome *outcome,
                  GError **error) {
  g_auto(StackRow) root = {0};
  g_auto(DeploymentRow) last = {0};
  Request request = *given;
  request.signalled_at = now_milliseconds();
  if (!find_root(engine->store, policy, &root, &last, error))
    return false;
  request.command = COMMAND_SCALE;
  request.stack = value_text(root.name);
  request.policy_id = policy->id;
  /* An alarm repeats itself until the scaling has had its effect. */
  if (value_is_text(last.command, SCALE_COMMAND) && last.status.phase == PHASE_IN_PROGRESS &&
      value_equal(value_get(last.details, "group"),
                  value_get(policy->properties, "auto_scaling_group_id"), LIKENESS_TYPED) &&
      stack_lock_is_held(engine->store, request.stack)) {
    observer_notify(&request.observer, "The group is being scaled already.");
    return true;
  }
  return operation_run(engine, &request, outcome, error);
}

bool signal_deliver(Engine *engine, const Request *request, const ResourceRow *row,
                    const Value *body, Outcome *outcome, GError **error) {
  return value_is_text(row->implementation, SCALING_POLICY_TYPE) && !row->plugin
             ? scale(engine, request, row, outcome, error)
             : signal_store(engine->store, row->id, body, error);
}
