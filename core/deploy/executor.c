/* The step executor, for resources that are not nested. Types without effects run at once; the
 * others become tasks, or in a preview give unknowns. */
#include "core/deploy/walk.h"

#include "base/uuid.h"

/* A step that outlives its visit. */
typedef struct {
  Goal goal;
  Step step;
} Work;

static bool is_effectful(const Node *node) { return node->type->api.nature == HEARTH_EFFECTFUL; }

static void fail_node(Node *node) {
  Run *run = node->walk->run;
  g_autoptr(Value) reason = run_first_error(run);
  Instance *instance = node->instance;
  bool is_new = status_is(instance->row.status, VERB_CREATE, PHASE_IN_PROGRESS);
  run_set_status(run, instance, is_new ? VERB_CREATE : VERB_UPDATE, PHASE_FAILED, reason);
  instance->is_opaque = true;
  node_report(node);
  node_finish(node, run_applies(run) ? NODE_FAILED : NODE_DONE);
}

/* What stays known of a resource that a preview does not really update. */
static Value *stable_attributes(const Type *type, const Value *old) {
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; i < type->attributes->length; i++) {
    const Value *name = value_key(type->attributes, i);
    const Value *kept = value_is_true(value_get(value_item(type->attributes, i), "stable"))
                            ? value_lookup(old, name)
                            : NULL;
    builder_put(&attributes, name, kept ? value_ref(kept) : value_unknown());
  }
  return builder_map(&attributes);
}

/* Runs a callback of a type without effects, on `row`. */
static bool run_inline(const Node *node, TypeCallback *callback, ResourceRow *row,
                       const Value *old_properties) {
  Run *run = node->walk->run;
  if (!callback)
    return true;
  g_auto(ResourceCall) call;
  run_init_call(run, &call, node->type, row, PROBLEM_FAILED);
  resource_call_give(&call, HEARTH_FIELD_OLD_PROPERTIES, old_properties);
  resource_call_give(&call, HEARTH_FIELD_STACK_NAME, node->walk->stack->row.name);
  call.findable = run->findable;
  resource_call_run(&call, callback);
  call_report(&call.call, (Place){node->walk->scope.source, node->definition->node}, NULL,
              run->problems);
  resource_call_collect(&call, row);
  if (call.call.met_unknown)
    value_replace(&row->attributes, value_unknown());
  return !call.call.failed_on_known;
}

static void create_at_once(const Step *step, const Goal *goal) {
  Node *node = goal->node;
  Run *run = node->walk->run;
  ResourceRow *row = &instance_start(step, goal)->row;
  bool is_real = run_generates(run) && !is_effectful(node);
  bool runs =
      node->type->api.nature == HEARTH_PURE || (is_real && !value_has_unknown(row->properties));
  row->physical_id = is_real ? uuid_new() : value_unknown();
  if (!runs) {
    row->attributes = step->former || !goal->forecast.attributes
                          ? value_unknown()
                          : value_ref(goal->forecast.attributes);
    row->reference = value_unknown();
  }
  if (runs && !run_inline(node, node->type->api.create, row, NULL)) {
    value_replace(&row->physical_id, NULL);
    fail_node(node);
    return;
  }
  node_report(node);
  instance_settle(node, VERB_CREATE);
}

/* Whether a property has become secret without changing. */
static bool gains_secret(const Value *before, const Value *after) {
  for (size_t i = 0; value_has_secret(after) && i < value_count(after); i++)
    if (value_has_secret(value_item(after, i)) &&
        !value_has_secret(value_lookup(before, value_key(after, i))))
      return true;
  return false;
}

static void keep_at_once(const Step *step, const Goal *goal) {
  Node *node = goal->node;
  Run *run = node->walk->run;
  const HearthType *api = &node->type->api;
  Instance *instance = step->kept;
  g_auto(ResourceRow) next;
  instance_keep(step, goal);
  instance_redefine(instance, &goal->row, &next);
  bool ok = true;
  if (api->nature == HEARTH_PURE && !next.external)
    ok = run_inline(node, api->create, &next, NULL);
  else if (step->calls_update && api->update && run_applies(run))
    ok = run_inline(node, api->update, &next, instance->row.properties);
  else if (step->calls_update && api->update)
    value_replace(&next.attributes, instance == step->current && goal->forecast.attributes
                                        ? value_ref(goal->forecast.attributes)
                                        : stable_attributes(node->type, next.attributes));
  else if (next.attributes && gains_secret(instance->row.properties, next.properties))
    value_replace(&next.attributes, value_with_secrecy(next.attributes, true));
  if (!ok) {
    fail_node(node);
    return;
  }
  journal_put(run->journal, instance, &next);
  node_report(node);
  instance_settle(node, VERB_UPDATE);
}

