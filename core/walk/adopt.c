/* Adopting an existing object, for `hearth import` and `external_id`. The object is only read. */
#include "core/walk/visit.h"

#include "base/text.h"
#include "base/uuid.h"
#include "core/execute/identity.h"
#include "core/execute/reading.h"
#include "core/walk/holders.h"

static void check_unowned(Visit *visit) {
  Work *work = &visit->work;
  const Goal *goal = &work->goal;
  const Instance *found = holders_find_owner(visit->node->walk->run, goal->type, &goal->row);
  g_autofree char *id = text_describe(goal->row.physical_id);
  g_autofree char *owner = found ? instance_path(found) : NULL;
  if (owner)
    diagnostics_error(work->problems, PROBLEM_REFUSED, work->place, "%s belongs to %s already", id,
                      owner);
  else if (executor_is_held_elsewhere(work->executor, goal->type, &goal->row, work->problems))
    diagnostics_error(work->problems, PROBLEM_REFUSED, work->place,
                      "%s belongs to a resource of another stack", id);
}

/* An import shows what the next deployment will change. */
static void describe(Work *work, const Value *wanted) {
  const ResourceRow *read = &work->goal.row;
  Step *step = work_step(work);
  g_autofree char *id = text_describe(read->physical_id);
  if (type_takes_given_value(work->goal.type) && !read->external)
    step_add_reason(step, "it takes the value that was given");
  else if (!work->decision.kept)
    step_add_reason(step, read->external ? "it stands for the external object %s" : "it adopts %s",
                    id);
  g_autoptr(Value) heeded = keep_ignored(work->goal.ignored, wanted, read->properties);
  step->changes =
      read->external ? value_empty_list() : list_changes(read->properties, heeded, NULL);
}

#define EXISTS_ALREADY "it exists already; import adopts only what the stack does not have"

/* An import that was interrupted can be run again. Some types make up a new id at each. */
static void conclude_repeat(Visit *visit, const ResourceRow *imported) {
  const ResourceRow *read = &visit->work.goal.row;
  if (value_equal(read->physical_id, imported->physical_id, LIKENESS_TYPED) ||
      ((value_get(read->attributes, "id") || type_takes_given_value(visit->work.goal.type)) &&
       value_equal(read->attributes, imported->attributes, LIKENESS_TYPED))) {
    visit->node->action = ACTION_SAME;
    node_hold(visit->node, false);
    visit_end(visit, RESULT_DONE);
    return;
  }
  diagnostics_error(visit->work.problems, PROBLEM_REFUSED, visit->work.place, EXISTS_ALREADY);
  visit_give_up(visit);
}

/* `wanted` are the template's properties, since the goal now has the object's. */
static void conclude(Visit *visit, const Value *wanted) {
  Work *work = &visit->work;
  const Instance *current = work->decision.current;
  if (!visit_has_errors(visit) && !work->goal.row.external && current && current->row.physical_id) {
    conclude_repeat(visit, &current->row);
    return;
  }
  if (!visit_has_errors(visit) && work->goal.row.external)
    planner_decide_external(&work->decision, &work->goal);
  else if (!visit_has_errors(visit))
    check_unowned(visit);
  visit_ask_gate(visit);
  if (visit_has_errors(visit)) {
    visit_give_up(visit);
    return;
  }
  visit->node->action = work_step(work)->action;
  describe(work, wanted);
  visit_record(visit);
  (work->decision.kept ? execute_step : execute_adoption)(work);
}

static void end_read(Task *task) {
  Visit *visit = task->data;
  Work *work = &visit->work;
  g_autoptr(Value) wanted = value_ref(work->goal.row.properties);
  g_autofree char *id = text_describe(work->goal.row.physical_id);
  task->call.call.failed_on_known = task->call.call.failure;
  call_report(&task->call.call, work->place, NULL, work->problems);
  if (task->call.is_missing)
    diagnostics_error(work->problems, PROBLEM_FAILED, work->place, "there is no %s with the id %s",
                      work->goal.type->api.name, id);
  take_reading(&task->call, &work->goal.row);
  if (type_takes_given_value(work->goal.type)) /* the id was that value */
    value_replace(&work->goal.row.physical_id, uuid_new());
  if (task->has_begun)
    conclude(visit, wanted);
  else
    visit_end(visit, RESULT_SKIPPED);
}

static const char *objection_to_import(const Work *work) {
  const Instance *current = work->decision.current;
  if (work->goal.container ||
      !(type_has_effects(work->goal.type) || type_takes_given_value(work->goal.type)))
    return "its type makes no object outside hearth, so there is nothing to import";
  if (current && current->row.physical_id &&
      (current->row.status.verb != VERB_ADOPT || work->decision.diff.step.moved_from ||
       !goal_is_like(&work->goal, &current->row)))
    return EXISTS_ALREADY;
  return work->goal.row.external ? "it has an external_id; deploy it instead" : NULL;
}

static bool lacks_generated_value(const Node *node) {
  return node->missing && marks_have(node->walk->run->marks, node->missing, MARK_AWAITS_VALUE);
}

/* The object was created with a generated value, which the user must supply. */
static void check_nothing_invented(const Visit *visit) {
  const Work *work = &visit->work;
  const Node *found = value_has_unknown(work->goal.row.properties)
                          ? node_find_dependency(visit->node, lacks_generated_value, true)
                          : NULL;
  if (!found)
    return;
  g_autofree char *path = instance_path(found->missing);
  g_autofree char *word = text_for_shell(path);
  diagnostics_error(work->problems, PROBLEM_REFUSED, work->place,
                    "it was made with the value of %s, which an import does not make up; give that "
                    "with --resource %s=VALUE",
                    path, word);
}

void visit_adopt(Visit *visit) {
  Work *work = &visit->work;
  Goal *goal = &work->goal;
  const RunConfig *config = &visit->node->walk->run->config;
  const char *objection = config->imports ? objection_to_import(work) : NULL;
  if (objection)
    diagnostics_error(work->problems, PROBLEM_REFUSED, work->place, "%s", objection);
  else if (config->imports)
    check_nothing_invented(visit);
  if (visit_has_errors(visit) || goal->container) {
    visit_give_up(visit);
    return;
  }
  bool takes_value = type_takes_given_value(goal->type);
  if (config->imports)
    goal->row.physical_id =
        value_with_secrecy(value_get(config->imports, work_step(work)->path), takes_value);
  g_autoptr(Value) secrets_in_heat = g_steal_pointer(&goal->row.attributes);
  TypeCallback *read = takes_value && !config->imports ? NULL : goal->type->api.read;
  if (!read || !work->executor->kind->is_online || !work_step(work)->is_certain) {
    goal->row.attributes = read ? value_unknown() : NULL;
    conclude(visit, goal->row.properties);
    return;
  }
  Task *task = executor_new_task(work->executor, goal->type, &goal->row, read);
  resource_call_label(&task->call, "read", g_strdup(work_step(work)->path));
  if (config->heat && !goal->row.external)
    resource_call_give(&task->call, HEARTH_FIELD_FROM_HEAT,
                       secrets_in_heat ? secrets_in_heat : value_empty_map());
  task->data = visit;
  task->end = end_read;
  scheduler_submit(work->executor->scheduler, task);
}
