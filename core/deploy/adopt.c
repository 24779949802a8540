/* Taking on an object that exists already: `hearth import`, and `external_id`. It is only read. */
#include "core/deploy/walk.h"

#include "base/text.h"
#include "base/uuid.h"
#include "core/deploy/survey.h"

typedef struct {
  Goal goal;
  Step step;
} Adoption;

typedef struct {
  const Type *type;
  const ResourceRow *row;
  const Instance *found;
} Search;

static void note_owner(Instance *instance, void *data) {
  Search *search = data;
  if (row_holds_object(&instance->row, search->type, search->row))
    search->found = instance;
}

static void check_unowned(const Node *node, const ResourceRow *row) {
  Run *run = node->walk->run;
  Search search = {node->type, row, NULL};
  stack_foreach(run->root, note_owner, &search);
  g_autofree char *id = text_describe(row->physical_id);
  g_autofree char *owner = search.found ? instance_path(search.found) : NULL;
  if (owner)
    diagnostics_error(run->problems, PROBLEM_REFUSED, node_place(node), "%s belongs to %s already",
                      id, owner);
  else if (run_is_held_elsewhere(run, node->type, row))
    diagnostics_error(run->problems, PROBLEM_REFUSED, node_place(node),
                      "%s belongs to a resource of another stack", id);
}

/* With the object's own id at hand, an external resource may turn out to be the instance we have.
 */
static void decide_external(Step *step, const Goal *goal) {
  const Instance *current = step->current;
  if (!current || !current->row.physical_id)
    return;
  bool is_same = value_equal(current->row.physical_id, goal->row.physical_id, LIKENESS_TYPED) &&
                 value_equal(current->row.implementation, goal->row.implementation, LIKENESS_TYPED);
  if (is_same)
    step_generate_for_same(step, goal);
  else if (!current->row.external)
    step->action = ACTION_REPLACE;
  else if (step->is_certain && !goal->node->walk->run->rollback_from)
    diagnostics_error(goal->node->walk->run->problems, PROBLEM_REFUSED, node_place(goal->node),
                      "an external_id cannot be changed; give the resource another name");
}

static void record_import(const Step *step, const Goal *goal, const Value *wanted) {
  Run *run = goal->node->walk->run;
  g_autofree char *id = text_describe(goal->row.physical_id);
  g_auto(Step) shown = {.action = step->action,
                        .is_certain = step->is_certain,
                        .current = step->current,
                        .reasons = value_ref(step->reasons)};
  if (!step->kept)
    step_add_reason(
        &shown, goal->row.external ? "it stands for the external object %s" : "it adopts %s", id);
  step_record(&shown, goal);
  if (run->mode != MODE_PREVIEW || step->action == ACTION_SAME)
    return;
  PlanStep *planned = &g_array_index(run->plan->steps, PlanStep, run->plan->steps->len - 1);
  value_replace(&planned->changes,
                goal->row.external ? NULL : list_changes(goal->row.properties, wanted, NULL));
}

static void conclude(Step *step, Goal *goal, const Value *wanted) {
  Node *node = goal->node;
  Run *run = node->walk->run;
  if (!run->problems->errors && goal->row.external)
    decide_external(step, goal);
  else if (!run->problems->errors)
    check_unowned(node, &goal->row);
  step_guard(step, goal);
  if (run->problems->errors) {
    node_give_up(node);
    return;
  }
  node_report(node);
  node->action = step->action;
  record_import(step, goal, wanted);
  if (step->kept) {
    step_execute(step, goal);
    return;
  }
  if (node->type->api.nature == HEARTH_EFFECTFUL)
    goal->row.token = uuid_new();
  instance_start(step, goal);
  instance_settle(node, VERB_ADOPT);
}

static void end_read(Task *task) {
  Adoption *adoption = task->data;
  Goal *goal = &adoption->goal;
  Run *run = goal->node->walk->run;
  g_autoptr(Value) wanted = value_ref(goal->row.properties);
  g_autofree char *id = text_describe(goal->row.physical_id);
  task->call.call.failed_on_known = task->call.call.failure;
  call_report(&task->call.call, node_place(goal->node), NULL, run->problems);
  if (task->call.is_missing)
    diagnostics_error(run->problems, PROBLEM_FAILED, node_place(goal->node),
                      "there is no %s with the id %s", goal->node->type->api.name, id);
  take_reading(&task->call, &goal->row);
  if (task->has_begun)
    conclude(&adoption->step, goal, wanted);
  else
    node_finish(goal->node, NODE_SKIPPED);
  goal_clear(goal);
  step_clear(&adoption->step);
  g_free(adoption);
}

static bool prepare_import(const Step *step, Goal *goal) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  g_autofree char *path = node_path_in_tree(node);
  const char *objection = NULL;
  if (node->container || node->type->api.nature != HEARTH_EFFECTFUL)
    objection = "its type makes no object outside hearth, so there is nothing to import";
  else if (step->current && step->current->row.physical_id)
    objection = "it exists already; import adopts only what the stack does not have";
  else if (goal->row.external)
    objection = "it has an external_id; deploy it instead";
  value_replace(&goal->row.physical_id, value_ref(value_get(run->request->imports, path)));
  return !objection ||
         diagnostics_error(run->problems, PROBLEM_REFUSED, node_place(node), "%s", objection);
}

void step_adopt(const Step *step, Goal *goal) {
  Node *node = goal->node;
  Run *run = node->walk->run;
  if (run->request->command == COMMAND_IMPORT && !prepare_import(step, goal)) {
    node_give_up(node);
    return;
  }
  g_auto(Step) own = {.action = ACTION_IMPORT,
                      .is_certain = step->is_certain,
                      .current = step->current,
                      .reasons = value_ref(step->reasons)};
  if (!node->type->api.read || run->mode < MODE_PREVIEW || !step->is_certain) {
    goal->row.attributes = node->type->api.read ? value_unknown() : NULL;
    conclude(&own, goal, goal->row.properties);
    return;
  }
  Task *task = run_new_task(run, node->type, &goal->row, node->type->api.read);
  task->data = g_memdup2(&(Adoption){*goal, own}, sizeof(Adoption));
  task->end = end_read;
  *goal = (Goal){0};
  own = (Step){0};
  scheduler_submit(run->scheduler, task);
}
