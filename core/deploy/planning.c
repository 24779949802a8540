/* Asking a type what a change takes. */
#include "core/deploy/walk.h"

typedef struct {
  Goal goal;
  void (*then)(Goal *goal);
} Planning;

void forecast_clear(Forecast *forecast) {
  value_replace(&forecast->decisions, NULL);
  value_replace(&forecast->attributes, NULL);
}

/* `instance` is NULL before a create. */
static void prepare(ResourceCall *call, const Node *node, const Instance *instance,
                    const Value *properties) {
  call->call.problem = PROBLEM_REFUSED;
  resource_call_give(call, HEARTH_FIELD_OLD_PROPERTIES, instance ? instance->row.properties : NULL);
  resource_call_give(call, HEARTH_FIELD_PROPERTIES, properties);
  if (node_plans_whole(node))
    resource_call_give(call, HEARTH_FIELD_PREMATURE, value_boolean(node_is_premature(node)));
}

static void collect(Forecast *forecast, const ResourceCall *call, const Instance *instance) {
  forecast->decisions = value_ref(call->decisions);
  forecast->is_guess =
      call->call.met_unknown || value_is_true(call->fields[HEARTH_FIELD_PREMATURE]);
  if (call->fields[HEARTH_FIELD_ATTRIBUTES] == (instance ? instance->row.attributes : NULL))
    return;
  g_auto(ResourceRow) foreseen = {0};
  resource_call_collect(call, &foreseen);
  forecast->attributes = g_steal_pointer(&foreseen.attributes);
}

static void report(const ResourceCall *call, const Node *node) {
  const Expr *properties = node->definition->properties;
  Place place = node_place(node);
  if (call->call.blamed && properties && !node->walk->layout.made)
    place.node = properties->node;
  call_report(&call->call, place, NULL, node->walk->run->problems);
}

void forecast_now(Forecast *forecast, const Goal *goal, const Instance *instance,
                  const Value *properties) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  g_auto(ResourceCall) call;
  run_init_call(run, &call, node->type, &instance->row, PROBLEM_REFUSED);
  prepare(&call, node, instance, properties);
  resource_call_run(&call, node->type->api.plan);
  if (!instance->row.retired)
    report(&call, node);
  collect(forecast, &call, instance);
}

static void end_planning(Task *task) {
  Planning *planning = task->data;
  Goal *goal = &planning->goal;
  Node *node = goal->node;
  report(&task->call, node);
  collect(&goal->forecast, &task->call, goal->planned);
  node_focus(node);
  if (!task->has_begun)
    node_finish(node, NODE_SKIPPED);
  else if (node->walk->run->problems->errors)
    node_give_up(node);
  else
    planning->then(goal);
  goal_clear(goal);
  g_free(planning);
}

/* Whether there is an object of this very type to plan from. */
static bool is_plannable(const Goal *goal, const Instance *current) {
  return current && current->row.physical_id && !current->row.external &&
         value_equal(current->row.implementation, goal->row.implementation, LIKENESS_TYPED);
}

void goal_await_forecast(Goal *goal, void (*then)(Goal *goal)) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  const Instance *current =
      node_plans_whole(node) ? stack_current(node->walk->stack, goal->row.name) : NULL;
  goal->planned = is_plannable(goal, current) ? current : NULL;
  if (!node_plans_whole(node) || goal->row.external || goal->row.properties->kind != VALUE_MAP ||
      (!goal->planned && (run->mode != MODE_PREVIEW || run->request->command == COMMAND_IMPORT))) {
    then(goal);
    return;
  }
  const ResourceRow *old = goal->planned ? &current->row : NULL;
  g_autoptr(Value) properties =
      goal_without_ignored(goal, goal->row.properties, old ? old->properties : NULL);
  if (run->request->trusts_state && old &&
      value_equal(properties, old->properties, LIKENESS_TYPED)) {
    then(goal);
    return;
  }
  Task *task = run_new_task(run, node->type, old ? old : &goal->row, node->type->api.plan);
  prepare(&task->call, node, goal->planned, properties);
  task->data = g_memdup2(&(Planning){*goal, then}, sizeof(Planning));
  task->end = end_planning;
  *goal = (Goal){0};
  scheduler_submit(run->scheduler, task);
}
