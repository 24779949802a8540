/* Which dependents go before a delete-first replacement. Pure.
 *
 * A preview notes the fate of each stored instance. A dependent goes early if it has effects, and
 * either is sure to go anyway, or would be replaced by an unknown value that comes from something
 * which itself goes early. */
#pragma once

#include "base/diagnostic.h"
#include "core/plan/cause_graph.h"
#include "core/plan/delete_order.h"
#include "core/plan/marks.h"

G_BEGIN_DECLS

typedef struct {
  bool has_step; /* as the current instance of a resource */
  bool is_moved;
  bool is_replaced;
  bool keeps_object; /* it is retained, or a new instance takes the object over */
  bool goes;         /* in the worst case */
  bool is_doubtful;  /* it may yet be kept */
  Cause as_cause;    /* if it is replaced */
  /* Of an uncertain replacement: */
  size_t step;             /* its index in the plan */
  Cause causes;            /* the replacements that its unknowns come from */
  Diagnostics *objections; /* the gate's errors, if the replacement happens; nullable */
} Fate;

typedef struct {
  GHashTable *fates; /* by the instance's id */
  CauseGraph *causes;
  GArray *obstacles;  /* the ids of what is sure to be deleted first */
  bool has_obstacles; /* uncertain ones too */
  DeleteOrder *order; /* of the stored tree before the run; NULL until it is needed */
} EarlyPlan;

EarlyPlan *early_plan_new(void);
void early_plan_free(EarlyPlan *early);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EarlyPlan, early_plan_free)

/* An instance with no recorded fate is unchanged. */
const Fate *early_fate(const EarlyPlan *early, const Instance *instance);
Fate *early_note(EarlyPlan *early, const Instance *instance);

/* Selects the instances that must be deleted before `obstacle`. `part` is its delete_order_part();
 * if NULL, no dependent is selected. `marks` (nullable) says what the run has kept or replaced so
 * far. */
GPtrArray *early_select(const EarlyPlan *early, const DeleteOrder *part, Instance *obstacle,
                        const Marks *marks);

G_END_DECLS
