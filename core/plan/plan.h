/* A list of steps, as a preview gives it and as a deployment is held to. */
#pragma once

#include "core/state/step.h"

G_BEGIN_DECLS

typedef struct {
  GArray *steps;
  GHashTable *by_path; /* built when first needed */
  size_t counts[ACTION_COUNT];
} Plan;

Plan *plan_new(void);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Takes what the step holds. */
void plan_add(Plan *plan, Step step);
static inline const Step *plan_step(const Plan *plan, size_t index) {
  return &g_array_index(plan->steps, Step, index);
}

bool plan_has(Plan *plan, const char *path, Action action);
bool plan_guards(Plan *plan, const char *path);
/* Whether the step at this path, or one above it, depends on an unknown value. */
bool plan_doubts(Plan *plan, const char *path);
bool plan_allows(Plan *plan, const char *path, Action action);

/* The steps as a list, and back; NULL if it is no such list. */
Value *plan_to_value(const Plan *plan);
Plan *plan_from_value(const Value *steps);
size_t counts_total(const size_t *counts);
/* A map of each action's name to its count. */
Value *counts_to_value(const size_t *counts);
/* Adds those of such a map, which is nullable. */
void counts_add_value(size_t *counts, const Value *map);

G_END_DECLS
