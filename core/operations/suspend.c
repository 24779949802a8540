/* suspend and resume: each stored resource in turn, dependents first when suspending. */
#include "core/operations/commands.h"

#include "base/error.h"
#include "core/guests/guests.h"
#include "core/operations/phases.h"
#include "core/scheduler/traversal.h"
#include "core/state/dependencies.h"
#include "core/state/transitions.h"

/* The pass over one stack. */
typedef struct Sweep {
  Traversal traversal;
  Executor *executor;
  Verb verb;
  Stack *stack;
  struct Sweep *outer; /* NULL at the root */
  size_t index;        /* of its owner there */
} Sweep;

/* What a task needs to finish its node. */
typedef struct {
  Sweep *sweep;
  size_t index;
} Turn;

static bool is_due(const Instance *instance, Verb verb) {
  Status status = instance->row.status;
  if (instance->row.retired || status_is(status, verb, PHASE_COMPLETE))
    return false;
  return verb == VERB_SUSPEND || status.verb == VERB_SUSPEND || status.verb == VERB_RESUME;
}

static void begin(const Sweep *sweep, Instance *instance) {
  transition_begin(sweep->executor->journal, instance, sweep->verb);
  executor_announce(sweep->executor, instance, NULL);
}

/* `failure` is NULL after success. */
static void end(Sweep *sweep, size_t index, const Value *failure) {
  Instance *instance = stack_instance(sweep->stack, index);
  (failure ? transition_fail : transition_complete)(sweep->executor->journal, instance, failure);
  executor_announce(sweep->executor, instance, NULL);
  traversal_finish(&sweep->traversal, index, failure ? RESULT_FAILED : RESULT_DONE);
}

static void begin_task(Task *task) { begin(((Turn *)task->data)->sweep, task->instance); }

static void end_task(Task *task) {
  g_autofree Turn *turn = task->data;
  Executor *executor = task->executor;
  if (!task->has_begun) {
    traversal_finish(&turn->sweep->traversal, turn->index, RESULT_SKIPPED);
    return;
  }
  g_autoptr(Diagnostics) problems = diagnostics_new();
  g_auto(ResourceRow) next = instance_draft(task->instance);
  call_report(&task->call.call, NOWHERE, NULL, problems);
  resource_call_collect(&task->call, &next);
  transition_amend(executor->journal, task->instance, &next);
  g_autoptr(Value) failure = executor_first_error(executor, problems);
  executor_report_on(executor, problems, task->instance);
  end(turn->sweep, turn->index, failure);
}

static void submit(Sweep *sweep, size_t index, const Type *type, TypeCallback *callback) {
  Instance *instance = stack_instance(sweep->stack, index);
  Task *task = executor_new_task(sweep->executor, type, &instance->row, callback);
  resource_call_label(&task->call, sweep->verb == VERB_SUSPEND ? "suspend" : "resume",
                      instance_path(instance));
  task->instance = instance;
  task->data = g_memdup2(&(Turn){sweep, index}, sizeof(Turn));
  task->begin = begin_task;
  task->end = end_task;
  scheduler_submit(sweep->executor->scheduler, task);
}

static void sweep_start(const Sweep *given);

static void visit(void *data, size_t index, bool is_blocked) {
  Sweep *sweep = data;
  Executor *executor = sweep->executor;
  Instance *instance = stack_instance(sweep->stack, index);
  is_blocked |= scheduler_is_stopping(executor->scheduler);
  if (is_blocked || !is_due(instance, sweep->verb)) {
    traversal_finish(&sweep->traversal, index, is_blocked ? RESULT_SKIPPED : RESULT_DONE);
    return;
  }
  g_autoptr(Diagnostics) ignored = diagnostics_new(); /* check_instance() has found the type */
  const Type *type = instance->row.token && !instance->row.external
                         ? executor_type_of(executor, &instance->row, ignored)
                         : NULL;
  TypeCallback *callback = !type                         ? NULL
                           : sweep->verb == VERB_SUSPEND ? type->api.suspend
                                                         : type->api.resume;
  if (callback) {
    submit(sweep, index, type, callback);
    return;
  }
  begin(sweep, instance);
  if (instance->child)
    sweep_start(&(Sweep){.executor = executor, sweep->verb, instance->child, sweep, index});
  else
    end(sweep, index, NULL);
}

