/* Marking a resource as unhealthy, from outside any deployment. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

/* CHECK_FAILED makes the next deployment replace the resource; `is_unhealthy` false undoes that.
 * On an interrupted create, the mark does what --retry-interrupted would, for that one instance.
 * Takes the stack's lock for the time of the write. */
bool instance_mark_unhealthy(Store *store, const Instance *instance, bool is_unhealthy,
                             const Value *reason, GError **error);

G_END_DECLS
