#include "core/state/unhealthy.h"

#include "base/error.h"
#include "db/lock.h"
#include "db/watching.h"

static bool announce(Store *store, const Instance *instance, const ResourceRow *row,
                     GError **error) {
  g_autoptr(Value) path = value_string_take(instance_path(instance));
  Status status = row->status;
  if (status.phase == PHASE_IN_PROGRESS) /* as an interrupted step is shown */
    status.phase = PHASE_FAILED;
  EventRow event = {
      .time = now_milliseconds(), .path = path, .status = status, .reason = row->status_reason};
  return store_append_event(store, instance->stack->row.root_id, &event, error);
}

static bool save(Store *store, const Instance *instance, const ResourceRow *row, GError **error) {
  return store_update(store, TABLE_RESOURCES, row, error) &&
         announce(store, instance, row, error) &&
         store_advance_revision(store, instance->stack->row.root_id, error);
}

static bool mark(Store *store, const Instance *instance, bool is_unhealthy, const Value *reason,
                 GError **error) {
  g_auto(ResourceRow) row = {0};
  if (!store_one(store, QUERY_RESOURCE, instance->row.id, NULL, &row, error))
    return false;
  if (!row.id || row.retired)
    return fail(error, ERROR_BUSY, "the resource has just been replaced or deleted");
  /* We hold the lock, so the create was interrupted. It keeps its status, so that a type that can
   * look for the object still does; the reason is the mark. */
  if (instance_may_exist(&(Instance){.row = row})) {
    value_replace(&row.status_reason, is_unhealthy ? value_ref(reason) : NULL);
    return save(store, instance, &row, error);
  }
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
  return save(store, instance, &row, error);
}

bool instance_mark_unhealthy(Store *store, const Instance *instance, bool is_unhealthy,
                             const Value *reason, GError **error) {
  const Stack *root = instance->stack;
  while (root->owner)
    root = root->owner->stack;
  g_autoptr(StackLock) lock = stack_lock_acquire(store, value_text(root->row.name), error);
  return lock && store_begin(store, true, error) &&
         store_end(store, mark(store, instance, is_unhealthy, reason, error), error);
}
