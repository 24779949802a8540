/* refresh: reads the real objects, and corrects the state by them. */
#include "core/operations/commands.h"

#include "core/execute/reading.h"
#include "core/execute/settings.h"
#include "core/plan/selection.h"
#include "core/state/transitions.h"

typedef struct {
  Executor executor;
  const Marks *selection;
  Plan *drift;
} Refresh;

static void record_drift(Refresh *refresh, const Instance *instance, Action action,
                         Value *changes) {
  Step step = {.path = instance_path(instance),
               .type = value_ref(instance->row.type),
               .action = action,
               .is_certain = true,
               .changes = changes};
  step_add_reason(&step,
                  action == ACTION_DELETE ? "it has vanished" : "it was changed outside hearth");
  journal_event(refresh->executor.journal, step.path, (Status){VERB_CHECK, PHASE_FAILED},
                value_item(step.reasons, 0));
  plan_add(refresh->drift, step);
}

static bool attributes_have_drifted(const Type *type, const Value *before, const Value *after) {
  for (size_t i = 0; i < value_count(after); i++) {
    const Value *name = value_key(after, i);
    if (!value_is_true(value_get(value_lookup(type->attributes, name), "volatile")) &&
        !value_equal(value_lookup(before, name), value_item(after, i), LIKENESS_TYPED))
      return true;
  }
  return false;
}

static void end_read(const Reading *reading) {
  Refresh *refresh = reading->data;
  Journal *journal = refresh->executor.journal;
  Instance *instance = reading->instance;
  if (reading->result == READ_LEFT_BEHIND)
    reading_name_left_behind(reading);
  if (!executor_report_on(&refresh->executor, reading->problems, instance) ||
      reading->result == READ_SKIPPED)
    return;
  if (reading->result != READ_PRESENT) {
    record_drift(refresh, instance, ACTION_DELETE, NULL);
    transition_vanish(journal, instance);
    return;
  }
  g_auto(ResourceRow) next = instance_draft(instance);
  reading_take(reading, &next);
  next.unverified = false;
  if (!value_equal(instance->row.properties, next.properties, LIKENESS_TYPED))
    record_drift(refresh, instance, ACTION_UPDATE,
                 list_changes(instance->row.properties, next.properties, NULL));
  else if (attributes_have_drifted(reading->type, instance->row.attributes, next.attributes))
    record_drift(refresh, instance, ACTION_UPDATE, NULL);
  transition_amend(journal, instance, &next);
}

static void read_instance(Instance *instance, void *data) {
  Refresh *refresh = data;
  if (!instance->row.token || !instance->row.physical_id ||
      !marks_have(refresh->selection, instance, MARK_SELECTED))
    return;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  const Type *type = executor_type_of(&refresh->executor, &instance->row, problems);
  if (executor_report_on(&refresh->executor, problems, instance) && type->api.read)
    reading_start(&(Reading){&refresh->executor, instance, type,
                             executor_newer_settings(&refresh->executor, type, &instance->row),
                             .done = end_read, .data = refresh});
}

static void note_settings(Instance *instance, void *found) {
  *(bool *)found |= instance->row.token && value_get(instance->row.properties, PROVIDER_PROPERTY);
}

/* Only a walk can tell what settings the input gives. The preview will report its problems. */
static void find_newer_settings(Operation *operation) {
  bool has_settings = false;
  stack_foreach(operation->root, note_settings, &has_settings);
  if (!has_settings || !operation->input)
    return;
  g_autoptr(Stack) copy = stack_copy(operation->root);
  plan_free(preview_quietly(operation, copy, &operation->request->options, (OutputReads){0},
                            &operation->newer_settings));
}

/* With `stores_part`, what could be read is stored even if the rest could not. */
static bool phase_refresh(Operation *operation, bool stores_part, GError **error) {
  g_autoptr(Marks) selection = selection_of_tree(&operation->request->options, operation->root);
  find_newer_settings(operation);
  RunConfig config = operation_configure(operation, &applying);
  Refresh refresh = {.selection = selection, .drift = plan_new()};
  Executor *executor = &refresh.executor;
  operation->outcome->drift = refresh.drift;
  executor_init(executor, &config.executor);
  executor_find_settings(executor);
  stack_foreach(operation->root, read_instance, &refresh);
  bool ok = executor_finish(executor);
  if (!ok && stores_part && !scheduler_is_stopping(executor->scheduler))
    operation->failure = g_steal_pointer(&executor->failure);
  ok = ok || operation->failure || operation_refuse(operation, executor, error);
  executor_clear(executor);
  return ok;
}

bool phase_refresh_if_asked(Operation *operation, GError **error) {
  return !operation->request->options.refresh || phase_refresh(operation, false, error);
}

bool operation_refresh(Operation *operation, GError **error) {
  if (!phase_recover(operation, error) || !phase_refresh(operation, true, error))
    return false;
  operation->outcome->plan = plan_new();
  operation->is_worked_out = true;
  return phase_apply(operation, VERB_CHECK, error);
}
