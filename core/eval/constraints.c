#include "core/eval/constraints.h"

#include "base/error.h"
#include "base/suggest.h"

static bool run_custom(void *data, const Value *name, const Value *value, GError **error) {
  const ConstraintHost *host = data;
  const CustomConstraint *constraint =
      host_constraint(host->engine->host, value_text(name), host->dialect->plugins);
  if (!constraint) {
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(host->engine->host->constraints, NULL);
    g_autofree char *guess = suggest_among(value_text(name), names);
    return fail(error, ERROR_NOT_FOUND, "cannot be checked: there is no custom constraint \"%s\"%s",
                value_text(name), guess);
  }
  g_auto(HearthCall) call;
  call_init(&call, &host->engine->config.settings, constraint->plugin, PROBLEM_PARAMETER);
  call_enter(&call);
  constraint->api.check(&call, value);
  call_leave(&call);
  for (guint i = 0; call.warnings && i < call.warnings->len; i++)
    diagnostics_warn(host->engine->diagnostics, PROBLEM_NOTICE, NOWHERE, "%s: %s", value_text(name),
                     (char *)call.warnings->pdata[i]);
  return !call.failure ||
         fail(error, ERROR_INVALID, "fails the constraint %s: %s", value_text(name), call.failure);
}

Checker constraint_checker(ConstraintHost *host, Diagnostics *diagnostics) {
  return (Checker){engine_limits(host->engine), diagnostics, run_custom, host};
}
