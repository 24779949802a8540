/* Steps with effects. The scheduler commits each one's intent before it calls the type. */
#include "core/execute/kinds.h"

#include "base/uuid.h"
#include "core/execute/reading.h"
#include "core/execute/settings.h"
#include "core/state/transitions.h"

static void store_intent(Task *task, Verb verb) {
  Work *work = task->data;
  task->instance = work->instance;
  transition_begin(work->executor->journal, work->instance, verb);
  executor_announce(work->executor, work->instance, work_step(work));
}

static void begin_create(Task *task) {
  work_begin(task->data, true);
  store_intent(task, VERB_CREATE);
}

static void begin_update(Task *task) {
  Work *work = task->data;
  work_begin(work, true);
  g_auto(ResourceRow) next = work_intended_row(work);
  transition_amend(work->executor->journal, work->instance, &next);
  store_intent(task, VERB_UPDATE);
}

static void begin_delete(Task *task) { store_intent(task, VERB_DELETE); }

static void take_result(const Task *task, Work *work) {
  const Observer *observer = work->executor->config.observer;
  bool ok = !task->call.call.failure;
  if (observer->written)
    observer->written(observer->data, work_step(work)->path,
                      ok ? task->call.fields[HEARTH_FIELD_VERSION] : NULL);
  g_auto(ResourceRow) next = ok ? work_redefined_row(work) : instance_draft(work->instance);
  resource_call_collect(&task->call,
                        &next); /* even after a failure, so that what it created is not lost */
  if (ok && !next.physical_id)
    next.physical_id = value_ref(next.token);
  work_amend(work, &next);
}

static void end_task(Task *task) {
  Work *work = task->data;
  if (!task->has_begun) {
    work->done(work, RESULT_SKIPPED);
    return;
  }
  call_report(&task->call.call, work->place, NULL, work->problems);
  if (work_step(work)->action != ACTION_DELETE)
    take_result(task, work);
  (task->call.call.failure ? work_fail : work_succeed)(work);
}

static Task *new_task(Work *work, const ResourceRow *row, TypeCallback *callback,
                      void (*begin)(Task *task)) {
  Task *task = executor_new_task(work->executor, work->goal.type, row, callback);
  resource_call_label(&task->call,
                      begin == begin_create   ? "create"
                      : begin == begin_update ? "update"
                                              : "destroy",
                      g_strdup(work_step(work)->path));
  task->data = work;
  task->chain = work->chain;
  task->begin = begin;
  task->end = end_task;
  return task;
}

/* NULL unless the same plugin manages that object. */
static const Value *id_of_replaced(const Work *work, const Instance *replaced) {
  bool is_ours = replaced && !replaced->row.external &&
                 value_equal(replaced->row.plugin, work->goal.row.plugin, LIKENESS_TYPED);
  return is_ours ? replaced->row.physical_id : NULL;
}

void submit_create(Work *work) {
  const Value *replaced_id = id_of_replaced(work, work->decision.former);
  work->goal.row.token = uuid_new();
  Task *task = new_task(work, &work->goal.row, work->goal.type->api.create, begin_create);
  resource_call_give(&task->call, HEARTH_FIELD_STACK_NAME, work->stack->row.name);
  resource_call_give(&task->call, HEARTH_FIELD_REPLACED_ID,
                     replaced_id ? replaced_id : work->replaced_id);
  scheduler_submit(work->executor->scheduler, task);
}

static void submit_update_call(Work *work) {
  const Decision *decision = &work->decision;
  const ResourceRow *old = &decision->kept->row;
  Task *task = new_task(work, old, work->goal.type->api.update, begin_update);
  resource_call_give(&task->call, HEARTH_FIELD_NAME, work->goal.row.name);
  resource_call_give(&task->call, HEARTH_FIELD_STACK_NAME, work->stack->row.name);
  resource_call_give(&task->call, HEARTH_FIELD_OLD_PROPERTIES, old->properties);
  resource_call_give(&task->call, HEARTH_FIELD_PROPERTIES, work->goal.row.properties);
  if (decision->kept != decision->current)
    resource_call_give(&task->call, HEARTH_FIELD_REPLACED_ID,
                       id_of_replaced(work, decision->current));
  scheduler_submit(work->executor->scheduler, task);
}

static void update_as_read(const Reading *reading) {
  Work *work = reading->data;
  Goal *goal = &work->goal;
  Instance *kept = reading->instance;
  if (reading->result == READ_SKIPPED || reading->result == READ_FAILED) {
    work->done(work, reading->result == READ_FAILED ? RESULT_FAILED : RESULT_SKIPPED);
    return;
  }
  if (reading->result == READ_PRESENT) {
    g_auto(ResourceRow) next = instance_draft(kept);
    reading_take(reading, &next);
    value_replace(&goal->row.properties, goal_properties_over(goal, next.properties));
    value_replace(&next.properties,
                  keep_ignored(goal->ignored, kept->row.properties, next.properties));
    transition_amend(work->executor->journal, kept, &next);
  }
  submit_update_call(work);
}

/* An update may write every property, so the ignored ones are first read from the object. */
void submit_update(Work *work) {
  const Goal *goal = &work->goal;
  const Type *type = goal->type;
  const Value *settings =
      type->api.provider ? value_get(goal->row.properties, PROVIDER_PROPERTY) : NULL;
  if (goal->ignored && type->api.read)
    reading_start(&(Reading){work->executor, work->decision.kept, type, settings, work->problems,
                             .done = update_as_read, .data = work});
  else
    submit_update_call(work);
}

void submit_delete(Work *work) {
  const ResourceRow *row = &work->instance->row;
  Task *task = new_task(work, row, work->goal.type->api.destroy, begin_delete);
  g_autoptr(Value) properties = with_settings(row->properties, work->settings);
  resource_call_give(&task->call, HEARTH_FIELD_PROPERTIES, properties);
  resource_call_give(&task->call, HEARTH_FIELD_DELETION_POLICY, row->deletion_policy);
  scheduler_submit(work->executor->scheduler, task);
}
