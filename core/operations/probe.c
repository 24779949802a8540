#include "core/operations/probe.h"

#include "base/json.h"
#include "core/execute/reading.h"
#include "core/execute/settings.h"
#include "core/plan/goal.h"

typedef struct {
  Executor executor;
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

static bool note_failure(Probe *probe, const Instance *instance, const Diagnostics *problems) {
  Finding finding = {instance, .failure = executor_first_error(&probe->executor, problems)};
  if (finding.failure)
    g_array_append_val(probe->findings, finding);
  return finding.failure;
}

static void end_read(const Reading *reading) {
  Probe *probe = reading->data;
  const Instance *instance = reading->instance;
  const ResourceRow *row = &instance->row;
  if (reading->result == READ_SKIPPED || scheduler_is_stopping(probe->executor.scheduler) ||
      note_failure(probe, instance, reading->problems))
    return;
  Finding finding = {instance, .is_missing = reading->result != READ_PRESENT};
  g_auto(ResourceRow) read = instance_draft(instance);
  reading_take(reading, &read);
  const Value *ignored = value_get(row->lifecycle, "ignore_changes");
  g_autoptr(Value) properties =
      finding.is_missing ? NULL : keep_ignored(ignored, read.properties, row->properties);
  const Value *version = reading->call->fields[HEARTH_FIELD_VERSION];
  finding.version = version ? value_ref(version) : fingerprint(properties);
  finding.changes = finding.is_missing ? NULL : list_changes(row->properties, properties, NULL);
  g_array_append_val(probe->findings, finding);
}

static void submit(gpointer data, gpointer prober) {
  Probe *probe = prober;
  Instance *instance = data;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  const Type *type = executor_type_of(&probe->executor, &instance->row, problems);
  if (!note_failure(probe, instance, problems))
    reading_start(&(Reading){&probe->executor, instance, type,
                             executor_newer_settings(&probe->executor, type, &instance->row),
                             .done = end_read, .data = probe});
}

GArray *probe_objects(Engine *engine, Stack *root, const GPtrArray *instances, const gint *cancel) {
  g_auto(Journal) journal;
  journal_init(&journal, root);
  Probe probe = {.findings = g_array_new(false, false, sizeof(Finding))};
  g_array_set_clear_func(probe.findings, finding_clear);
  executor_init(&probe.executor,
                &(ExecutorConfig){
                    .kind = &previewing, .engine = engine, .journal = &journal, .cancel = cancel});
  executor_find_settings(&probe.executor);
  g_ptr_array_foreach((GPtrArray *)instances, submit, &probe);
  executor_finish(&probe.executor);
  executor_clear(&probe.executor);
  return probe.findings;
}
