/* Choosing the instances to delete. Pure: it gives a table with MARK_DELETE on those, and
 * MARK_HOLDS_DELETE on the nested stacks around them. */
#pragma once

#include "core/plan/delete_order.h"
#include "core/plan/gate.h"
#include "core/plan/options.h"

G_BEGIN_DECLS

typedef struct {
  const Gate *gate; /* with the marks of the walk that has built the tree */
  const RunOptions *options;
  bool is_destroy;
  bool is_scaling; /* members go although other resources depend on their group */
} Cleanup;

/* Marks every selected instance that no walk wants: the old ones after a deployment, and all in a
 * destroy. Reports each resource that blocks a delete. */
Marks *deletions_of_unwanted(const Stack *root, const Cleanup *cleanup, Diagnostics *problems);

/* Of the whole tree. `marks` are those of the walk that has built it. */
DeleteOrder *deletions_order(const Stack *root, const Marks *deletions, const Marks *marks);

G_END_DECLS
