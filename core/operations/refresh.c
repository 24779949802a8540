/* refresh: reads the real objects, and corrects the state by them. */
#include "core/operations/commands.h"

#include "core/execute/reading.h"
#include "core/plan/selection.h"
#include "core/state/dependencies.h"
#include "core/state/transitions.h"

typedef struct {
  Executor executor;
  const Marks *selection;
  Plan *drift;
} Refresh;

static void splice(Value **ids, const Instance *owner, const ResourceRow *gone) {
  if (!dependencies_hold(*ids, gone->id))
    return;
  g_autoptr(Value) inherited = dependencies_union(gone->dependencies, gone->former_dependencies);
  g_autoptr(Value) all = dependencies_union(*ids, inherited);
  g_auto(Builder) kept = {0};
  for (size_t i = 0; i < all->length; i++)
    if (value_item(all, i)->as.integer != gone->id &&
        value_item(all, i)->as.integer != owner->row.id)
      builder_add(&kept, value_ref(value_item(all, i)));
  value_replace(ids, dependencies_from(&kept));
}

/* Those that depended on it now depend on what it did, so that the order of deletion holds. */
static void splice_out(Journal *journal, const Instance *gone) {
  for (guint i = 0; i < gone->stack->instances->len; i++) {
    Instance *other = stack_instance(gone->stack, i);
    if (other->saving.is_removed ||
        !(dependencies_hold(other->row.dependencies, gone->row.id) ||
          dependencies_hold(other->row.former_dependencies, gone->row.id)))
      continue;
    g_auto(ResourceRow) next = instance_draft(other);
    splice(&next.dependencies, other, &gone->row);
    splice(&next.former_dependencies, other, &gone->row);
    transition_amend(journal, other, &next);
  }
}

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

static void end_read(Task *task) {
  Refresh *refresh = task->data;
  Journal *journal = refresh->executor.journal;
  Instance *instance = task->instance;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  call_report(&task->call.call, NOWHERE, NULL, problems);
  if (!executor_report_on(&refresh->executor, problems, instance) || !task->has_begun)
    return;
  if (task->call.is_missing) {
    record_drift(refresh, instance, ACTION_DELETE, NULL);
    splice_out(journal, instance);
    transition_forget(journal, instance);
    return;
  }
  g_auto(ResourceRow) next = instance_draft(instance);
  take_reading(&task->call, &next);
  if (!value_equal(instance->row.properties, next.properties, LIKENESS_TYPED))
    record_drift(refresh, instance, ACTION_UPDATE,
                 list_changes(instance->row.properties, next.properties, NULL));
  else if (attributes_have_drifted(task->call.type, instance->row.attributes, next.attributes))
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
    executor_read(&refresh->executor, instance, type, type->api.read, end_read, refresh);
}

/* With `stores_part`, what could be read is stored even if the rest could not. */
static bool phase_refresh(Operation *operation, bool stores_part, GError **error) {
  g_autoptr(Marks) selection = selection_of_tree(&operation->request->options, operation->root);
  RunConfig config = operation_configure(operation, &applying);
  Refresh refresh = {.selection = selection, .drift = plan_new()};
  Executor *executor = &refresh.executor;
  operation->outcome->drift = refresh.drift;
  executor_init(executor, &config.executor);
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
