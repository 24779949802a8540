/* Whether the tree that hearth makes of Heat's input is the one that Heat has. */
#pragma once

#include "core/state/state.h"
#include "core/takeover/heat_stack.h"

G_BEGIN_DECLS

/* `tree` is from a preview. Differences go to the engine's diagnostics. */
bool heat_check_agreement(const HeatStack *heat, const Stack *tree, GError **error);

G_END_DECLS
