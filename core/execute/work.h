/* One step on its way through an executor: intent, call, result.
 *
 * A walk fills in a Work, and hears through its callbacks what becomes of it. */
#pragma once

#include "core/execute/executor.h"
#include "core/plan/planner.h"

G_BEGIN_DECLS

struct Work {
  Executor *executor;
  Stack *stack;
  Goal goal;         /* for a delete, only its type is set */
  GArray *plans;     /* ProviderPlan; nullable */
  Decision decision; /* for a delete, only its step is set */
  Instance
      *instance; /* what the step acts on: from its beginning, or for a delete from the start */
  Diagnostics *problems;
  unsigned chain; /* see Task */
  /* For messages: */
  Place place, definition_place, properties_place;
  const Value *replaced_id; /* for HEARTH_FIELD_REPLACED_ID if no instance is replaced; nullable */
  const Value *child_name; /* of a nested stack that exists already, under the goal's physical id */
  Value *settings;         /* of a delete: its provider's, in place of the stored ones; nullable */

  /* The step has its instance, whose row is still as it was. Not called for a delete. */
  void (*begun)(Work *work, bool has_effects);
  /* It has ended, and the callback may free the work. */
  void (*done)(Work *work, Result result);
};

void work_clear(Work *work);

static inline Step *work_step(Work *work) { return &work->decision.diff.step; }

/* For the executors: */

/* Makes or revives the step's instance, retires the one that it replaces, and carries out a
 * move. */
void work_begin(Work *work, bool has_effects);
/* Only that last part. */
void work_move(Work *work);
/* The instance's row under the goal's definition. */
ResourceRow work_redefined_row(const Work *work);
/* The part of that row which is stored before the update, even if the update then fails. */
ResourceRow work_intended_row(const Work *work);
/* Gives the instance the row `next`, which it takes. */
void work_amend(const Work *work, ResourceRow *next);
/* Each ends the work. The instance is in progress, unless the step leaves its status alone. */
void work_succeed(Work *work);
void work_fail(Work *work);

/* Lets other resources find the instance by its physical id, if its type (nullable) allows. */
void executor_make_findable(Executor *executor, const Type *type, const Instance *instance);

G_END_DECLS
