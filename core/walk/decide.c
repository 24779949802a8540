/* From a node that is ready to its step. */
#include "core/walk/visit.h"

#include "core/execute/questions.h"
#include "core/guests/guests.h"
#include "core/plan/selection.h"
#include "core/state/transitions.h"
#include "core/walk/containers.h"
#include "core/walk/definition.h"
#include "core/walk/delete_first.h"
#include "core/walk/hooks.h"
#include "core/walk/moves.h"
#include "core/walk/restore.h"
#include "core/walk/skip.h"
#include "core/walk/stack_rows.h"

/* A preview still enters the template of a resource that has errors, to report more of them. */
static bool must_give_up(const Visit *visit) {
  return visit_has_errors(visit) && (run_applies(visit->node->walk->run) || !visit->node->tmpl);
}

static void keep_ignored_of(Goal *goal, const Instance *kept) {
  if (!goal->ignored)
    return;
  value_replace(&goal->row.properties, goal_properties_over(goal, kept->row.properties));
  if (goal->parameters)
    value_replace(&goal->parameters,
                  keep_ignored(goal->ignored, goal->parameters, kept->child->row.parameters));
}

static void correct_failed_delete(Visit *visit, Instance *instance) {
  const Goal *goal = &visit->work.goal;
  if (instance->row.status.verb != VERB_DELETE || !goal_is_like(goal, &instance->row))
    return;
  g_auto(ResourceRow) next = planner_correct_delete(goal, &visit->prior, instance);
  transition_amend(visit->work.executor->journal, instance, &next);
}

/* Whether the old instance was deleted first. */
static bool completes_replacement(const Run *run, const Step *step) {
  return run->has_deleted_first && step->action == ACTION_CREATE &&
         plan_has(run->gate.previewed, step->path, ACTION_REPLACE);
}

static void check_guests(Visit *visit) {
  Work *work = &visit->work;
  const Instance *kept = work->decision.kept;
  if (!kept || work->decision.diff.calls_update)
    guest_check_step(
        work->executor,
        &(GuestStep){kept ? VERB_UPDATE : VERB_CREATE, &work->goal.row, kept, work->stack},
        work->place, work->problems);
}

static void visit_again(void *data, Result result) {
  Node *node = data;
  walk_visit(node->walk, node_index(node), result != RESULT_DONE);
}

static void take_step(Visit *visit) {
  Node *node = visit->node;
  Run *run = node->walk->run;
  Step *step = visit_step(visit);
  bool adopts = step->action == ACTION_IMPORT; /* then only reading the object settles the step */
  if (!adopts)
    visit_ask_gate(visit);
  if (run_previews(run) && !adopts && step->action != ACTION_SAME)
    check_guests(visit);
  if (must_give_up(visit)) {
    visit_give_up(visit);
    return;
  }
  node_report(node, visit->work.problems);
  walk_touch(node->walk);
  if (completes_replacement(run, step))
    step->action = ACTION_REPLACE;
  node->action = step->action;
  Hook hook = node_next_hook(node, HOOKS_BEFORE);
  if (hook) { /* the state may change during the pause, so decide again afterwards */
    visit_close(visit);
    node_pause_at(node, hook, visit_again);
  } else if (adopts) {
    visit_adopt(visit);
  } else if (visit->work.decision.obstacle && run_applies(run)) {
    Decision decision = visit->work.decision;
    visit_close(visit);
    park_to_delete(node, decision.obstacle, decision.takes_dependents);
  } else {
    visit_mark_in_step(
        visit, !node->container); /* a container's step only changes rows, and ends at once */
    visit_record(visit);
    node->container ? visit_enter(visit) : execute_step(&visit->work);
  }
}

static void ask_type(Visit *visit);
static void decide(Work *work);

static void ask_about(Visit *visit, GPtrArray *instances) {
  const Node *node = visit->node;
  const Run *run = node->walk->run;
  bool is_pending =
      instances && type_plans_create(node->type) && node_has_pending_dependencies(node);
  execute_ask(&visit->work, &(Questions){instances, run->config.trusts_state, is_pending,
                                         is_pending ? run->pending_types : NULL, decide});
}

