#include "core/state/past.h"

#include "base/error.h"

#include <inttypes.h>

bool root_find(Engine *engine, const char *name, StackRow *root, GError **error) {
  static const Query queries[] = {QUERY_ROOT_NAMED, QUERY_DELETED_NAMED, QUERY_DELETED_WITH_UUID};
  g_autoptr(Value) key = value_string(name);
  for (size_t i = 0; !root->id && i < G_N_ELEMENTS(queries); i++)
    if (!store_one(engine->store, queries[i], 0, key, root, error))
      return false;
  return root->id || report_no_stack(engine, name, error);
}

static bool report_absent(Store *store, const StackRow *root, When when, GError **error) {
  const char *name = value_text(root->name);
  g_auto(DeploymentRow) newest = {0};
  if (!when.number)
    return fail(error, ERROR_INVALID, "the history of %s does not go back to that time", name);
  if (!store_one(store, QUERY_NEWEST_DEPLOYMENT, root->id, NULL, &newest, error))
    return false;
  if (when.number < newest.number)
    return fail(error, ERROR_INVALID, "deployment %" PRId64 " of %s has been pruned", when.number,
                name);
  return fail(error, ERROR_INVALID, "%s has no deployment %" PRId64 "; its last is %" PRId64, name,
              when.number, newest.number);
}

bool deployment_find(Store *store, const StackRow *root, When when, DeploymentRow *deployment,
                     GError **error) {
  const int64_t rest_of_second = 999; /* times are shown without it */
  QueryArguments wanted = {.owner_id = root->id,
                           .number = when.number ? when.number : when.time + rest_of_second};
  return store_select_one(store, when.number ? QUERY_DEPLOYMENT_NUMBERED : QUERY_DEPLOYMENT_AT_TIME,
                          &wanted, deployment, error) &&
         (deployment->id || report_absent(store, root, when, error));
}

bool deployment_find_state(Store *store, const StackRow *root, When when, DeploymentRow *deployment,
                           GError **error) {
  return deployment_find(store, root, when, deployment, error) &&
         (deployment_has_state(deployment) ||
          fail(error, ERROR_INVALID,
               "deployment %" PRId64 " of %s is from an older hearth, which kept its events but "
               "not its input or the state that it left",
               deployment->number, value_text(root->name)));
}
