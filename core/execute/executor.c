#include "core/execute/executor.h"

enum { DEFAULT_PARALLEL = 16 };

void executor_init(Executor *executor, const ExecutorConfig *config) {
  static const Observer nobody = {0};
  SchedulerConfig scheduling = {
      config->journal, config->parallel ? config->parallel : DEFAULT_PARALLEL, config->cancel,
      config->deadline, config->polls_store ? config->engine->store : NULL};
  *executor = (Executor){.config = *config,
                         .kind = config->kind,
                         .engine = config->engine,
                         .journal = config->journal,
                         .began_at = g_get_monotonic_time(),
                         .scheduler = scheduler_new(&scheduling),
                         .findable = g_hash_table_new_full(value_string_hash, value_string_equal,
                                                           (GDestroyNotify)value_unref,
                                                           (GDestroyNotify)value_unref),
                         .bound = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  if (!config->observer)
    executor->config.observer = &nobody;
  if (!config->findings)
    executor->config.findings = config->engine->diagnostics;
}

void executor_clear(Executor *executor) {
  g_clear_pointer(&executor->scheduler, scheduler_free);
  g_clear_pointer(&executor->findable, g_hash_table_unref);
  g_clear_pointer(&executor->bound, g_hash_table_unref);
  value_replace(&executor->newer_settings, NULL);
  g_clear_pointer(&executor->failure, g_free);
}

bool executor_finish(Executor *executor) {
  scheduler_drain(executor->scheduler);
  return !executor->failure && !scheduler_is_stopping(executor->scheduler);
}

Value *executor_reason(const Executor *executor, const char *text) {
  g_autoptr(Value) reason = value_string(text);
  return value_with_secrecy(reason, executor->engine->config.settings.show_secrets);
}

static const Diagnostic *first_error(const Diagnostics *problems) {
  for (guint i = 0; i < problems->items->len; i++)
    if (!((const Diagnostic *)problems->items->pdata[i])->is_warning)
      return problems->items->pdata[i];
  return NULL;
}

Value *executor_first_error(const Executor *executor, const Diagnostics *problems) {
  const Diagnostic *error = first_error(problems);
  return error ? executor_reason(executor, error->detail) : NULL;
}

bool executor_report(Executor *executor, Diagnostics *problems, const char *path) {
  if (!problems->items->len)
    return true;
  const Diagnostic *error = first_error(problems);
  const char *place = error && error->path ? error->path : path;
  bool ok = !error;
  if (error && !executor->failure)
    executor->failure = g_strconcat(place ? place : "", place ? ": " : "", error->detail, NULL);
  if (error && executor->kind->applies &&
      (!executor->config.continues_on_error || executor->kind->is_tentative))
    scheduler_stop(executor->scheduler);
  diagnostics_move(executor->config.findings, problems, path);
  return ok;
}

bool executor_report_on(Executor *executor, Diagnostics *problems, const Instance *instance) {
  g_autofree char *path = problems->items->len ? instance_path(instance) : NULL;
  return executor_report(executor, problems, path);
}

void executor_announce(Executor *executor, const Instance *instance, Step *step) {
  const Observer *observer = executor->config.observer;
  const ResourceRow *row = &instance->row;
  if (!executor->kind->applies)
    return;
  g_autofree char *own_path = step ? NULL : instance_path(instance);
  const char *path = step ? step->path : own_path;
  if (step && step->action != ACTION_SAME)
    journal_step(executor->journal, step, instance);
  else
    journal_event(executor->journal, path, row->status, row->status_reason);
  if (observer->progress && !(executor->kind->is_tentative && row->status.phase == PHASE_FAILED))
    observer->progress(observer->data,
                       &(Progress){path, row->status, row->status_reason, row->token != NULL,
                                   counts_total(executor->counts), executor->config.expected});
}