/* The replacement is planned as a create: that tells a preview what stays known, and must pass
 * before anything is deleted. */
static bool asks_for_create(Visit *visit) {
  const Work *work = &visit->work;
  const Run *run = visit->node->walk->run;
  if (!work->decision.former || !type_plans_create(work->goal.type) || visit->has_planned_create ||
      work->goal.row.external || provider_plan_for(work->plans, NULL) ||
      !(run_previews(run) || (run_applies(run) && work->decision.obstacle)))
    return false;
  GPtrArray *nothing = g_ptr_array_new();
  g_ptr_array_add(nothing, NULL);
  visit->has_planned_create = true;
  ask_about(visit, nothing);
  return true;
}

/* An instance of this resource that is being deleted early for another's replacement, or just
 * was. */
static const Instance *find_leaving(const Visit *visit) {
  const Marks *marks = visit->node->walk->run->marks;
  const Prior *prior = &visit->prior;
  const Instance *current = prior->current;
  if (current && (current->saving.is_removed || marks_have(marks, current, MARK_LEAVING)))
    return current;
  for (const Instance *each = prior->newest; each; each = each->previous)
    if (each->saving.is_removed || marks_have(marks, each, MARK_LEAVING))
      return each;
  return NULL;
}

/* Forgetting a row frees no name, and would leave a rollback nothing to restore. */
static bool is_in_the_way(const Node *node, const Instance *obstacle) {
  const Run *run = node->walk->run;
  return obstacle && (obstacle->row.token || obstacle->child) &&
         !gate_would_forget(&run->gate, obstacle) &&
         !early_fate(run->early, obstacle)->keeps_object;
}

/* Whether its step concerns no other object, so that the rest of the tree can stay unread. */
static bool decision_is_local(const Decision *decision) {
  const Step *step = &decision->diff.step;
  return !step_destroys(step) && step->action != ACTION_IMPORT && !step->is_revival &&
         !decision->former;
}

static void decide(Work *work) {
  Visit *visit = (Visit *)work;
  Node *node = visit->node;
  Prior *prior = &visit->prior;
  if (must_give_up(visit)) {
    visit_give_up(visit);
    return;
  }
  const Instance *leaving = find_leaving(visit);
  if (leaving) {
    visit_close(visit);
    park_until_gone(node, leaving);
    return;
  }
  prior->plans = work->plans;
  for (Instance *each = prior->newest; each && !work->goal.row.external; each = each->previous)
    correct_failed_delete(visit, each);
  if (prior->is_moved)
    correct_failed_delete(visit, prior->current);
  decision_clear(&work->decision);
  work->decision = planner_decide(&work->goal, prior);
  if (!decision_is_local(&work->decision) && !run_stop_skipping(node->walk->run, work->problems)) {
    visit_give_up(visit);
    return;
  }
  if (visit_verify(visit, ask_type))
    return;
  if (node->past && restore_reconsider(&work->goal, node, prior, work->decision.kept)) {
    ask_type(visit);
    return;
  }
  if (restore_has_withheld(node) && run_applies(node->walk->run))
    diagnostics_warn(
        work->problems, PROBLEM_NOTICE, work->place,
        "what it stood on was made again; it is kept as it is, and the next deployment "
        "will replace it");
  if (!is_in_the_way(node, work->decision.obstacle))
    work->decision.obstacle = NULL;
  if (asks_for_create(visit))
    return;
  visit_name_step(visit);
  if (work->decision.kept)
    keep_ignored_of(&work->goal, work->decision.kept);
  take_step(visit);
}

static bool is_named(const Node *node, const Value *patterns) {
  g_autofree char *path = value_count(patterns) ? node_path_in_tree(node) : NULL;
  return path && patterns_name(patterns, path);
}

/* An earlier attempt of the same operation may have made the replacement already. */
static bool is_forced(const Node *node, const Instance *current) {
  const Run *run = node->walk->run;
  return current && !(run->gate.first_id && current->row.id > run->gate.first_id) &&
         is_named(node, run->config.options->replaces);
}

