/* lifecycle.moved_from: finding the instance that stood at another path. Private to core/walk. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

/* The instance that the goal's moved_from gives it, or NULL. `problems` is nullable. */
Instance *find_move_source(const Node *node, const Goal *goal, Diagnostics *problems);
/* Refuses to delete an instance that a moved_from has named and has not taken. */
void moves_check_unused(const Run *run, const Marks *deletions, Diagnostics *problems);

G_END_DECLS