static void begin_task(Task *task) {
  const Work *work = task->data;
  const Goal *goal = &work->goal;
  Walk *walk = goal->node->walk;
  walk_mark_busy(walk);
  if (work->step.kept) {
    instance_keep(&work->step, goal);
    task->instance = work->step.kept;
    /* Its protection must not wait for the update to succeed. */
    value_replace(&task->instance->row.lifecycle, value_ref(goal->row.lifecycle));
    value_replace(&task->instance->row.deletion_policy, value_ref(goal->row.deletion_policy));
    instance_set_dependencies(task->instance, &task->instance->row, goal->row.dependencies);
  } else {
    task->instance = instance_start(&work->step, goal);
  }
  run_set_status(walk->run, task->instance, work->step.kept ? VERB_UPDATE : VERB_CREATE,
                 PHASE_IN_PROGRESS, NULL);
}

static void tell_written(const Task *task, const Observer *observer) {
  g_autofree char *path = observer->written ? instance_path(task->instance) : NULL;
  if (path)
    observer->written(observer->data, path,
                      task->call.call.failure ? NULL : task->call.fields[HEARTH_FIELD_VERSION]);
}

static void take_result(const Task *task, const Work *work) {
  Node *node = work->goal.node;
  Run *run = node->walk->run;
  Instance *instance = task->instance;
  tell_written(task, &run->request->observer);
  call_report(&task->call.call, node_place(node), NULL, run->problems);
  resource_call_collect(&task->call,
                        &instance->row); /* even after a failure: what it made is ours */
  if (task->call.call.failure) {
    fail_node(node);
    return;
  }
  g_auto(ResourceRow) next;
  instance_redefine(instance, &work->goal.row, &next);
  if (!next.physical_id)
    next.physical_id = value_ref(next.token);
  journal_put(run->journal, instance, &next);
  node_report(node);
  instance_settle(node, work->step.kept ? VERB_UPDATE : VERB_CREATE);
}

static void end_task(Task *task) {
  Work *work = task->data;
  if (task->has_begun)
    take_result(task, work);
  else
    node_finish(work->goal.node, NODE_SKIPPED);
  goal_clear(&work->goal);
  g_free(work);
}

/* Whatever has appeared where a repair found its object gone is drift too, not another's object. */
static const Value *id_before_repair(const Node *node) {
  const Request *request = node->walk->run->request;
  if (request->command != COMMAND_REPAIR || !(node->type->api.flags & HEARTH_TYPE_SHARED_IDS))
    return NULL;
  g_autofree char *path = node_path_in_tree(node);
  const Value *id = value_get(request->options.targets, path);
  return value_is_absent(id) ? NULL : id;
}

static void submit(const Step *step, Goal *goal) {
  const Type *type = goal->node->type;
  Run *run = goal->node->walk->run;
  Task *task;
  if (step->kept) {
    task = run_new_task(run, type, &step->kept->row, type->api.update);
    resource_call_give(&task->call, HEARTH_FIELD_OLD_PROPERTIES, step->kept->row.properties);
    resource_call_give(&task->call, HEARTH_FIELD_PROPERTIES, goal->row.properties);
  } else {
    goal->row.token = uuid_new();
    task = run_new_task(run, type, &goal->row, type->api.create);
  }
  resource_call_give(&task->call, HEARTH_FIELD_STACK_NAME, goal->node->walk->stack->row.name);
  const Instance *former = step->kept ? step->current : step->former;
  if (former && former != step->kept && !former->row.external &&
      value_equal(former->row.plugin, goal->row.plugin, LIKENESS_TYPED))
    resource_call_give(&task->call, HEARTH_FIELD_REPLACED_ID, former->row.physical_id);
  else if (!step->kept)
    resource_call_give(&task->call, HEARTH_FIELD_REPLACED_ID, id_before_repair(goal->node));
  Work *work = g_new(Work, 1);
  *work = (Work){*goal, {.current = step->current, .kept = step->kept, .former = step->former}};
  *goal = (Goal){0};
  task->data = work;
  task->begin = begin_task;
  task->end = end_task;
  scheduler_submit(run->scheduler, task);
}

void step_execute(const Step *step, Goal *goal) {
  const Node *node = goal->node;
  bool calls_type = !step->kept || (step->calls_update && node->type->api.update);
  if (calls_type && is_effectful(node) && run_applies(node->walk->run))
    submit(step, goal);
  else if (step->kept)
    keep_at_once(step, goal);
  else
    create_at_once(step, goal);
}