static Prior gather_prior(const Node *node, const Goal *goal, Diagnostics *problems) {
  const Walk *walk = node->walk;
  const Run *run = walk->run;
  /* When applying, what is stored at that path may have been made a moment ago. */
  Instance *source = find_move_source(node, goal, run_applies(run) ? NULL : problems);
  Instance *current = source ? source : node_current(node);
  Prior prior = {.current = current,
                 .newest = stack_newest(walk->stack, goal->row.name),
                 .inherited = walk->former ? stack_current(walk->former, goal->row.name) : NULL,
                 .is_moved = source,
                 .is_imported = is_named(node, run->config.imports),
                 .is_forced = is_forced(node, current),
                 .may_revive = !node->has_deleted_first,
                 .is_stack_uncertain = walk->is_uncertain,
                 .are_members_unknown = node->container && !container_is_known(goal)};
  const Instance *replaced = current ? current : prior.inherited;
  prior.cleared = replaced && replaced->child && marks_have(run->marks, replaced, MARK_CLEARED)
                      ? replaced
                      : NULL;
  if (node->past)
    restore_prior(&prior, node);
  return prior;
}

static GPtrArray *list_questions(const Visit *visit) {
  const Goal *goal = &visit->work.goal;
  const Run *run = visit->node->walk->run;
  const Instance *current = visit->prior.current;
  if (!goal->type || !goal->type->api.plan || goal->row.external || run->config.imports)
    return NULL;
  GPtrArray *instances = planner_candidates(goal, &visit->prior);
  bool has_object = instances && instances->pdata[0] == current && !current->row.external;
  if (has_object || !type_plans_create(goal->type) || !run_previews(run))
    return instances;
  instances = instances ? instances : g_ptr_array_new();
  g_ptr_array_add(instances, NULL);
  return instances;
}

/* Whatever has appeared at a vanished object's id is drift too, so a repair may overwrite it. */
static const Value *id_before_repair(const Node *node) {
  const Value *repairs = node->walk->run->config.repairs;
  g_autofree char *path =
      repairs && type_has(node->type, HEARTH_TYPE_SHARED_IDS) ? node_path_in_tree(node) : NULL;
  const Value *id = path ? value_get(repairs, path) : NULL;
  return value_is_absent(id) ? NULL : id;
}

/* Again after a read, which may have changed the row. */
static void ask_type(Visit *visit) {
  Work *work = &visit->work;
  Node *node = visit->node;
  node->walk->scope.is_impure |= work->goal.moved_from != NULL;
  if ((work->goal.moved_from || (node->container && !container_is_known(&work->goal))) &&
      !run_stop_skipping(node->walk->run, work->problems)) {
    visit_give_up(visit);
    return;
  }
  visit->prior = gather_prior(visit->node, &work->goal, work->problems);
  visit->prior.gone = visit->gone;
  visit->prior.whole = visit->whole;
  work->replaced_id = id_before_repair(visit->node);
  g_clear_pointer(&work->plans, g_array_unref);
  ask_about(visit, list_questions(visit));
}

static void visit_unselected(Visit *visit) {
  Node *node = visit->node;
  Run *run = node->walk->run;
  const Goal *goal = &visit->work.goal;
  Instance *current = node_current(node);
  const Instance *source = find_move_source(node, goal, NULL);
  if (source) /* the move is postponed, and the instance stays where it is */
    marks_add(run->marks, source, MARK_WANTED);
  /* A nested stack that is not selected may still hold something that is. */
  if (node->container && !source && (!current || goal_is_like(goal, &current->row))) {
    node->action = current ? ACTION_SAME : ACTION_CREATE;
    visit->work.decision = (Decision){.diff.step = {.action = node->action, .is_certain = true},
                                      .current = current,
                                      .kept = current};
    visit_name_step(visit);
    node_report(node, visit->work.problems);
    visit_enter(visit);
    return;
  }
  node_hold(node, false);
  if (node->missing && type_takes_given_value(node->type))
    marks_add(run->marks, node->missing, MARK_AWAITS_VALUE);
  else if (node->missing && run->config.imports && !type_has_effects(node->type) &&
           node_missing_dependency(node))
    node->missing =
        node_missing_dependency(node); /* a plain value lacks only what it is made from */
  if (run->gate.policies)
    policies_note_kept(run->gate.policies, node->instance);
  visit_end(visit, RESULT_DONE);
}

