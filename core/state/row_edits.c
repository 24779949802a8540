#include "core/state/row_edits.h"

#include "base/builder.h"
#include "base/error.h"
#include "db/lock.h"

static Stack *root_of(const Instance *instance) {
  Stack *root = instance->stack;
  while (root->owner)
    root = root->owner->stack;
  return root;
}

/* In the caller's transaction, whose later writes then belong to this entry. */
static bool enter(Store *store, const Instance *instance, Step *step, const ResourceRow *row,
                  Authorship by, GError **error) {
  bool is_mark = step->edit == EDIT_MARK;
  Opening opening = {is_mark ? MARK_COMMAND : METADATA_COMMAND, is_mark ? VERB_CHECK : VERB_UPDATE,
                     .ends_at_once = true, .by = by};
  Status status = is_mark ? row->status : (Status){VERB_UPDATE, PHASE_COMPLETE};
  if (status.phase == PHASE_IN_PROGRESS) /* as an interrupted step is shown */
    status.phase = PHASE_FAILED;
  g_auto(Journal) journal;
  journal_init(&journal, root_of(instance));
  journal.is_in_transaction = journal.leaves_open = true;
  journal_edit(&journal, step, row, status);
  if (!journal_begin(&journal, store, &opening) || !journal_end(&journal, NULL, NULL))
    return fail(error, journal.error->code, "%s", journal.error->message);
  return store_advance_revision(store, journal.root->row.id, error);
}

bool instance_set_metadata(Store *store, const Instance *instance, const Value *metadata,
                           Authorship by, GError **error) {
  if (!metadata && !instance->row.metadata_override)
    return true;
  g_auto(Step) step = step_of_edit(EDIT_METADATA, instance);
  ResourceRow next = instance->row;
  next.metadata_override = (Value *)metadata;
  step.new_metadata = value_ref(instance_metadata(&next));
  step_add_reason(&step,
                  metadata ? "its metadata was set" : "its metadata is the template's again");
  return enter(store, instance, &step, &next, by, error) &&
         store_override_metadata(store, next.id, metadata, error);
}

/* Sets `*is_changed` unless there is nothing to do. */
static bool apply_mark(ResourceRow *row, bool is_unhealthy, const Value *reason, bool *is_changed,
                       GError **error) {
  /* We hold the lock, so the create was interrupted. Only its reason is marked: the status stays,
   * so that the type can still search for the object. */
  if (instance_may_exist(&(Instance){.row = *row})) {
    value_replace(&row->status_reason, is_unhealthy ? value_ref(reason) : NULL);
    return *is_changed = true;
  }
  bool is_marked = status_is(row->status, VERB_CHECK, PHASE_FAILED);
  /* Any other failed status is kept, since it says what still has to be done. */
  if (is_unhealthy && !is_marked && row->status.phase != PHASE_COMPLETE)
    return fail(error, ERROR_INVALID, "the resource is %s, so the next update deals with it anyway",
                status_name(row->status));
  if (!is_unhealthy && !is_marked)
    return true;
  row->status = (Status){VERB_CHECK, is_unhealthy ? PHASE_FAILED : PHASE_COMPLETE};
  row->updated_at = now_milliseconds();
  value_replace(&row->status_reason, value_ref(reason));
  return *is_changed = true;
}

static bool mark(Store *store, const Instance *instance, bool is_unhealthy, const Value *reason,
                 Authorship by, GError **error) {
  g_auto(ResourceRow) row = {0};
  bool is_changed = false;
  if (!store_one(store, QUERY_RESOURCE, instance->row.id, NULL, &row, error))
    return false;
  if (!row.id || row.retired)
    return fail(error, ERROR_BUSY, "the resource has just been replaced or deleted");
  if (!apply_mark(&row, is_unhealthy, reason, &is_changed, error))
    return false;
  g_auto(Step) step = step_of_edit(EDIT_MARK, instance);
  step.reasons = value_list((Value *[]){value_ref(reason)}, 1);
  return !is_changed || (enter(store, instance, &step, &row, by, error) &&
                         store_update(store, TABLE_RESOURCES, &row, error));
}

bool instance_mark_unhealthy(Store *store, const Instance *instance, bool is_unhealthy,
                             const Value *reason, Authorship by, GError **error) {
  g_autoptr(StackLock) lock =
      stack_lock_acquire(store, value_text(root_of(instance)->row.name), error);
  return lock && store_begin(store, true, error) &&
         store_end(store, mark(store, instance, is_unhealthy, reason, by, error), error);
}
