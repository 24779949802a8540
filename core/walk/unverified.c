#include "core/walk/unverified.h"

#include "core/execute/reading.h"
#include "core/execute/settings.h"
#include "core/state/transitions.h"

static void doubt(Run *run, Instance *instance) {
  if (instance->row.token && instance_was_made(instance) && !instance->saving.is_removed)
    transition_set_unverified(run->executor.journal, instance, true);
}

void mark_dependents_unverified(Run *run, const DeleteOrder *part, const Marks *deletions) {
  for (guint i = 0; i < part->points->len; i++)
    if (!marks_have(deletions, delete_order_point(part, i)->instance, MARK_DELETE))
      doubt(run, delete_order_point(part, i)->instance);
}

typedef struct {
  Run *run;
  const Marks *deletions;
  GHashTable *types; /* a set of the names of those whose deletes may reach a new object */
} Suspicion;

/* A type's own replacements are assumed to be distinct objects, unless it has shared ids. */
static void note_going(Instance *instance, void *data) {
  const Suspicion *suspicion = data;
  const ResourceRow *row = &instance->row;
  if (!row->token || !marks_have(suspicion->deletions, instance, MARK_DELETE))
    return;
  const Type *type = host_stored_type(suspicion->run->executor.engine->host, row->plugin,
                                      row->implementation, NULL);
  if (type && type->api.read && !type_has(type, HEARTH_TYPE_SHARED_IDS) &&
      (type->api.identify || !marks_have(suspicion->run->marks, instance, MARK_SUPERSEDED)))
    g_hash_table_add(suspicion->types, row->implementation);
}

static void doubt_if_new(Instance *instance, void *data) {
  const Suspicion *suspicion = data;
  Run *run = suspicion->run;
  if (instance->row.id > run->executor.journal->deployment.origin_id &&
      !marks_have(suspicion->deletions, instance, MARK_DELETE) &&
      g_hash_table_contains(suspicion->types, instance->row.implementation))
    doubt(run, instance);
}

void mark_successors_unverified(Run *run, const Marks *deletions) {
  g_autoptr(GHashTable) types = g_hash_table_new(value_string_hash, value_string_equal);
  Suspicion suspicion = {run, deletions, types};
  stack_foreach(run->root, note_going, &suspicion);
  if (g_hash_table_size(types))
    stack_foreach(run->root, doubt_if_new, &suspicion);
}

static void report_loss(const Run *run, const Instance *instance, Diagnostics *problems) {
  Diagnostic *loss = diagnostic_new(
      PROBLEM_FAILED, NOWHERE,
      "its object went when another was deleted; the next deployment makes it again");
  loss->is_warning = !marks_have(run->marks, instance, MARK_VISITED);
  diagnostics_add(problems, loss);
}

static void end_read(const Reading *reading) {
  Run *run = reading->data;
  Instance *instance = reading->instance;
  g_autofree char *path = instance_path(instance);
  if (reading->result == READ_PRESENT)
    transition_set_unverified(run->executor.journal, instance, false);
  if (reading->result == READ_MISSING) {
    report_loss(run, instance, reading->problems);
    transition_vanish(run->executor.journal, instance);
  }
  /* An untargeted instance may depend on something that is not created yet, so it stays marked. */
  if (reading->result == READ_FAILED && !marks_have(run->marks, instance, MARK_VISITED))
    diagnostics_clear(reading->problems);
  executor_report(&run->executor, reading->problems, path);
}

static void verify(Instance *instance, void *data) {
  Run *run = data;
  Executor *executor = &run->executor;
  if (!instance->row.unverified || instance->row.retired)
    return;
  g_autoptr(Diagnostics) unheard = diagnostics_new();
  const Type *type = executor_type_of(executor, &instance->row, unheard);
  if (type && type->api.read)
    reading_start(&(Reading){executor, instance, type,
                             executor_newer_settings(executor, type, &instance->row),
                             .done = end_read, .data = run});
  else if (type)
    transition_set_unverified(executor->journal, instance, false);
}

void verify_remaining(Run *run) {
  stack_foreach(run->root, verify, run);
  scheduler_drain(run->executor.scheduler);
}
