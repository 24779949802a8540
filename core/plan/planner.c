#include "core/plan/planner.h"

static bool has_object(const Prior *prior, const Instance *instance) { /* nullable */
  return instance && instance->row.physical_id && instance != prior->gone;
}

static void add_candidate(GPtrArray **candidates, const Goal *goal, Instance *instance) {
  const ResourceRow *row = &instance->row;
  if (!row->physical_id || !goal_is_like(goal, row))
    return;
  if (!*candidates)
    *candidates = g_ptr_array_new();
  g_ptr_array_add(*candidates, instance);
}

GPtrArray *planner_candidates(const Goal *goal, const Prior *prior) {
  GPtrArray *candidates = NULL;
  if (has_object(prior, prior->current))
    add_candidate(&candidates, goal, prior->current);
  for (Instance *old = prior->newest; old; old = old->previous)
    if (old != prior->current && old->row.retired && !old->row.external)
      add_candidate(&candidates, goal, old);
  return candidates;
}

static const char *maker_of(const ResourceRow *row) {
  return row->plugin ? value_text(row->plugin) : "hearth itself";
}

static void compare(Diff *diff, const Goal *goal, const Prior *prior, const Instance *instance) {
  const ResourceRow *old = &instance->row;
  diff->step.is_certain = true;
  if (!goal_is_like(goal, old)) {
    diff_raise(diff, ACTION_REPLACE, true);
    if (value_equal(goal->row.implementation, old->implementation, LIKENESS_TYPED))
      step_add_reason(&diff->step, "its type now comes from %s, and not from %s",
                      maker_of(&goal->row), maker_of(old));
    else
      step_add_reason(&diff->step, "its type changes from %s to %s", value_text(old->type),
                      value_text(goal->row.type));
    return;
  }
  if (instance == prior->whole) {
    diff_raise(diff, ACTION_UPDATE, true);
    step_add_reason(&diff->step, "its delete did not finish, and it is still whole");
  } else if (instance != prior->restored || !prior->is_restored_intact) {
    diff_status(diff, goal, old->status);
  }
  /* Its successor may have written to the same object since. */
  diff->calls_update |= instance != prior->current && type_has(goal->type, HEARTH_TYPE_SHARED_IDS);
  if (instance == prior->restored && prior->is_restored_overlaid && !old->external) {
    diff->calls_update = true;
    diff_raise(diff, ACTION_UPDATE, true);
    step_add_reason(&diff->step, "another resource has written to its object");
  }
  if (!goal->row.external)
    diff_properties(diff, goal, old, provider_plan_for(prior->plans, instance));
  diff_settings(diff, goal, old);
}

static void revive(Decision *decision, Instance *old, const Diff *revival) {
  Step *step = &decision->diff.step;
  decision->kept = old;
  decision->diff.calls_update = revival->calls_update;
  decision->diff.forbidden = NULL;
  decision->diff.surely_wipes = revival->surely_wipes;
  step->is_destructive = revival->step.is_destructive;
  step->action = decision->current ? ACTION_REPLACE : ACTION_CREATE;
  step->is_revival = true;
  step_add_reason(step, "an earlier instance that was never deleted is used again");
}

static bool can_serve(const Diff *revival) {
  return revival->step.action != ACTION_REPLACE && !revival->forbidden;
}

/* Reviving a retired instance is better than a create; if it needs no change, better than an update
 * too. */
static void consider_revival(Decision *decision, const Goal *goal, const Prior *prior) {
  Step *step = &decision->diff.step;
  for (Instance *old = prior->newest; old && step->action != ACTION_SAME; old = old->previous) {
    if (old == prior->current || !old->row.retired || old->row.external ||
        (old->row.status.phase != PHASE_COMPLETE && !old->child && old != prior->whole))
      continue;
    g_auto(Diff) revival = {0};
    compare(&revival, goal, prior, old);
    if (!revival.step.is_certain && step->action == ACTION_UPDATE && !step->is_destructive) {
      step->is_certain = false;
      step->is_destructive = true;
      step_add_reason(step, "an earlier instance that was never deleted may take its place");
    }
    if (can_serve(&revival) && revival.step.is_certain &&
        (revival.step.action == ACTION_SAME || step->action != ACTION_UPDATE)) {
      revive(decision, old, &revival);
      return;
    }
  }
}

/* A rollback revives the old instance, even if its replacement would need no change. */
static void consider_restoring(Decision *decision, const Goal *goal, const Prior *prior) {
  g_auto(Diff) revival = {0};
  compare(&revival, goal, prior, prior->restored);
  if (can_serve(&revival))
    revive(decision, prior->restored, &revival);
}

/* An external id as written may differ from the physical id that the type made of it. */
static bool is_same_object(const Goal *goal, const Instance *instance) {
  return instance && goal_is_like(goal, &instance->row) &&
         value_equal(instance->row.physical_id, goal->row.physical_id, LIKENESS_TYPED);
}

