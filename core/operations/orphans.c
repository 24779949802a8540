/* Deletes duplicates that a paused worker created. Such a worker may finish a create after its
 * successor has searched for the object, found none and created another. Only the paused worker
 * knows of the first object, so it must delete it. */
#include "core/operations/phases.h"

#include "base/error.h"

enum { POLL_MICROSECONDS = 200000, MOST_POLLS = 3000 };

/* Waits until the successor has recovered the interrupted create, or given it up. */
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

static void count_holder(G_GNUC_UNUSED void *row, void *count) { ++*(int *)count; }

static bool is_unheld(Store *store, const ResourceRow *made) {
  int holders = 0;
  return store_each(store, QUERY_OTHER_HOLDERS, 0, made->physical_id, count_holder, &holders,
                    NULL) &&
         !holders;
}

typedef struct {
  Executor executor;
  int64_t first_id;
} Sweep;

static void end_delete(Task *task) {
  const Sweep *sweep = task->data;
  g_autofree char *path = instance_path(task->instance);
  g_autoptr(Diagnostics) problems = diagnostics_new();
  call_report(&task->call.call, NOWHERE, NULL, problems);
  if (!problems->errors)
    diagnostics_warn(problems, PROBLEM_NOTICE, NOWHERE,
                     "it was made after another worker had taken over, and has been deleted again");
  diagnostics_move(sweep->executor.config.findings, problems, path);
}

/* A later operation may have forgotten a retained object on purpose. */
static bool passes_gate(const Instance *instance, Diagnostics *problems) {
  Gate gate = {.applies = true, .deletes_duplicates = true};
  Step step = {.action = ACTION_DELETE, .is_certain = true};
  return gate_check(&gate, &(Proposal){.step = &step, .instance = instance}, problems) ==
         RULING_ALLOW;
}

static void delete_if_orphan(Instance *instance, void *data) {
  Sweep *sweep = data;
  Store *store = sweep->executor.engine->store;
  const ResourceRow *row = &instance->row;
  if (!instance->saving.is_dirty || !instance->saving.is_stored || !row->token ||
      !row->physical_id || row->status.verb != VERB_CREATE || row->retired ||
      row->id < sweep->first_id)
    return;
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  const Type *type =
      passes_gate(instance, ignored) ? executor_type_of(&sweep->executor, row, ignored) : NULL;
  if (!type || !type->api.recover || !type->api.destroy || type_has(type, HEARTH_TYPE_SHARED_IDS) ||
      !is_disowned(store, row) || !is_unheld(store, row))
    return;
  Task *task = executor_new_task(&sweep->executor, type, row, type->api.destroy);
  resource_call_label(&task->call, "destroy", instance_path(instance));
  task->instance = instance;
  task->data = sweep;
  task->end = end_delete;
  scheduler_submit(sweep->executor.scheduler, task);
}

/* Recheck ownership: the journal's error may be a dropped connection. */
static bool is_superseded(Store *store) {
  g_autoptr(GError) error = NULL;
  if (store_begin(store, true, &error))
    store_end(store, false, NULL);
  return g_error_matches(error, HEARTH_ERROR, ERROR_BUSY);
}

void delete_orphans(const Executor *executor, int64_t first_id) {
  if (!executor->journal->error || !is_superseded(executor->engine->store))
    return;
  g_auto(Journal) unstored;
  journal_init(&unstored, executor->journal->root);
  Sweep sweep = {.first_id = first_id};
  executor_init(
      &sweep.executor,
      &(ExecutorConfig){.kind = &applying, .engine = executor->engine, .journal = &unstored});
  stack_foreach(unstored.root, delete_if_orphan, &sweep);
  executor_finish(&sweep.executor);
  executor_clear(&sweep.executor);
}
