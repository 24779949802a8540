#include "core/walk/constraints.h"

#include "base/error.h"

/* Tells whether the constraint has to be left out. */
static bool is_offline(const ConstraintHost *host, const CustomConstraint *constraint) {
  Run *run = host->run;
  if (!(constraint->api.flags & HEARTH_CONSTRAINT_ONLINE))
    return false;
  if (!run->executor.kind->is_online && g_hash_table_add(run->unchecked, (gpointer)constraint))
    diagnostics_warn(run->executor.engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "the constraint %s was not checked, because it needs a service",
                     constraint->api.name);
  return !executor_asks_services(&run->executor) ||
         (host->node && node_has_pending_dependencies(host->node));
}

static bool run_custom(void *data, const Value *name, const Value *value, GError **error) {
  const ConstraintHost *host = data;
  Engine *engine = host->run->executor.engine;
  if (host->node) /* it may ask a service, or the clock */
    host->node->walk->scope.is_impure = true;
  const CustomConstraint *constraint =
      host_constraint(engine->host, value_text(name), host->dialect->plugins, error);
  if (!constraint) {
    g_prefix_error(error, "cannot be checked: ");
    return false;
  }
  if (is_offline(host, constraint))
    return true;
  const char *refusal =
      constraint->api.flags & HEARTH_CONSTRAINT_ONLINE
          ? executor_bind(&host->run->executor, constraint->plugin, host->problems)
          : NULL;
  if (refusal)
    return fail(error, ERROR_REFUSED, "cannot be checked: %s", refusal);
  g_auto(HearthCall) call;
  call_init(&call, &engine->config.settings, constraint->plugin, PROBLEM_PARAMETER);
  call.callee = constraint->api.name;
  call.binding = executor_binding(&host->run->executor, constraint->plugin);
  call_run(&call, &(Callback){.check = constraint->api.check, .value = value});
  for (guint i = 0; call.warnings && i < call.warnings->len; i++)
    diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE, "%s: %s", value_text(name),
                     (char *)call.warnings->pdata[i]);
  return !call.failure ||
         fail(error, ERROR_INVALID, "fails the constraint %s: %s", value_text(name), call.failure);
}

Checker constraint_checker(ConstraintHost *host, Diagnostics *diagnostics) {
  return (Checker){engine_limits(host->run->executor.engine), diagnostics, run_custom, host};
}
