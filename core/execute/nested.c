/* Steps of resources that hold a stack: templates, groups and chains. */
#include "core/execute/execute.h"

#include "base/uuid.h"
#include "core/state/transitions.h"

/* As Heat names it: after its parent and its resource, and unique. */
static Value *name_of_child(const Stack *parent, const Value *resource, const Value *uuid) {
  const size_t last_group = 24;
  if (value_has_unknown(uuid) || value_has_unknown(parent->row.name))
    return value_unknown();
  return value_string_take(g_strdup_printf("%s-%s-%s", value_text(parent->row.name),
                                           value_text(resource), value_text(uuid) + last_group));
}

static void add_stack(Work *work) {
  Journal *journal = work->executor->journal;
  ResourceRow *wanted = &work->goal.row;
  if (!work->child_name)
    wanted->physical_id = work->executor->kind->generates ? uuid_new() : value_unknown();
  work_begin(work, false);
  StackRow row = {.id = journal_new_id(journal),
                  .root_id = journal->root->row.id,
                  .owner_id = work->instance->row.id,
                  .name = work->child_name
                              ? value_ref(work->child_name)
                              : name_of_child(work->stack, wanted->name, wanted->physical_id),
                  .uuid = value_ref(wanted->physical_id)};
  instance_adopt(work->instance, stack_new(&row));
}

void execute_enter(Work *work, bool is_selected) {
  Step *step = work_step(work);
  bool is_new = !work->decision.kept;
  if (is_new)
    add_stack(work);
  else
    work_begin(work, false);
  if (!is_selected)
    return;
  if (!is_new) {
    g_auto(ResourceRow) next = work_redefined_row(work);
    transition_amend(work->executor->journal, work->instance, &next);
  }
  if (step->action != ACTION_SAME)
    execute_mark_busy(work->executor, work->instance,
                      work->child_name ? VERB_ADOPT
                      : is_new         ? VERB_CREATE
                                       : VERB_UPDATE,
                      step);
}

void execute_postpone(Work *work) {
  if (work_step(work)->moved_from && !work->executor->kind->applies)
    work_move(work);
}

void execute_mark_busy(Executor *executor, Instance *instance, Verb verb, Step *step) {
  transition_begin(executor->journal, instance, verb);
  executor_announce(executor, instance, step);
}

void execute_leave(Executor *executor, Instance *instance, Step *step, Result result) {
  bool is_in_progress = instance->row.status.phase == PHASE_IN_PROGRESS;
  if (!is_in_progress && result != RESULT_FAILED)
    return;
  if (!is_in_progress)
    transition_begin(executor->journal, instance, VERB_UPDATE);
  if (result == RESULT_DONE) {
    transition_complete(executor->journal, instance, NULL);
  } else {
    g_autoptr(Value) reason =
        value_string(step->action == ACTION_DELETE ? "a resource in it was not deleted"
                     : result == RESULT_FAILED     ? "a resource in it failed"
                                                   : "stopped before it was complete");
    transition_fail(executor->journal, instance, reason);
  }
  executor_announce(executor, instance, step);
}
