/* The hooks at which a run is paused. It stores a record for each, and goes on once that is gone.
 *
 * A record is a map of the hook, the resource's path and the deployment's id. */
#pragma once

#include "db/messages.h"

G_BEGIN_DECLS

bool pause_store(Store *store, int64_t root_id, const Value *record, GError **error);
bool pause_is_stored(Store *store, int64_t root_id, const Value *record, bool *is_stored,
                     GError **error);
bool pause_remove(Store *store, int64_t root_id, const Value *record, GError **error);

/* ERROR_INVALID unless the resource at `path`, below the root, is paused at that hook. */
bool pause_clear(Store *store, const StackRow *root, const char *path, const char *hook,
                 GError **error);

G_END_DECLS
