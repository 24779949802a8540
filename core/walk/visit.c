#include "core/walk/visit.h"

#include "core/walk/delete_first.h"
#include "core/walk/holders.h"
#include "core/walk/hooks.h"
#include "core/walk/restore.h"

static void on_begun(Work *work, bool has_effects) {
  Node *node = ((Visit *)work)->node;
  Marks *marks = node->walk->run->marks;
  const Decision *decision = &work->decision;
  Instance *instance = node->instance = work->instance;
  if (has_effects) {
    walk_mark_busy(node->walk);
    holders_note(node->walk->run, instance);
  }
  if (work_step(work)->action == ACTION_CREATE && type_has_effects(work->goal.type))
    marks_add(marks, instance, MARK_CREATED);
  if (decision->current && decision->current != instance)
    marks_change(marks, decision->current, MARK_SUPERSEDED, MARK_WANTED);
  if (decision->former && decision->former->stack != work->stack)
    marks_add(marks, decision->former, MARK_SUPERSEDED);
  bool is_rewired = node->is_selected && !value_equal(instance->row.dependencies,
                                                      work->goal.row.dependencies, LIKENESS_TYPED);
  marks_change(marks, instance, MARK_WANTED | (is_rewired ? MARK_NEW_DEPENDENCIES : 0),
               MARK_SUPERSEDED | MARK_OUTPUTS_UNKNOWN);
}

/* Deletes come last, so a resource that is being removed may still hold the name or address that a
 * create needs. */
static void advise_move(Visit *visit) {
  Run *run = visit->node->walk->run;
  const Plan *previewed = run->gate.previewed;
  const Step *failed = visit_step(visit);
  if (!previewed || !previewed->counts[ACTION_DELETE] || failed->action != ACTION_CREATE ||
      run->gate.undo || run->has_advised_move)
    return;
  for (size_t i = 0; !run->has_advised_move && i < previewed->steps->len; i++) {
    const Step *other = plan_step(previewed, i);
    if (other->action != ACTION_DELETE || !value_equal(other->type, failed->type, LIKENESS_TYPED))
      continue;
    diagnostics_warn(
        visit->work.problems, PROBLEM_NOTICE, visit->work.place,
        "%s, of the same type, is deleted only once everything has been made. If it is "
        "in the way, keep its object with \"lifecycle: {moved_from: ...}\", or delete "
        "it first with \"hearth destroy --target\"",
        other->path);
    run->has_advised_move = true;
  }
}

static void on_done(Work *work, Result result) {
  Visit *visit = (Visit *)work;
  Run *run = visit->node->walk->run;
  if (result == RESULT_FAILED && run_applies(run))
    advise_move(visit);
  if (work->instance && type_has_effects(work->goal.type))
    holders_note(run, work->instance);
  if (result != RESULT_SKIPPED && work->instance)
    marks_add(run->marks, work->instance,
              result == RESULT_DONE ? MARK_VISITED | MARK_CONVERGED : MARK_OUTPUTS_UNKNOWN);
  visit_end(visit, result == RESULT_FAILED && !run_applies(run) ? RESULT_DONE : result);
}

/* Nodes that wait for its owner count too. Only a run that applies queues steps. */
static unsigned chain_behind(const Node *node) {
  Walk *walk = node->walk;
  if (walk->run->executor.kind != &applying)
    return 0;
  const Visit *outer = walk->owner ? walk->owner->visit : NULL;
  return traversal_chain(&walk->traversal, node_index(node)) + (outer ? outer->work.chain : 0);
}

Visit *visit_new(Node *node) {
  Visit *visit = g_new(Visit, 1);
  const Definition *definition = node->definition;
  Place place = node_place(node);
  *visit = (Visit){.node = node,
                   .work = {.executor = &node->walk->run->executor,
                            .stack = node->walk->stack,
                            .problems = diagnostics_new(),
                            .chain = chain_behind(node),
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

void visit_ask_gate(Visit *visit) {
  Proposal proposal = visit_proposal(visit);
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

void visit_record(Visit *visit) {
  Run *run = visit->node->walk->run;
  Step *step = visit_step(visit);
  if (step->action == ACTION_SAME)
    return;
  tell_owners(visit->node, step);
  if (step->moved_from)
    claim_source(visit);
  if (run_previews(run))
    visit_add_to_preview(visit);
  else if (run_applies(run) && (step->changed || run->config.build_switch))
    value_replace(&step->reasons, visit_explain(visit));
}

void visit_mark_in_step(const Visit *visit, bool is_in_step) {
  const Decision *decision = &visit->work.decision;
  const Instance *instances[] = {decision->current, decision->kept};
  for (size_t i = 0; i < G_N_ELEMENTS(instances); i++)
    if (instances[i] && instances[i]->row.token)
      marks_change(visit->node->walk->run->marks, instances[i], is_in_step ? MARK_IN_STEP : 0,
                   MARK_IN_STEP);
}

void visit_close(Visit *visit) {
  visit_mark_in_step(visit, false);
  parked_wake(visit->node->walk->run);
  g_slist_free(visit->read);
  node_report(visit->node, visit->work.problems);
  visit->node->walk->scope.problems = visit->node->walk->problems;
  visit->node->visit = NULL;
  work_clear(&visit->work);
  g_free(visit);
}

static void finish_after_hook(void *node, Result result) { node_finish(node, result); }

void visit_end(Visit *visit, Result result) {
  Node *node = visit->node;
  visit_close(visit);
  if (node->past)
    restore_note_result(node);
  Hook hook = result == RESULT_DONE ? node_next_hook(node, HOOKS_AFTER) : HOOK_NONE;
  if (hook)
    node_pause_at(node, hook, finish_after_hook);
  else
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
