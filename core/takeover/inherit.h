/* What only Heat knows of a resource: its id, its generated values and its guest's results. */
#pragma once

#include "core/plan/goal.h"
#include "core/takeover/heat_stack.h"

G_BEGIN_DECLS

/* Gives the goal's row the physical id, reference, attributes and guest that the resource has in
 * Heat. A type that can read its object gets only its secret attributes. Heat is asked once,
 * however often this is called. `reads_secret` tells whether a config that it names holds one. */
bool heat_inherit(HeatStack *heat, HeatResource *resource, Goal *goal, bool reads_secret,
                  GError **error);
/* The names that a ResourceGroup has taken out of use. */
const Value *heat_removed_members(const HeatResource *group);

G_END_DECLS
