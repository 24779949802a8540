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

/* `next` is the row as it was read; NULL if the object has vanished. */
static void record_drift(Refresh *refresh, const Instance *instance, const ResourceRow *next) {
  g_auto(Step) edit = step_of_edit(next ? EDIT_DRIFT : EDIT_VANISH, instance);
  step_add_reason(&edit, next ? "it was changed outside hearth" : "it has vanished");
  edit.new_properties = next ? value_ref(next->properties) : NULL;
  journal_edit(refresh->executor.journal, &edit, &instance->row,
               (Status){VERB_CHECK, PHASE_FAILED});
  plan_add(refresh->drift,
           (Step){.path = g_strdup(edit.path),
                  .type = value_ref(edit.type),
                  .action = next ? ACTION_UPDATE : ACTION_DELETE,
                  .is_certain = true,
                  .reasons = value_ref(edit.reasons),
                  .changes = next ? list_changes(instance->row.properties, next->properties, NULL)
                                  : NULL});
}

static bool attributes_have_drifted(const Type *type, const Value *before, const Value *after) {
  for (size_t i = 0; i < value_count(after); i++) {
    const Value *name = value_key(after, i);
    const Value *old = value_lookup(before, name); /* absent if the type has declared it since */
    if (!attribute_is_volatile(value_lookup(type->attributes, name)) &&
        !value_equal(old ? old : value_null(), value_item(after, i), LIKENESS_TYPED))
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
    record_drift(refresh, instance, NULL);
    transition_vanish(journal, instance);
    return;
  }
  g_auto(ResourceRow) next = instance_draft(instance);
  reading_take(reading, &next);
  next.unverified = false;
  if (!value_equal(instance->row.properties, next.properties, LIKENESS_TYPED) ||
      attributes_have_drifted(reading->type, instance->row.attributes, next.attributes))
    record_drift(refresh, instance, &next);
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

/* Names the first failed resource, or else the innermost one within that. */
static void note_failed(Instance *instance, void *data) {
  const Instance **found = data;
  if (!instance->row.retired && instance->row.status.phase == PHASE_FAILED &&
      (!*found || instance_holds(*found, instance->stack)))
    *found = instance;
}

static char *describe_ill_health(const Stack *root) {
  const Instance *failed = NULL;
  stack_foreach(root, note_failed, (void *)&failed);
  g_autofree char *path = failed ? instance_path(failed) : NULL;
  return path ? g_strdup_printf("%s: it is %s", path, status_name(failed->row.status)) : NULL;
}

bool operation_refresh(Operation *operation, GError **error) {
  if (!phase_recover(operation, error) || !phase_refresh(operation, true, error))
    return false;
  if (operation->request->checks_health && !operation->failure)
    operation->failure = describe_ill_health(operation->root);
  operation->outcome->plan = plan_new();
  operation->needs_only_storing = true;
  return phase_apply(operation, VERB_CHECK, error);
}
