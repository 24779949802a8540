#include "core/walk/visit.h"

#include "core/walk/child_runner.h"
#include "core/walk/restore.h"

static void on_begun(Work *work, bool has_effects) {
  Node *node = ((Visit *)work)->node;
  Marks *marks = node->walk->run->marks;
  const Decision *decision = &work->decision;
  Instance *instance = node->instance = work->instance;
  if (has_effects)
    walk_mark_busy(node->walk);
  if (decision->current && decision->current != instance)
    marks_change(marks, decision->current, MARK_SUPERSEDED, MARK_WANTED);
  if (decision->former && decision->former->stack != work->stack)
    marks_add(marks, decision->former, MARK_SUPERSEDED);
  bool is_rewired = node->is_selected && !value_equal(instance->row.dependencies,
                                                      work->goal.row.dependencies, LIKENESS_TYPED);
  marks_change(marks, instance, MARK_WANTED | (is_rewired ? MARK_NEW_DEPENDENCIES : 0),
               MARK_SUPERSEDED | MARK_OUTPUTS_UNKNOWN);
}

static void on_done(Work *work, Result result) {
  Visit *visit = (Visit *)work;
  Run *run = visit->node->walk->run;
  if (result != RESULT_SKIPPED)
    marks_add(run->marks, work->instance,
              result == RESULT_DONE ? MARK_VISITED | MARK_CONVERGED : MARK_OUTPUTS_UNKNOWN);
  visit_end(visit, result == RESULT_FAILED && !run_applies(run) ? RESULT_DONE : result);
}

Visit *visit_new(Node *node) {
  Visit *visit = g_new(Visit, 1);
  const Definition *definition = node->definition;
  Place place = node_place(node);
  *visit = (Visit){.node = node,
                   .work = {.executor = &node->walk->run->executor,
                            .stack = node->walk->stack,
                            .problems = diagnostics_new(),
                            .place = place,
                            .definition_place = {place.source, definition->node},
                            .properties_place = node_place_of(node, definition->properties),
                            .begun = on_begun,
                            .done = on_done}};
  return visit;
}

void visit_name_step(Visit *visit) {
  const Value *type = visit->work.goal.row.type;
  visit_step(visit)->path = node_path_in_tree(visit->node);
  visit_step(visit)->type = value_ref(type ? type : visit->node->definition->type);
}

static Proposal proposal_of(Visit *visit) {
  const Work *work = &visit->work;
  return (Proposal){.step = visit_step(visit),
                    .instance = work->decision.current,
                    .goal = &work->goal,
                    .stack = work->stack,
                    .registry = &visit->node->walk->registry,
                    .forbidden = work->decision.diff.forbidden,
                    .place = work->place};
}

void visit_ask_gate(Visit *visit) {
  Proposal proposal = proposal_of(visit);
  gate_check(&visit->node->walk->run->gate, &proposal, visit->work.problems);
}

static void tell_owners(const Node *node, const Step *step) {
  for (Node *owner = node->walk->owner; owner; owner = owner->walk->owner) {
    if (owner->inner_path &&
        (owner->inner_action == ACTION_REPLACE || step->action != ACTION_REPLACE))
      break;
    g_free(owner->inner_path);
    owner->inner_path = g_strdup(step->path);
    owner->inner_action = step->action;
  }
}

/* From now on the instance is this node's, though it only moves when the step begins. */
static void claim_source(Visit *visit) {
  Run *run = visit->node->walk->run;
  const Instance *displaced = node_current(visit->node);
  if (displaced)
    marks_change(run->marks, displaced, 0, MARK_WANTED);
  marks_change(run->marks, visit->work.decision.current, MARK_WANTED, MARK_SUPERSEDED);
  g_hash_table_add(run->vacated, g_strdup(value_text(visit_step(visit)->moved_from)));
}

static void add_to_preview(Visit *visit) {
  Run *run = visit->node->walk->run;
  const Decision *decision = &visit->work.decision;
  const Step *step = visit_step(visit);
  Proposal proposal = proposal_of(visit);
  Step shown = {.path = g_strdup(step->path),
                .type = value_ref(step->type),
                .action = step->action,
                .is_certain = step->is_certain,
                .is_guarded = proposal.goal->row.name && gate_would_refuse_replacing(&proposal),
                .changes = value_ref(step->changes)};
  const Instance *old = step->action == ACTION_CREATE ? NULL
                        : decision->current           ? decision->current
                                                      : decision->former;
  if (run->config.explains)
    shown.reasons = visit_explain(visit);
  if (run->config.explains && !shown.changes)
    shown.changes = list_changes(old ? old->row.properties : NULL, proposal.goal->row.properties,
                                 step->changed);
  plan_add(run->plan, shown);
  if (run->children)
    run->children->consider(run->children, visit);
}

void visit_record(Visit *visit) {
  Run *run = visit->node->walk->run;
  Step *step = visit_step(visit);
  if (step->action == ACTION_SAME)
    return;
  tell_owners(visit->node, step);
  if (step->moved_from)
    claim_source(visit);
  if (run_previews(run))
    add_to_preview(visit);
  else if (run_applies(run) && step->changed)
    value_replace(&step->reasons, visit_explain(visit));
}

void visit_close(Visit *visit) {
  node_report(visit->node, visit->work.problems);
  visit->node->walk->scope.problems = visit->node->walk->problems;
  visit->node->visit = NULL;
  work_clear(&visit->work);
  g_free(visit);
}

void visit_end(Visit *visit, Result result) {
  Node *node = visit->node;
  visit_close(visit);
  if (node->past)
    restore_note_result(node);
  node_finish(node, result);
}

void visit_give_up(Visit *visit) {
  Node *node = visit->node;
  Executor *executor = visit->work.executor;
  if (!executor->kind->applies) {
    node_hold(node, true);
    visit_end(visit, RESULT_DONE);
    return;
  }
  g_autoptr(Value) reason = executor_first_error(executor, visit->work.problems);
  g_autofree char *path = node_path_in_tree(node);
  Verb verb = node_current(node) ? VERB_UPDATE : VERB_CREATE;
  journal_event(executor->journal, path, (Status){verb, PHASE_FAILED}, reason);
  visit_end(visit, RESULT_FAILED);
}
