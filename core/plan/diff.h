/* What it would take to turn one instance into a goal. Pure. */
#pragma once

#include "core/plan/goal.h"
#include "core/state/step.h"

G_BEGIN_DECLS

/* What a type's `plan` has said. */
typedef struct {
  const Instance *instance; /* that it was asked about; NULL for a create */
  Value *decisions;         /* a map of names to HEARTH_CHANGE_*; nullable */
  Value *attributes;        /* as the step will leave them; nullable */
  bool is_guess;            /* it depends on an unknown value */
  ResourceRow *upgraded;    /* to be stored if there is no step; only if it set the state */
} ProviderPlan;

/* In an array of them, which is nullable. NULL if the type was not asked. */
const ProviderPlan *provider_plan_for(const GArray *plans, const Instance *instance);

typedef struct {
  Step step; /* the action, its certainty and reasons, and what has changed */
  bool calls_update;
  bool surely_wipes;      /* a destructive change depends on no unknown value */
  const Value *forbidden; /* a changed property that may never change */
} Diff;

static inline void diff_clear(Diff *diff) { step_clear(&diff->step); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diff, diff_clear)

/* Raises the step to the more severe action. It is certain if any of its causes is. */
void diff_raise(Diff *diff, Action action, bool is_certain);

/* Each adds one kind of difference. */
void diff_status(Diff *diff, const Goal *goal, Status status);
void diff_properties(Diff *diff, const Goal *goal, const ResourceRow *old,
                     const ProviderPlan *plan); /* nullable */
void diff_settings(Diff *diff, const Goal *goal, const ResourceRow *old);

G_END_DECLS
