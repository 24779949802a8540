/* The update after which Heat retains every resource of one stack.
 *
 * Heat takes a deletion policy only through an update, which would evaluate the template anew and
 * go into the nested stacks. So this one's template has no nested stacks, and gives each resource
 * the very properties that Heat has stored. */
#pragma once

#include "core/takeover/heat_api.h"

G_BEGIN_DECLS

/* The body of the PATCH. `stack` is from hold_of(), and `resources` is its resource list. A
 * resource whose stored properties cannot be seen is made to show them if `may_mark`, and is
 * otherwise left out. */
Value *retaining_update(const HeatApi *api, const Value *stack, const Value *resources,
                        bool may_mark, GError **error);
/* Whether Heat's template for a stack is from such an update. */
bool is_retaining_template(const Value *document);
/* Whether that template retains each item of the resource list, and Heat has carried that out. */
bool retains_all(const Value *document, const Value *resources);

/* Sets a resource's status to CHECK_FAILED, or from that to CHECK_COMPLETE. */
bool heat_mark(const HeatApi *api, const Value *stack, const Value *name, bool is_unhealthy,
               GError **error);

G_END_DECLS
