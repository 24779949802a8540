#include "core/execute/work.h"

#include "core/execute/settings.h"
#include "core/state/dependencies.h"
#include "core/state/transitions.h"

void work_clear(Work *work) {
  decision_clear(&work->decision);
  goal_clear(&work->goal);
  value_replace(&work->settings, NULL);
  g_clear_pointer(&work->plans, g_array_unref);
  g_clear_pointer(&work->problems, diagnostics_free);
}

static void remember_owners(Journal *journal, Instance *moved, const Stack *destination) {
  g_auto(Builder) ids = {0};
  builder_extend(&ids, moved->row.former_dependencies);
  for (const Instance *owner = moved->stack->owner; owner && !instance_holds(owner, destination);
       owner = owner->stack->owner)
    builder_add(&ids, value_integer(-owner->row.id));
  g_auto(ResourceRow) next = instance_draft(moved);
  value_replace(&next.former_dependencies, dependencies_from(&ids));
  transition_amend(journal, moved, &next);
}

void work_move(Work *work) {
  Journal *journal = work->executor->journal;
  g_assert(work->decision.current);
  Instance *displaced = stack_current(work->stack, work->goal.row.name);
  if (displaced) {
    work_step(work)->displaced_id = displaced->row.id;
    transition_retire(journal, displaced);
  }
  remember_owners(journal, work->decision.current, work->stack);
  transition_move(journal, work->decision.current, work->stack, work->goal.row.name);
}

void work_begin(Work *work, bool has_effects) {
  Journal *journal = work->executor->journal;
  const Decision *decision = &work->decision;
  Instance *current = decision->current;
  Step *step = work_step(work);
  if (work->executor->kind->applies && step->action != ACTION_SAME) {
    step->old = current ? snapshot_new(current) : NULL;
    step->new_properties = value_ref(work->goal.row.properties);
  }
  if (step->moved_from)
    work_move(work);
  if (current && current != decision->kept)
    (decision->is_current_gone ? transition_vanish : transition_retire)(journal, current);
  if (decision->kept && decision->kept != current)
    transition_revive(journal, decision->kept);
  work->instance =
      decision->kept ? decision->kept : transition_add(journal, work->stack, &work->goal.row);
  work->begun(work, has_effects);
}

ResourceRow work_intended_row(const Work *work) {
  const ResourceRow *wanted = &work->goal.row;
  ResourceRow next = instance_draft(work->instance);
  value_replace(&next.lifecycle, value_ref(wanted->lifecycle));
  value_replace(&next.deletion_policy, value_ref(wanted->deletion_policy));
  if (value_equal(next.dependencies, wanted->dependencies, LIKENESS_TYPED))
    return next;
  value_replace(&next.former_dependencies,
                dependencies_union(next.former_dependencies, next.dependencies));
  value_replace(&next.dependencies, value_ref(wanted->dependencies));
  return next;
}

ResourceRow work_redefined_row(const Work *work) {
  const ResourceRow *wanted = &work->goal.row;
  ResourceRow next = work_intended_row(work);
  next.external = wanted->external;
  value_replace(&next.type, value_ref(wanted->type));
  if (!wanted->external)
    value_replace(&next.properties, value_ref(wanted->properties));
  value_replace(&next.metadata, value_ref(wanted->metadata));
  value_replace(&next.update_policy, value_ref(wanted->update_policy));
  return next;
}

void work_amend(const Work *work, ResourceRow *next) {
  bool is_provider = type_has(work->goal.type, HEARTH_TYPE_PROVIDER);
  if (is_provider)
    settings_remember(work->instance, next);
  transition_amend(work->executor->journal, work->instance, next);
  if (is_provider && work->instance->row.former_references)
    executor_find_settings(work->executor);
}

void executor_make_findable(Executor *executor, const Type *type, const Instance *instance) {
  const ResourceRow *row = &instance->row;
  if (type_has(type, HEARTH_TYPE_FINDABLE) && value_is(row->physical_id, VALUE_STRING))
    g_hash_table_insert(executor->findable, value_ref(row->physical_id),
                        value_ref(row->attributes));
}

void work_succeed(Work *work) {
  Executor *executor = work->executor;
  Step *step = work_step(work);
  executor->counts[step->action] += !step->is_replaced;
  if (step->action != ACTION_SAME && !work->decision.keeps_status)
    transition_complete(executor->journal, work->instance, NULL);
  if (step->action != ACTION_SAME)
    executor_announce(executor, work->instance, step);
  if (step->action == ACTION_DELETE)
    transition_forget(executor->journal, work->instance);
  else
    executor_make_findable(executor, work->goal.type, work->instance);
  work->done(work, RESULT_DONE);
}

void work_fail(Work *work) {
  Executor *executor = work->executor;
  g_autoptr(Value) reason = executor_first_error(executor, work->problems);
  transition_fail(executor->journal, work->instance, reason);
  executor_announce(executor, work->instance, work_step(work));
  work->done(work, RESULT_FAILED);
}
