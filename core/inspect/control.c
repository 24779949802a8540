#include "core/inspect/control.h"

#include "base/error.h"
#include "core/inspect/locate.h"

static bool begin(Engine *engine, GError **error) {
  return engine_store(engine, STORE_WRITE, error) && store_begin(engine->store, true, error);
}

bool control_set_metadata(Engine *engine, const char *path, const Value *metadata, GError **error) {
  g_auto(Location) location = {0};
  return begin(engine, error) &&
         store_end(engine->store,
                   location_find(&location, engine, path, error) &&
                       location_need_resource(&location, error) &&
                       store_override_metadata(engine->store, location.instance->row.id, metadata,
                                               error) &&
                       store_advance_revision(engine->store, location.root->row.id, error),
                   error);
}

static bool find_running(Engine *engine, const char *stack, DeploymentRow *last, GError **error) {
  g_auto(Location) location = {0};
  if (!location_find(&location, engine, stack, error) ||
      !store_one(engine->store, QUERY_LAST_DEPLOYMENT, location.root->row.id, NULL, last, error))
    return false;
  if (location.instance)
    return fail(error, ERROR_INVALID,
                "only a whole deployment can be cancelled; name its root stack");
  if (!location.has_writer)
    return fail(error, ERROR_REFUSED, "nothing is changing the stack %s", stack);
  return last->status.phase == PHASE_IN_PROGRESS ||
         fail(error, ERROR_REFUSED,
              "the process that holds the stack %s is still planning, and has changed nothing; try "
              "again",
              stack);
}

Value *control_cancel(Engine *engine, const char *stack, GError **error) {
  g_auto(DeploymentRow) last = {0};
  bool ok =
      begin(engine, error) && store_end(engine->store,
                                        find_running(engine, stack, &last, error) &&
                                            store_request_cancel(engine->store, last.id, error),
                                        error);
  return ok ? value_ref(last.holder) : NULL;
}
