/* Making Heat forget a tree of stacks, from the innermost out: each is updated so that it retains
 * everything, checked, and deleted. Every step follows from what Heat shows, so it can be run again
 * at any point. */
#pragma once

#include "core/execute/observer.h"
#include "core/takeover/heat_api.h"

G_BEGIN_DECLS

/* `stacks` is from hold_of(). This changes nothing: it fails if Heat has changed a stack since the
 * import, or would not take its update. */
bool release_rehearse(const HeatApi *api, const Value *stacks, GError **error);
bool release_carry_out(const HeatApi *api, const Value *stacks, const Observer *observer,
                       GError **error);

G_END_DECLS
