/* The chain of steps that decided how long a deployment took. Private to core/inspect. */
#pragma once

#include "core/state/past.h"
#include "core/state/step.h"

typedef struct {
  bool holds_steps;      /* it is a nested stack's, and spans the steps in that stack */
  bool holds_unfinished; /* one of those has failed, or is in progress */
  bool is_critical;
} StepRole;

/* Gives each step's role. The path runs back from the step that ended last, each time to the one
 * that ended last among those that it had to wait for. `root` is as the deployment left it, and the
 * store is looking at that point; without it, only deletes are followed. */
StepRole *critical_path_find(const GArray *steps, Stack *root, GError **error);
