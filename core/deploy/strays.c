/* No fence reaches the outside world. A worker that was paused in the middle of a create may finish
 * it after its successor has looked for the object in vain and made another. Only that worker knows
 * of the first, so it is the one to delete it. */
#include "core/deploy/handoff.h"

#include "base/error.h"

enum { POLL_MICROSECONDS = 200000, MOST_POLLS = 3000 };

/* Waits for the successor's verdict on the instance's interrupted create. */
static bool is_disowned(Store *store, const ResourceRow *made) {
  for (int polls = 0; polls < MOST_POLLS; polls++) {
    g_auto(ResourceRow) stored = {0};
    if (store_one(store, QUERY_RESOURCE, made->id, NULL, &stored, NULL) &&
        (!stored.id || !status_is(stored.status, VERB_CREATE, PHASE_IN_PROGRESS)))
      return !stored.id;
    g_usleep(POLL_MICROSECONDS);
  }
  return false;
}

/* A later operation may have forgotten it on purpose. */
static bool is_retained(const Instance *instance) {
  return instance && (value_is_text(instance->row.deletion_policy, "Retain") ||
                      is_retained(instance->stack->owner));
}

static void count_holder(G_GNUC_UNUSED void *row, void *count) { ++*(int *)count; }

static bool is_unheld(Store *store, const ResourceRow *made) {
  int holders = 0;
  return store_each(store, QUERY_OTHER_HOLDERS, 0, made->physical_id, count_holder, &holders,
                    NULL) &&
         !holders;
}

static void end_delete(Task *task) {
  Run *run = task->data;
  g_autofree char *path = instance_path(task->instance);
  call_report(&task->call.call, NOWHERE, NULL, run->problems);
  if (!run->problems->errors)
    diagnostics_warn(run->problems, PROBLEM_NOTICE, NOWHERE,
                     "it was made after another worker had taken over, and has been deleted again");
  diagnostics_move(run->engine->diagnostics, run->problems, path);
}

static void delete_if_stray(Instance *instance, void *data) {
  Run *run = data;
  Store *store = run->engine->store;
  const ResourceRow *row = &instance->row;
  if (!instance->saving.is_dirty || !instance->saving.is_stored || !row->token ||
      !row->physical_id || row->status.verb != VERB_CREATE || row->external || row->retired ||
      row->id < run->request->dispatcher->first_id || is_retained(instance))
    return;
  const Type *type = run_type_of(run, row);
  if (!type || !type->api.recover || !type->api.destroy ||
      (type->api.flags & HEARTH_TYPE_SHARED_IDS) || !is_disowned(store, row) ||
      !is_unheld(store, row))
    return;
  Task *task = run_new_task(run, type, row, type->api.destroy);
  task->instance = instance;
  task->data = run;
  task->end = end_delete;
  scheduler_submit(run->scheduler, task);
}

/* The fence is asked, since the journal may have failed on a connection that the pause cost it. */
static bool is_superseded(Store *store) {
  g_autoptr(GError) error = NULL;
  if (store_begin(store, true, &error))
    store_end(store, false, NULL);
  return g_error_matches(error, HEARTH_ERROR, ERROR_BUSY);
}

void strays_delete(Run *run) {
  if (!run->journal->error || !is_superseded(run->engine->store))
    return;
  g_auto(Journal) unstored;
  Request request = {.dispatcher = run->request->dispatcher};
  g_auto(Run) sweep = {.engine = run->engine,
                       .request = &request,
                       .mode = MODE_APPLY,
                       .root = run->root,
                       .journal = &unstored};
  journal_init(&unstored, run->root);
  run_start(&sweep);
  stack_foreach(run->root, delete_if_stray, &sweep);
  scheduler_drain(sweep.scheduler);
}