static void visit_from_heat(Visit *visit) {
  if (!visit_take_over(visit))
    visit_enter(visit);
}

static void visit_under_unknown_condition(Visit *visit) {
  Node *node = visit->node;
  Step *step = visit_step(visit);
  step->action = node_current(node) ? ACTION_UPDATE : ACTION_CREATE;
  step->is_destructive = step->action == ACTION_UPDATE;
  step_add_reason(step, "whether it exists hangs on a condition that is not known yet");
  visit_name_step(visit);
  if (node->is_selected)
    visit_record(visit);
  if (node->is_selected && run_applies(node->walk->run)) {
    diagnostics_error(visit->work.problems, PROBLEM_CONDITION, node_place(node),
                      "its condition depends on a resource that has not been deployed");
    visit_give_up(visit);
    return;
  }
  node_hold(node, node->is_selected);
  visit_end(visit, RESULT_DONE);
}

/* An unselected resource is evaluated only to validate it. A run that applies has been previewed,
 * and a repair's input has been deployed. A nested stack or a move may still reach what is
 * selected. */
static bool needs_goal(const Node *node) {
  const Run *run = node->walk->run;
  return node->is_selected || node->container || node->past || node->definition->lifecycle ||
         run->config.heat || !(run_applies(run) || run->config.repairs);
}

static void visit_resource(Node *node) {
  Visit *visit = visit_new(node);
  Diagnostics *problems = visit->work.problems;
  node_select(node, problems);
  if (node->is_broken || problems->errors) {
    visit_give_up(visit);
    return;
  }
  node_report(node, problems);
  bool traces_impact = node->walk->run->config.impact;
  if (node->is_condition_unknown) {
    if (traces_impact)
      visit_trace_impact(visit);
    else
      visit_under_unknown_condition(visit);
    return;
  }
  if (needs_goal(node))
    (node->past ? restore_goal : goal_evaluate)(&visit->work.goal, node, problems);
  if (!node->is_selected && !node->container && run_applies(node->walk->run))
    diagnostics_clear(problems); /* it has been validated, and is not being deployed */
  if (must_give_up(visit))
    visit_give_up(visit);
  else if (traces_impact && visit_trace_impact(visit))
    return;
  else if (node->walk->run->config.heat)
    visit_from_heat(visit);
  else if (node->is_selected)
    ask_type(visit);
  else
    visit_unselected(visit);
}

/* Whether its step may have effects, wait, or be refused for something that only a preview
 * shows. */
static bool needs_preview(const Node *node) {
  const Definition *definition = node->definition;
  return !definition || (!node->is_off && (definition->lifecycle || definition->external_id ||
                                           type_has_effects(node->type) ||
                                           type_has(node->type, HEARTH_TYPE_DELETE_FIRST)));
}

/* Even a preview stops here, since continuing would use still more. */
static void stop_beyond_budget(Walk *walk) {
  Executor *executor = &walk->run->executor;
  g_autofree char *excess = budget_spend(&executor->engine->budget, 0, 0);
  if (!excess)
    return;
  if (!executor->failure)
    diagnostics_error(walk->problems, PROBLEM_LIMIT, NOWHERE, "%s", excess);
  walk_report(walk);
  scheduler_stop(executor->scheduler);
}

void walk_visit(void *data, size_t index, bool is_blocked) {
  Walk *walk = data;
  Node *node = &walk->nodes[index];
  Executor *executor = &walk->run->executor;
  if (executor->kind->is_tentative && needs_preview(node))
    scheduler_stop(executor->scheduler);
  if (!scheduler_is_stopping(executor->scheduler))
    stop_beyond_budget(walk);
  if (is_blocked || scheduler_is_stopping(executor->scheduler)) {
    node_finish(node, RESULT_SKIPPED);
  } else if (!node->definition) {
    barrier_visit(node);
  } else if (node->is_off || (node->past && restore_leaves_out(node))) {
    node_finish(node, RESULT_DONE);
  } else {
    visit_resource(node);
  }
}
