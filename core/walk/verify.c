/* Reading an instance before its step relies on it. */
#include "core/walk/visit.h"

#include "core/execute/identity.h"
#include "core/execute/reading.h"
#include "core/state/transitions.h"

/* The goal's, if they are known and differ from the instance's. */
static const Value *new_settings(const Goal *goal, const Instance *instance) {
  const Value *wanted =
      goal->type->api.provider ? value_get(goal->row.properties, PROVIDER_PROPERTY) : NULL;
  const Value *stored = value_get(instance->row.properties, PROVIDER_PROPERTY);
  return value_has_unknown(wanted) || value_equal(wanted, stored, LIKENESS_TYPED) ? NULL : wanted;
}

static bool changes_location(const Work *work, const Instance *instance) {
  const Goal *goal = &work->goal;
  if (!new_settings(goal, instance))
    return false;
  g_auto(Identity) before = executor_identify(work->executor, goal->type, &instance->row);
  g_auto(Identity) after = executor_identify(work->executor, goal->type, &goal->row);
  return !value_equal(before.location, after.location, LIKENESS_TYPED);
}

static Instance *find_doubted(const Visit *visit) {
  const Work *work = &visit->work;
  const Type *type = work->goal.type;
  Instance *kept = work->decision.kept;
  Instance *obstacle = work->decision.obstacle;
  Instance *current = work->decision.current;
  if (current && current->row.unverified && !g_slist_find(visit->read, current) &&
      !visit->prior.is_forced && goal_is_like(&work->goal, &current->row))
    return current;
  if (!kept)
    return obstacle && instance_is_being_deleted(obstacle) && !visit->prior.is_forced &&
                   goal_is_like(&work->goal, &obstacle->row) && obstacle->row.physical_id
               ? obstacle
               : NULL;
  /* Such a type has one object for each name, so a replacement may have overwritten it. */
  bool may_be_overwritten = kept->row.retired && type_has(type, HEARTH_TYPE_DELETE_FIRST) &&
                            !type_has(type, HEARTH_TYPE_SHARED_IDS);
  return kept->row.unverified || may_be_overwritten || changes_location(work, kept) ? kept : NULL;
}

static void take_present(Visit *visit, const Reading *reading) {
  Journal *journal = reading->executor->journal;
  Instance *instance = reading->instance;
  transition_set_unverified(journal, instance, false);
  if (!instance_is_being_deleted(instance) || !reading->call->has_set_fields)
    return;
  g_auto(ResourceRow) next = instance_draft(instance);
  reading_take(reading, &next);
  transition_amend(journal, instance, &next);
  visit->whole = instance;
}

static void take_missing(Visit *visit, const Reading *reading) {
  Instance *instance = reading->instance;
  if (instance_is_being_deleted(instance))
    return; /* its delete is finished as usual */
  if (reading->result == READ_LEFT_BEHIND)
    reading_name_left_behind(reading);
  if (instance == visit->prior.current)
    visit->gone = instance;
  else
    transition_vanish(reading->executor->journal, instance);
}

static void end_read(const Reading *reading) {
  Visit *visit = reading->data;
  /* A dependency may not exist yet, so the deployment reads it again. */
  bool is_excused = reading->result == READ_FAILED && node_has_pending_dependencies(visit->node);
  if (reading->result == READ_SKIPPED) {
    visit_end(visit, RESULT_SKIPPED);
    return;
  }
  if (!reading->instance->saving.is_removed && reading->result != READ_FAILED)
    (reading->result == READ_PRESENT ? take_present : take_missing)(visit, reading);
  if (!is_excused)
    diagnostics_move(visit->work.problems, reading->problems, NULL);
  visit->after_read(visit);
}

bool visit_verify(Visit *visit, void (*then)(Visit *visit)) {
  Work *work = &visit->work;
  const Type *type = work->goal.type;
  if (!type_has_effects(type) || !work->executor->kind->is_online ||
      visit->node->walk->run->config.imports)
    return false;
  Instance *doubted = find_doubted(visit);
  if (!doubted || g_slist_find(visit->read, doubted))
    return false;
  if (!type->api.read) {
    transition_set_unverified(work->executor->journal, doubted, false);
    return false;
  }
  visit->read = g_slist_prepend(visit->read, doubted);
  visit->after_read = then;
  reading_start(&(Reading){work->executor, doubted, type, new_settings(&work->goal, doubted),
                           .done = end_read, .data = visit});
  return true;
}