static bool needs_reading(const Goal *goal, const Prior *prior) {
  const Instance *known = prior->restored ? prior->restored : prior->current;
  return prior->is_imported ||
         (goal->row.external && !(is_same_object(goal, known) && known->row.external));
}

static void decide_on_new(Step *step, const Prior *prior) {
  step->action = prior->inherited ? ACTION_REPLACE : ACTION_CREATE;
  step->is_certain = !prior->is_stack_uncertain;
  if (prior->gone)
    step_add_reason(step, "its object is no longer there");
  if (prior->inherited)
    step_add_reason(step, "the nested stack that holds it is replaced");
}

static Instance *find_former(const Prior *prior) {
  if (has_object(prior, prior->current))
    return prior->current;
  for (Instance *old = prior->newest; old; old = old->previous)
    if (has_object(prior, old))
      return old;
  return prior->inherited;
}

static void find_obstacle(Decision *decision, const Goal *goal, const Prior *prior) {
  Instance *former = decision->former;
  const Value *chosen = value_get(goal->row.lifecycle, "delete_before_replace");
  bool deletes_first =
      chosen ? value_is_true(chosen) : type_has(goal->type, HEARTH_TYPE_DELETE_FIRST);
  /* An unfinished delete is finished first, since it might otherwise delete the new object. */
  Instance *begun = stack_newest(former->stack, former->row.name);
  while (begun && !instance_is_being_deleted(begun))
    begun = begun->previous;
  decision->obstacle = begun ? begun : deletes_first && former != prior->cleared ? former : NULL;
  decision->takes_dependents = deletes_first && decision->obstacle == former;
}

static void choose_instance(Decision *decision, const Goal *goal, const Prior *prior) {
  Diff *diff = &decision->diff;
  if (prior->is_forced && prior->current && !goal->row.external) {
    diff_raise(diff, has_object(prior, prior->current) ? ACTION_REPLACE : ACTION_CREATE, true);
    step_add_reason(&diff->step, "--replace names it");
  } else if (prior->restored && prior->restored != prior->current) {
    consider_restoring(decision, goal, prior);
  } else if (prior->may_revive) {
    consider_revival(decision, goal, prior);
  }
  if (diff->step.action == ACTION_SAME || diff->step.action == ACTION_UPDATE)
    decision->kept = prior->current;
  decision->keeps_status = decision->kept && decision->kept == prior->restored &&
                           prior->is_restored_intact && !goal->container &&
                           decision->kept->row.status.phase != PHASE_COMPLETE;
  decision->former = decision->kept ? NULL : find_former(prior);
  if (decision->former)
    find_obstacle(decision, goal, prior);
}

Decision planner_decide(const Goal *goal, const Prior *prior) {
  Decision decision = {.current = prior->current, .is_current_gone = prior->gone};
  Step *step = &decision.diff.step;
  if (prior->is_moved) {
    step->moved_from = value_string_take(instance_path(prior->current));
    step_add_reason(step, "it is moved from %s", value_text(step->moved_from));
  }
  if (needs_reading(goal, prior)) {
    step->action = ACTION_IMPORT;
    step->is_certain = !value_has_unknown(goal->row.physical_id);
    return decision;
  }
  if (has_object(prior, prior->current))
    compare(&decision.diff, goal, prior, prior->current);
  else
    decide_on_new(step, prior);
  if (prior->is_moved && has_object(prior, prior->current))
    diff_raise(&decision.diff, ACTION_UPDATE, true);
  choose_instance(&decision, goal, prior);
  if (prior->are_members_unknown) {
    step->action = MAX(step->action, decision.kept ? ACTION_UPDATE : ACTION_SAME);
    step->is_certain = false;
    step->is_destructive = decision.kept && decision.kept->child->instances->len;
    step_add_reason(step, "its members cannot be known yet");
  }
  return decision;
}

void planner_decide_external(Decision *decision, const Goal *goal) {
  Step *step = &decision->diff.step;
  Instance *current = decision->current;
  if (!current || !current->row.physical_id)
    return;
  if (is_same_object(goal, current)) {
    step->action = step->moved_from ? ACTION_UPDATE : ACTION_SAME;
    decision->kept = current;
    diff_settings(&decision->diff, goal, &current->row);
  } else if (!current->row.external) {
    step->action = ACTION_REPLACE;
  }
}

ResourceRow planner_correct_delete(const Goal *goal, const Prior *prior, const Instance *instance) {
  ResourceRow next = instance_draft(instance);
  if (!instance_is_being_deleted(instance) || next.external)
    return next;
  g_auto(Diff) diff = {0};
  diff_properties(&diff, goal, &instance->row, provider_plan_for(prior->plans, instance));
  const Value *changed = diff.step.changed;
  for (size_t i = 0; i < value_count(changed); i++)
    if (value_item(changed, i)->as.integer == HEARTH_CHANGE_STORE)
      value_replace(&next.properties, keep_old_at(next.properties, goal->row.properties,
                                                  value_text(value_key(changed, i))));
  if (goal->row.deletion_policy)
    value_replace(&next.deletion_policy, value_ref(goal->row.deletion_policy));
  return next;
}
