/* What a watch stores without the stack's lock. Each needs a writing transaction. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

enum { MOST_APPENDED_EVENTS = 1000 }; /* after one deployment; the oldest then go */

/* Appends the event to the last finished deployment, since a running one numbers its own events.
 * Sets the event's deployment and number. Stores nothing if no deployment has finished. */
bool store_append_event(Store *store, int64_t root_id, EventRow *event, GError **error);
/* `until` is a time, or 0 for a resource that is not contended. */
bool store_mark_contended(Store *store, int64_t resource_id, int64_t until, GError **error);

G_END_DECLS
