/* The resources that a stack is meant to have, and for which nothing is stored yet. */
#pragma once

#include "core/inspect/view.h"

G_BEGIN_DECLS

/* A map of names to types. The stack's resources must have been read. */
Value *stack_view_unreached(const StackView *view, Stack *stack, GError **error);

G_END_DECLS
