/* Keeping the rows of a stack, and of the resources that hold it, in step with its walk. Private to
 * core/walk. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

/* Brings the stack's row, and those of the stacks above it, in line with the template. */
void walk_touch(Walk *walk);

G_END_DECLS