static void close_sweep(void *data) {
  g_autofree Sweep *sweep = data;
  g_autoptr(Value) failure = sweep->traversal.result == RESULT_DONE
                                 ? NULL
                                 : value_string("a resource in it failed, or was not reached");
  graph_free(sweep->traversal.graph);
  if (sweep->outer)
    end(sweep->outer, sweep->index, failure);
}

/* Runs that failed half way can leave a cycle among the stored dependencies. */
static Graph *order_of(const Stack *stack) {
  Graph *graph = stored_graph(stack, NULL, NULL);
  for (GArray *cycle; (cycle = graph_find_cycle(graph)); g_array_unref(cycle))
    graph_remove_edge(graph, g_array_index(cycle, uint32_t, 0),
                      g_array_index(cycle, uint32_t, 1 % cycle->len));
  return graph;
}

static void sweep_start(const Sweep *given) {
  Sweep *sweep = g_memdup2(given, sizeof *given);
  sweep->traversal = (Traversal){.scheduler = sweep->executor->scheduler,
                                 .graph = order_of(sweep->stack),
                                 .count = sweep->stack->instances->len,
                                 .is_reversed = sweep->verb == VERB_SUSPEND,
                                 .visit = visit,
                                 .close = close_sweep,
                                 .data = sweep};
  traversal_start(&sweep->traversal);
}

static bool sweep_pass(Run *run) {
  sweep_start(&(Sweep){.executor = &run->executor,
                       run->executor.journal->deployment.status.verb,
                       run->root,
                       NULL,
                       0});
  return executor_finish(&run->executor);
}

typedef struct {
  Executor executor;
  Verb verb;
} Check;

/* A new status would hide a failure that the next deployment must deal with. */
static void check_instance(Instance *instance, void *data) {
  Check *check = data;
  const ResourceRow *row = &instance->row;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  if (!is_due(instance, check->verb))
    return;
  if (row->status.phase != PHASE_COMPLETE && row->status.verb != VERB_SUSPEND &&
      row->status.verb != VERB_RESUME)
    diagnostics_error(problems, PROBLEM_REFUSED, NOWHERE,
                      "it is %s, so it cannot be suspended; deploy first",
                      status_name(row->status));
  else if (row->token && !row->external && executor_type_of(&check->executor, row, problems))
    guest_check_step(&check->executor, &(GuestStep){check->verb, row, instance, instance->stack},
                     NOWHERE, problems);
  executor_report_on(&check->executor, problems, instance);
}

static bool sweep_tree(Operation *operation, Verb verb, GError **error) {
  RunConfig config = operation_configure(operation, &previewing);
  Check check = {.verb = verb};
  executor_init(&check.executor, &config.executor);
  stack_foreach(operation->root, check_instance, &check);
  bool ok = !check.executor.failure || operation_refuse(operation, &check.executor, error);
  executor_clear(&check.executor);
  operation->outcome->plan = plan_new();
  operation->pass = sweep_pass;
  return ok && phase_apply(operation, verb, error);
}

bool operation_suspend(Operation *operation, GError **error) {
  return sweep_tree(operation, VERB_SUSPEND, error);
}

bool operation_resume(Operation *operation, GError **error) {
  return sweep_tree(operation, VERB_RESUME, error);
}

static void note_suspended(Instance *instance, void *found) {
  *(bool *)found |= instance->row.status.verb == VERB_SUSPEND && !instance->row.retired;
}

bool operation_need_awake(const Operation *operation, GError **error) {
  bool is_suspended = false;
  stack_foreach(operation->root, note_suspended, &is_suspended);
  return !is_suspended ||
         fail(error, ERROR_REFUSED, "the stack %s is suspended; resume it first, through the API",
              operation->request->stack);
}
