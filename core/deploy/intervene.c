#include "core/deploy/intervene.h"

#include "base/error.h"
#include "core/inspect/view.h"
#include "db/lock.h"
#include "db/watching.h"

enum { POLL_MICROSECONDS = 20000, SECONDS_TO_STOP = 3600 };

bool intervene_await_idle(Engine *engine, const char *stack, double seconds, GError **error) {
  gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
  while (stack_lock_is_held(engine->store, stack)) {
    if (g_get_monotonic_time() > deadline)
      return fail(error, ERROR_BUSY, "the stack %s is being changed", stack);
    g_usleep(POLL_MICROSECONDS);
  }
  return true;
}

bool intervene_roll_back(Engine *engine, const char *stack, const Observer *observer,
                         const gint *cancel, GError **error) {
  g_auto(StackView) view = {0};
  if (!intervene_await_idle(engine, stack, SECONDS_TO_STOP, error) ||
      !stack_view_open(&view, engine, stack, error))
    return false;
  const StackRow *root = &view.root->row;
  if (!status_is(stack_health(&view, view.root).status, VERB_UPDATE, PHASE_FAILED))
    return true;
  if (!root->settled_input_id)
    return fail(error, ERROR_REFUSED, "%s has never been complete, so there is no way back", stack);
  g_autoptr(Input) input = input_load(engine->store, root->settled_input_id, error);
  stack_view_detach(&view);
  Request request = {.command = COMMAND_DEPLOY,
                     .stack = stack,
                     .input = input,
                     .revision = &(StackRevision){root->uuid, root->revision},
                     .is_rollback = true,
                     .cancel = cancel,
                     .observer = *observer};
  g_auto(Outcome) outcome = {0};
  return input && operation_run(engine, &request, &outcome, error);
}

static bool announce(Store *store, const Instance *instance, const ResourceRow *row,
                     GError **error) {
  g_autoptr(Value) path = value_string_take(instance_path(instance));
  EventRow event = {
      .time = row->updated_at, .path = path, .status = row->status, .reason = row->status_reason};
  return store_append_event(store, instance->stack->row.root_id, &event, error);
}

static bool mark(Store *store, const Instance *instance, bool is_unhealthy, const Value *reason,
                 GError **error) {
  g_auto(ResourceRow) row = {0};
  if (!store_one(store, QUERY_RESOURCE, instance->row.id, NULL, &row, error))
    return false;
  if (!row.id || row.retired)
    return fail(error, ERROR_BUSY, "the resource has just been replaced or deleted");
  bool is_marked = status_is(row.status, VERB_CHECK, PHASE_FAILED);
  /* Any other failure says more than a mark would: what is still to be done about it. */
  if (is_unhealthy && !is_marked && row.status.phase != PHASE_COMPLETE)
    return fail(error, ERROR_INVALID, "the resource is %s, so the next update deals with it anyway",
                status_name(row.status));
  if (!is_unhealthy && !is_marked)
    return true;
  row.status = (Status){VERB_CHECK, is_unhealthy ? PHASE_FAILED : PHASE_COMPLETE};
  row.updated_at = now_milliseconds();
  value_replace(&row.status_reason, value_ref(reason));
  return store_update(store, TABLE_RESOURCES, &row, error) &&
         announce(store, instance, &row, error) &&
         store_advance_revision(store, instance->stack->row.root_id, error);
}

bool intervene_mark(Engine *engine, const Instance *instance, bool is_unhealthy,
                    const Value *reason, GError **error) {
  const Stack *root = instance->stack;
  while (root->owner)
    root = root->owner->stack;
  g_autoptr(StackLock) lock = stack_lock_acquire(engine->store, value_text(root->row.name), error);
  return lock && store_begin(engine->store, true, error) &&
         store_end(engine->store, mark(engine->store, instance, is_unhealthy, reason, error),
                   error);
}
