/* What a preview keeps of a step: for people, and for the deployment that follows. */
#include "core/walk/visit.h"

#include "core/walk/child_runner.h"

/* Asks the gate as if the replacement were certain. Policies have already seen the real step. */
static Diagnostics *find_objections(Visit *visit) {
  Gate gate = visit->node->walk->run->gate;
  Step certain = *visit_step(visit);
  Proposal proposal = visit_proposal(visit);
  gate.policies = NULL;
  certain.is_certain = true;
  proposal.step = &certain;
  g_autoptr(Diagnostics) found = diagnostics_new();
  Diagnostics *objections = diagnostics_new();
  gate_check(&gate, &proposal, found);
  diagnostics_move(objections, found, certain.path);
  return objections;
}

static void note_replaced(Visit *visit, const Instance *old) {
  Run *run = visit->node->walk->run;
  Fate *fate = early_note(run->early, old);
  fate->is_replaced = true;
  fate->is_doubtful = !visit_step(visit)->is_certain;
  if (!fate->is_doubtful || fate->causes || !(fate->causes = visit_forcing_causes(visit)))
    return;
  fate->step = run->plan->steps->len;
  fate->objections = find_objections(visit);
}

static void note_fates(Visit *visit) {
  Run *run = visit->node->walk->run;
  const Decision *decision = &visit->work.decision;
  const Step *step = visit_step(visit);
  const Instance *current = decision->current;
  if (current && (current->row.token || step->moved_from)) {
    early_note(run->early, current)->has_step = current->row.token;
    early_note(run->early, current)->is_moved = step->moved_from;
  }
  const Instance *replaced = current ? current : visit->prior.inherited;
  if (step->action == ACTION_REPLACE && replaced && replaced->row.token)
    note_replaced(visit, replaced);
  for (const Instance *old = visit->prior.newest; old && !step->is_certain; old = old->previous)
    if (old->row.retired && old->row.token) /* it may yet be revived */
      early_note(run->early, old)->is_doubtful = true;
  if (!decision->obstacle)
    return;
  marks_add(run->marks, decision->obstacle, MARK_OBSTACLE);
  run->early->has_obstacles = true;
  if (step->is_certain && decision->takes_dependents)
    g_array_append_val(run->early->obstacles, decision->obstacle->row.id);
}

void visit_add_to_preview(Visit *visit) {
  Run *run = visit->node->walk->run;
  const Decision *decision = &visit->work.decision;
  const Value *properties = visit->work.goal.row.properties;
  const Step *step = visit_step(visit);
  Step shown = {.path = g_strdup(step->path),
                .type = value_ref(step->type),
                .action = step->action,
                .is_certain = step->is_certain,
                .is_destructive = step->is_destructive,
                .changes = value_ref(step->changes),
                .new_properties = value_ref(properties)};
  const Instance *old = step->action == ACTION_CREATE ? NULL
                        : decision->current           ? decision->current
                                                      : decision->former;
  if (run->config.explains)
    shown.reasons = visit_explain(visit);
  /* The members of for_each show their own. */
  if (run->config.explains && !shown.changes && visit->node->container != CONTAINER_EACH)
    shown.changes = list_changes(old ? old->row.properties : NULL, properties, step->changed);
  const Type *type = visit->work.goal.type;
  if (type_has_effects(type) && !value_lookup(run->pending_types, type->name))
    value_replace(&run->pending_types,
                  value_map_with(run->pending_types, type->name, value_boolean(true)));
  note_fates(visit);
  visit_note_causes(visit);
  plan_add(run->plan, shown);
  if (run->children)
    run->children->consider(run->children, visit);
}
