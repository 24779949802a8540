/* What the database says, as values: the results of the commands that only look.
 * None of these writes, or loads a plugin. Secrets keep their marks, for the caller to mask. */
#pragma once

#include "core/state/past.h"

G_BEGIN_DECLS

/* With `deleted`, the destroyed stacks that still have a history, too. */
Value *inspect_list(Engine *engine, bool deleted, GError **error);
Value *inspect_show(Engine *engine, const char *path, When at, GError **error);
/* With `all`, also the old instances that are waiting to be deleted. */
Value *inspect_resources(Engine *engine, const char *path, When at, bool all, GError **error);
/* One that failed to evaluate is null, with a warning among the engine's diagnostics. */
Value *inspect_outputs(Engine *engine, const char *path, When at, GError **error);
Value *inspect_metadata(Engine *engine, const char *path, GError **error);

/* history.c. The deployments of a stack, or with NULL of all. */
Value *inspect_history(Engine *engine, const char *stack, GError **error);
/* One of them, with its steps. */
Value *inspect_deployment(Engine *engine, const char *stack, When when, GError **error);
/* The one that gives a stack its status, with the number of the `newest` and whether the stack is
 * `deleted`. A rollback has the number of the deployment that it `undoes`. */
Value *inspect_summary(Engine *engine, const char *stack, GError **error);

/* Of the failed steps, those of owners that failed through another are left out. */
typedef enum { STEPS_ALL, STEPS_CRITICAL, STEPS_FAILED, STEP_FILTERS } StepFilter;
extern const char *const step_filter_names[STEP_FILTERS + 1];

typedef struct {
  StepFilter filter;
  size_t offset, limit;
  size_t most_failures;
} StepPage;

/* inspect_deployment() with a page of the steps, its `milliseconds`, the `totals` of each
 * filter, and the first `failures`. A step also has its `delay` from the start, and says if it is
 * on the `critical` path. */
Value *inspect_timeline(Engine *engine, const char *stack, When when, StepPage page,
                        GError **error);

/* diff.c. A map of `steps`, `parameters`, `outputs` and `files`. */
Value *inspect_diff(Engine *engine, const char *stack, When from, When to, GError **error);

G_END_DECLS
