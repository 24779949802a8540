/* Calls a type's `plan`, before the planner decides. */
#pragma once

#include "core/execute/work.h"

G_BEGIN_DECLS

typedef struct {
  GPtrArray *instances; /* taken; NULL among them asks for a create. Nullable */
  bool trusts_state;    /* ask for no whole plan where the properties are as stored */
  bool has_pending_dependencies;
  const Value *pending_types; /* nullable */
  void (*then)(Work *work);
} Questions;

/* Fills `work->plans`, and calls `then`, now or later. If the run stops first, ends the work. Only
 * the problems of an instance that is not retired are reported. */
void execute_ask(Work *work, const Questions *questions);

G_END_DECLS
