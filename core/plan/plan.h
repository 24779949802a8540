/* A list of steps: the result of a preview, and the limit of a deployment. */
#pragma once

#include "core/state/step.h"

G_BEGIN_DECLS

typedef struct {
  GArray *steps;
  GHashTable *by_path; /* built when first needed */
  size_t counts[ACTION_COUNT];
  bool destroys; /* some step does, or may */
} Plan;

Plan *plan_new(void);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Takes what the step holds. */
void plan_add(Plan *plan, Step step);
static inline const Step *plan_step(const Plan *plan, size_t index) {
  return &g_array_index(plan->steps, Step, index);
}

void plan_make_certain(Plan *plan, size_t index);

bool plan_has(Plan *plan, const char *path, Action action);
/* Whether the step at this path, or one above it, depends on an unknown value. */
bool plan_doubts(Plan *plan, const char *path);
/* A destructive step must have been shown as destructive, or lie inside something shown as at
 * risk. */
bool plan_allows(Plan *plan, const Step *step);
/* The properties of the step at this path, with unknowns where it had them; nullable. */
const Value *plan_properties(Plan *plan, const char *path);

/* The steps as a list, for people and scripts. */
Value *plan_to_value(const Plan *plan);
/* The same with each step's properties, so that a deployment can be checked against them. */
Value *plan_pack(const Plan *plan);
/* From either; NULL if it is no such list. */
Plan *plan_from_value(const Value *steps);
size_t counts_total(const size_t *counts);
/* A map of each action's name to its count. */
Value *counts_to_value(const size_t *counts);
/* Adds those of such a map, which is nullable. */
void counts_add_value(size_t *counts, const Value *map);

G_END_DECLS
