#include "core/deploy/survey.h"

#include "core/deploy/selection.h"
#include "core/deploy/walk.h"

/* A plugin that reads an object cannot know that its content came from a secret. */
static Value *as_secret_as(const Value *map, const Value *old) {
  Value *marked = value_is_secret(old) && map ? value_with_secrecy(map, true) : value_ref(map);
  for (size_t i = 0; value_has_secret(old) && i < value_count(map); i++) {
    const Value *before = value_lookup(old, value_key(map, i));
    const Value *now = value_item(map, i);
    if (value_has_secret(before) || value_equal(before, now, LIKENESS_TYPED))
      value_replace(&marked, value_map_with(marked, value_key(map, i),
                                            value_equal(before, now, LIKENESS_TYPED)
                                                ? value_ref(before)
                                                : value_with_secrecy(now, true)));
  }
  return marked;
}

/* A provider's password is no part of the object. */
static bool has_own_secret(const Type *type, const Value *properties) {
  for (size_t i = 0; i < value_count(properties); i++)
    if (value_has_secret(value_item(properties, i)) &&
        !(type->api.provider && value_is_text(value_key(properties, i), PROVIDER_PROPERTY)))
      return true;
  return false;
}

void take_reading(const ResourceCall *call, ResourceRow *row) {
  g_autoptr(Value) attributes = value_ref(row->attributes);
  g_autoptr(Value) id = value_ref(row->physical_id);
  resource_call_collect(call, row);
  if (attributes)
    value_replace(&row->attributes, as_secret_as(row->attributes, attributes));
  else if (row->attributes && has_own_secret(call->type, row->properties))
    value_replace(&row->attributes, value_with_secrecy(row->attributes, true));
  value_replace(&row->properties,
                as_secret_as(call->fields[HEARTH_FIELD_PROPERTIES], row->properties));
  if (value_equal(id, row->physical_id, LIKENESS_TYPED))
    value_replace(&row->physical_id, value_ref(id));
}

static bool report(Run *run, const Instance *instance) {
  g_autofree char *path = run->problems->items->len ? instance_path(instance) : NULL;
  return run_report(run, path);
}

static void submit(Run *run, Instance *instance, const Type *type, TypeCallback *callback,
                   void (*end)(Task *)) {
  Task *task = run_new_task(run, type, &instance->row, callback);
  task->instance = instance;
  task->data = run;
  task->end = end;
  scheduler_submit(run->scheduler, task);
}

static bool has_answered(const Task *task) {
  call_report(&task->call.call, NOWHERE, NULL, ((Run *)task->data)->problems);
  return report(task->data, task->instance) && task->has_begun;
}

static void end_recover(Task *task) {
  Run *run = task->data;
  Instance *instance = task->instance;
  if (!has_answered(task))
    return;
  if (task->call.is_missing) {
    journal_remove(run->journal, instance);
    return;
  }
  g_autoptr(Value) reason = value_string("found after an interruption");
  take_reading(&task->call, &instance->row);
  if (!instance->row.physical_id)
    instance->row.physical_id = value_ref(instance->row.token);
  run_set_status(run, instance, VERB_CREATE, PHASE_COMPLETE, reason);
}

static bool may_exist(const ResourceRow *row) {
  return row->token && status_is(row->status, VERB_CREATE, PHASE_IN_PROGRESS);
}

bool survey_has_settled(Run *run, const Instance *instance) {
  if (!instance || !may_exist(&instance->row) || run->is_busy)
    return true;
  g_autofree char *path = instance_path(instance);
  return diagnostics_error(
      run->problems, PROBLEM_INTERRUPTED, NOWHERE,
      "its creation was interrupted, and that must be settled first; add --target %s", path);
}

