/* The one walk behind validate, render, preview and deploy. Private to core/walk.
 *
 * Opening a stack binds its parameters and builds its graph. Each node is then visited once all
 * that it needs has finished (visit.h), and a nested stack opens a walk of its own. The last node
 * closes the walk, which evaluates the outputs and finishes the node that owns it. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

/* Takes what `layout` holds. `owner` is NULL at the root. */
void walk_open(Run *run, Node *owner, Stack *stack, Layout *layout);
/* Frees a walk that has its result and outputs, and finishes its owner. */
void walk_leave(Walk *walk);
/* Runs the walks that are open to their end, and tells whether all succeeded. */
bool walk_finish(Run *run);

G_END_DECLS
