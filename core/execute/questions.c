#include "core/execute/questions.h"

/* The calls to `plan` for one resource, which are made one at a time. */
typedef struct {
  Work *work;
  Questions questions;
  Value *pending_types;
  guint next;
} PlanCalls;

static void provider_plan_clear(gpointer data) {
  ProviderPlan *plan = data;
  value_unref(plan->decisions);
  value_unref(plan->attributes);
  if (plan->upgraded)
    resource_row_clear(plan->upgraded);
  g_free(plan->upgraded);
}

/* The properties to ask about; NULL if the answer would not matter. */
static Value *properties_to_plan(const PlanCalls *calls, const Instance *instance) {
  const Goal *goal = &calls->work->goal;
  const Value *old = instance ? instance->row.properties : NULL;
  g_autoptr(Value) properties = goal_properties_over(goal, old);
  bool asks_always = type_plans_whole(goal->type) && !calls->questions.trusts_state;
  bool is_needed = value_is(properties, VALUE_MAP) &&
                   (asks_always || !value_equal(properties, old, LIKENESS_TYPED));
  return is_needed ? g_steal_pointer(&properties) : NULL;
}

static Task *new_question(const PlanCalls *calls, const Instance *instance,
                          const Value *properties) {
  const Work *work = calls->work;
  const Type *type = work->goal.type;
  const ResourceRow *row = instance ? &instance->row : &work->goal.row;
  Task *task = executor_new_task(work->executor, type, row, type->api.plan);
  ResourceCall *call = &task->call;
  resource_call_label(call, "plan", g_strdup(work_step(calls->work)->path));
  call->call.problem = PROBLEM_REFUSED;
  resource_call_give(call, HEARTH_FIELD_NAME, work->goal.row.name);
  resource_call_give(call, HEARTH_FIELD_OLD_PROPERTIES, instance ? row->properties : NULL);
  resource_call_give(call, HEARTH_FIELD_PROPERTIES, properties);
  const Instance *replaced = instance ? NULL : work->decision.former;
  if (replaced && goal_is_like(&work->goal, &replaced->row))
    resource_call_give(call, HEARTH_FIELD_REPLACED_ID, replaced->row.physical_id);
  if (type_plans_whole(type) || !instance)
    resource_call_give(call, HEARTH_FIELD_PREMATURE,
                       value_boolean(calls->questions.has_pending_dependencies));
  resource_call_give(call, HEARTH_FIELD_PENDING_TYPES, calls->pending_types);
  if (!work->executor->kind->applies) { /* then it has changed nothing since it began */
    g_autoptr(Value) began_at = value_integer(work->executor->began_at);
    resource_call_give(call, HEARTH_FIELD_FRESH_SINCE, began_at);
  }
  task->chain = work->chain;
  task->instance = (Instance *)instance;
  return task;
}

static void take_answer(Work *work, const Task *task) {
  const ResourceCall *call = &task->call;
  const Instance *instance = task->instance;
  if (!instance || !instance->row.retired)
    call_report(&call->call, call->call.blamed ? work->properties_place : work->place, NULL,
                work->problems);
  ProviderPlan plan = {instance, value_ref(call->decisions),
                       .is_guess = call->call.met_unknown ||
                                   value_is_true(call->fields[HEARTH_FIELD_PREMATURE])};
  if (call->fields[HEARTH_FIELD_ATTRIBUTES] != (instance ? instance->row.attributes : NULL)) {
    g_auto(ResourceRow) foreseen = {0};
    resource_call_collect(call, &foreseen);
    plan.attributes = g_steal_pointer(&foreseen.attributes);
  }
  if (instance && type_plans_whole(call->type) && !call->call.failure &&
      call->fields[HEARTH_FIELD_STATE] != instance->row.state) {
    plan.upgraded = g_new0(ResourceRow, 1);
    resource_call_collect(call, plan.upgraded);
  }
  if (!work->plans) {
    work->plans = g_array_new(false, false, sizeof(ProviderPlan));
    g_array_set_clear_func(work->plans, provider_plan_clear);
  }
  g_array_append_val(work->plans, plan);
}

static void end_calls(PlanCalls *calls, bool is_complete) {
  Work *work = calls->work;
  void (*then)(Work * work) = calls->questions.then;
  g_ptr_array_unref(calls->questions.instances);
  value_unref(calls->pending_types);
  g_free(calls);
  if (is_complete)
    then(work);
  else
    work->done(work, RESULT_SKIPPED);
}

static void end_question(Task *task);

static void ask_next(PlanCalls *calls) {
  Work *work = calls->work;
  const GPtrArray *instances = calls->questions.instances;
  while (calls->next < instances->len) {
    const Instance *instance = instances->pdata[calls->next++];
    g_autoptr(Value) properties = properties_to_plan(calls, instance);
    if (!properties)
      continue;
    Task *task = new_question(calls, instance, properties);
    if (type_plans_whole(work->goal.type) || !instance) {
      task->data = calls;
      task->end = end_question;
      scheduler_submit(work->executor->scheduler, task);
      return;
    }
    resource_call_run(&task->call, work->goal.type->api.plan); /* quick, and with no effect */
    take_answer(work, task);
    resource_call_clear(&task->call);
    g_free(task);
  }
  end_calls(calls, true);
}

static void end_question(Task *task) {
  PlanCalls *calls = task->data;
  task->call.call.failed_on_known =
      task->call.call.failure; /* a threaded plan handles unknowns, so its failure counts */
  take_answer(calls->work, task);
  if (task->has_begun)
    ask_next(calls);
  else
    end_calls(calls, false);
}

void execute_ask(Work *work, const Questions *questions) {
  if (questions->instances)
    ask_next(g_memdup2(&(PlanCalls){work, *questions, value_ref(questions->pending_types), 0},
                       sizeof(PlanCalls)));
  else
    questions->then(work);
}
