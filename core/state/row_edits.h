/* Edits of one resource's row, from outside any run. Each has an entry in the history. */
#pragma once

#include "core/state/journal.h"

G_BEGIN_DECLS

/* In a writing transaction, and with no need of the lock. NULL goes back to the template's. */
bool instance_set_metadata(Store *store, const Instance *instance, const Value *metadata,
                           Authorship by, GError **error);

/* CHECK_FAILED makes the next deployment replace the resource; `is_unhealthy` false undoes that.
 * On an interrupted create, the mark does what --retry-interrupted would, for that one instance.
 * Takes the stack's lock for the time of the write. */
bool instance_mark_unhealthy(Store *store, const Instance *instance, bool is_unhealthy,
                             const Value *reason, Authorship by, GError **error);

G_END_DECLS
