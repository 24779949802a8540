#include "core/inspect/control.h"

#include "base/error.h"
#include "core/inspect/locate.h"
#include "core/state/row_edits.h"
#include "db/messages.h"
#include "db/units.h"

static bool begin(Engine *engine, GError **error) {
  return engine_store(engine, STORE_WRITE, error) && store_begin(engine->store, true, error);
}

bool control_set_metadata(Engine *engine, const char *path, const Value *metadata, Authorship by,
                          GError **error) {
  g_auto(Location) location = {0};
  return begin(engine, error) &&
         store_end(engine->store,
                   location_find(&location, engine, path, error) &&
                       location_need_resource(&location, error) &&
                       instance_set_metadata(engine->store, location.instance, metadata, by, error),
                   error);
}

static char *request_cancel(Engine *engine, const char *stack, GError **error) {
  g_auto(Location) location = {0};
  if (!location_find(&location, engine, stack, error))
    return NULL;
  if (location.instance)
    return fail_null(error, ERROR_INVALID,
                     "only a whole deployment can be cancelled; name its root stack");
  g_autofree char *holder = describe_writer(engine, value_text(location.root->row.name));
  if (!holder)
    return fail_null(error, ERROR_REFUSED, "nothing is changing the stack %s", stack);
  return store_request_cancel(engine->store, location.root->row.id, error)
             ? g_steal_pointer(&holder)
             : NULL;
}

/* An operation on the workers may not have stored its stack yet. */
static char *cancel_any(Engine *engine, const char *stack, GError **error) {
  int64_t operation;
  if (!store_find_operation(engine->store, stack, &operation, error))
    return NULL;
  if (!operation)
    return request_cancel(engine, stack, error);
  g_autofree char *holder = request_cancel(engine, stack, NULL);
  if (!holder)
    holder = describe_writer(engine, stack);
  return store_halt_operation(engine->store, operation, HALT_CANCEL, now_milliseconds(), error)
             ? g_steal_pointer(&holder)
             : NULL;
}

Value *control_cancel(Engine *engine, const char *stack, GError **error) {
  if (!begin(engine, error))
    return NULL;
  g_autofree char *holder = cancel_any(engine, stack, error);
  return store_end(engine->store, holder, error) ? value_string(holder) : NULL;
}

static bool request_stop(Store *store, const StackRow *root, const char *purpose,
                         StopResult *result, GError **error) {
  g_auto(DeploymentRow) last = {0};
  int64_t operation;
  if (!store_find_operation(store, value_text(root->name), &operation, error) ||
      !store_one(store, QUERY_LAST_DEPLOYMENT, root->id, NULL, &last, error))
    return false;
  g_autoptr(Value) id = value_integer(last.id);
  MessageKey key = {MESSAGE_STOP, root->id, purpose, NULL};
  g_autoptr(Value) earlier = store_find_messages(store, key, error);
  *result = operation                                                      ? STOP_UNSUPPORTED
            : value_equal(value_get(earlier, purpose), id, LIKENESS_TYPED) ? STOP_ASKED_BEFORE
                                                                           : STOP_ASKED;
  return earlier && (operation || !last.id || store_put_message(store, key, id, error));
}

bool control_stop(Engine *engine, const StackRow *root, const char *purpose, StopResult *result,
                  GError **error) {
  return begin(engine, error) &&
         store_end(engine->store, request_stop(engine->store, root, purpose, result, error), error);
}