static void settle_interrupted(Instance *instance, void *data) {
  Run *run = data;
  const ResourceRow *row = &instance->row;
  if (!may_exist(row) || !instance->is_selected)
    return;
  g_autofree char *path = instance_path(instance);
  g_autoptr(Value) reason = value_string(INTERRUPTED);
  const Type *type = run_type_of(run, row);
  if (!type) {
    run_report(run, path);
  } else if (value_get(run->request->imports, path) || (type->api.flags & HEARTH_TYPE_TRACELESS) ||
             (!type->api.recover && !row->physical_id && run->request->options.retry_interrupted)) {
    journal_remove(run->journal, instance);
  } else if (type->api.recover) {
    submit(run, instance, type, type->api.recover, end_recover);
  } else if (row->physical_id) { /* known, so it can be deleted */
    run_set_status(run, instance, VERB_CREATE, PHASE_FAILED, reason);
  } else if (run->request->command != COMMAND_IMPORT) {
    Diagnostic *doubt =
        diagnostic_new(PROBLEM_INTERRUPTED, NOWHERE,
                       "its creation was interrupted, so it may exist. If it does, adopt it with "
                       "\"hearth import %s --resource %s=ID\"; "
                       "if it does not, or can safely be made again, add --retry-interrupted",
                       run->request->stack, path);
    doubt->is_warning = run->request->command == COMMAND_REFRESH;
    diagnostics_add(run->problems, doubt);
    run_report(run, path);
  }
}

static bool finish(Run *run) {
  scheduler_drain(run->scheduler);
  return !run->failure && !scheduler_is_stopping(run->scheduler);
}

bool survey_interrupted(Run *run) {
  selection_mark(&run->request->options, run->root);
  if (!run->is_busy)
    stack_foreach(run->root, settle_interrupted, run);
  return finish(run);
}

static bool splice(Value **ids, const Instance *owner, const ResourceRow *gone) {
  if (!dependencies_hold(*ids, gone->id))
    return false;
  g_autoptr(Value) inherited = dependencies_union(gone->dependencies, gone->former_dependencies);
  g_autoptr(Value) all = dependencies_union(*ids, inherited);
  g_auto(Builder) kept = {0};
  for (size_t i = 0; i < all->length; i++)
    if (value_item(all, i)->as.integer != gone->id &&
        value_item(all, i)->as.integer != owner->row.id)
      builder_add(&kept, value_ref(value_item(all, i)));
  value_replace(ids, dependencies_from(&kept));
  return true;
}

/* Those that depended on it now depend on what it did, so that the order of deletion holds. */
static void splice_out(Run *run, const Instance *gone) {
  for (guint i = 0; i < gone->stack->instances->len; i++) {
    Instance *other = stack_instance(gone->stack, i);
    if (other->saving.is_removed)
      continue;
    bool is_changed = splice(&other->row.dependencies, other, &gone->row);
    if (splice(&other->row.former_dependencies, other, &gone->row) || is_changed)
      journal_save(run->journal, other);
  }
}

static void record_drift(Run *run, const Instance *instance, Action action, Value *changes) {
  Value *reason =
      value_string(action == ACTION_DELETE ? "it has vanished" : "it was changed outside hearth");
  char *path = instance_path(instance);
  journal_event(run->journal, path, (Status){VERB_CHECK, PHASE_FAILED}, reason);
  plan_add(run->plan, (PlanStep){path, value_ref(instance->row.type), action, true,
                                 value_list(&reason, 1), changes, false});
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
  Run *run = task->data;
  Instance *instance = task->instance;
  if (!has_answered(task))
    return;
  if (task->call.is_missing) {
    record_drift(run, instance, ACTION_DELETE, NULL);
    splice_out(run, instance);
    journal_remove(run->journal, instance);
    return;
  }
  g_auto(ResourceRow) next = instance->row;
  row_retain(TABLE_RESOURCES, &next);
  take_reading(&task->call, &next);
  if (!value_equal(instance->row.properties, next.properties, LIKENESS_TYPED))
    record_drift(run, instance, ACTION_UPDATE,
                 list_changes(instance->row.properties, next.properties, NULL));
  else if (attributes_have_drifted(task->call.type, instance->row.attributes, next.attributes))
    record_drift(run, instance, ACTION_UPDATE, NULL);
  journal_put(run->journal, instance, &next);
}

static void read_instance(Instance *instance, void *data) {
  Run *run = data;
  if (!instance->row.token || !instance->row.physical_id || !instance->is_selected)
    return;
  const Type *type = run_type_of(run, &instance->row);
  if (report(run, instance) && type->api.read)
    submit(run, instance, type, type->api.read, end_read);
}

bool survey_drift(Run *run) {
  stack_foreach(run->root, read_instance, run);
  return finish(run);
}
