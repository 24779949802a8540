/* What a watch stores without the stack's lock. Each needs a writing transaction. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

enum { MOST_APPENDED_EVENTS = 1000 }; /* after one deployment; the oldest then go */

/* Fills in the event's deployment and number: it follows the last deployment that has ended, since
 * one that is running numbers its own. If none has, nothing is stored. */
bool store_append_event(Store *store, int64_t root_id, EventRow *event, GError **error);
/* `until` is a time, or 0 for a resource that is not contended. */
bool store_mark_contended(Store *store, int64_t resource_id, int64_t until, GError **error);

G_END_DECLS
