/* From the import until the release, a root's bindings say what Heat still holds. */
#pragma once

#include "core/state/state.h"
#include "core/takeover/heat_stack.h"

G_BEGIN_DECLS

/* HeatStack.stacks as a list. Each also tells whether it `scales`, and lists the names of its
 * `external` resources. NULL if Heat holds nothing. */
const Value *hold_of(const StackRow *root);
/* Whether the stack came from Heat, released or not. */
bool came_from_heat(const StackRow *root);
/* `tree` is what the walk has made of `heat`. */
void hold_begin(StackRow *root, const HeatStack *heat, const Stack *tree);
void hold_end(StackRow *root);

/* A map of the paths of the resources whose guests or URLs still lead to Heat, to what to do. */
Value *hold_list_pointers(const Stack *tree);

G_END_DECLS
