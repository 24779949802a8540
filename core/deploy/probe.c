#include "core/deploy/probe.h"

#include "base/json.h"
#include "core/deploy/survey.h"
#include "core/deploy/walk.h"

typedef struct {
  Run run;
  GArray *findings;
} Probe;

static void finding_clear(gpointer data) {
  Finding *finding = data;
  value_unref(finding->failure);
  value_unref(finding->version);
  value_unref(finding->changes);
}

static Value *fingerprint(const Value *properties) {
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, properties ? properties : value_null(), JSON_SORTED);
  return value_string(cipher_digest(NULL, text->str, text->len).hex);
}

static bool note_failure(Probe *probe, const Instance *instance) {
  Finding finding = {instance, .failure = run_first_error(&probe->run)};
  diagnostics_clear(probe->run.problems);
  if (finding.failure)
    g_array_append_val(probe->findings, finding);
  return finding.failure;
}

static void end_read(Task *task) {
  Probe *probe = task->data;
  const ResourceRow *row = &task->instance->row;
  if (!task->has_begun || scheduler_is_stopping(probe->run.scheduler))
    return;
  call_report(&task->call.call, NOWHERE, NULL, probe->run.problems);
  if (note_failure(probe, task->instance))
    return;
  Finding finding = {task->instance, .is_missing = task->call.is_missing};
  g_auto(ResourceRow) read = *row;
  row_retain(TABLE_RESOURCES, &read);
  take_reading(&task->call, &read);
  Goal stored = {.row = *row};
  g_autoptr(Value) properties =
      finding.is_missing ? NULL : goal_without_ignored(&stored, read.properties, row->properties);
  const Value *version = task->call.fields[HEARTH_FIELD_VERSION];
  finding.version = version ? value_ref(version) : fingerprint(properties);
  finding.changes = finding.is_missing ? NULL : list_changes(row->properties, properties, NULL);
  g_array_append_val(probe->findings, finding);
}

static void submit(gpointer data, gpointer prober) {
  Probe *probe = prober;
  Instance *instance = data;
  const Type *type = run_type_of(&probe->run, &instance->row);
  if (note_failure(probe, instance))
    return;
  Task *task = run_new_task(&probe->run, type, &instance->row, type->api.read);
  task->instance = instance;
  task->data = probe;
  task->end = end_read;
  scheduler_submit(probe->run.scheduler, task);
}

GArray *probe_objects(Engine *engine, Stack *root, const GPtrArray *instances, const gint *cancel) {
  Request request = {.command = COMMAND_PREVIEW, .cancel = cancel};
  g_auto(Journal) journal;
  journal_init(&journal, root);
  Probe probe = {{engine, &request, MODE_PREVIEW, root, .journal = &journal},
                 g_array_new(false, false, sizeof(Finding))};
  g_array_set_clear_func(probe.findings, finding_clear);
  run_start(&probe.run);
  g_ptr_array_foreach((GPtrArray *)instances, submit, &probe);
  scheduler_drain(probe.run.scheduler);
  run_clear(&probe.run);
  return probe.findings;
}
