/* Choosing the instances to delete. Pure: each gives a table with MARK_DELETE on those, and
 * MARK_HOLDS_DELETE on the nested stacks around them. */
#pragma once

#include "core/plan/gate.h"
#include "core/plan/options.h"
#include "core/state/dependencies.h"

G_BEGIN_DECLS

typedef struct {
  const Gate *gate; /* with the marks of the walk that has built the tree */
  const RunOptions *options;
  bool is_destroy;
} Cleanup;

/* Whatever is selected and no walk has wanted: after a deployment the old, for destroy all. What
 * stands in the way is reported with its path. */
Marks *deletions_of_unwanted(const Stack *root, const Cleanup *cleanup, Diagnostics *problems);

/* Adds an instance that must go before its replacement comes, and those of its dependents that
 * `preview` has going anyway. In `marks`, those that are replaced become MARK_SUPERSEDED. */
void deletions_add_early(Marks *deletions, Instance *instance, const Gate *gate, Marks *marks,
                         Plan *preview);

/* Over a stack's instances, with no cycle: each must go before those that it needs. */
Graph *deletions_order(const Stack *stack, const Marks *deletions, const Marks *marks);

G_END_DECLS
