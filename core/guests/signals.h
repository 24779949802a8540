/* Taking in what a guest or a user sends to a handle or a deployment. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

enum { LONGEST_SIGNAL_BYTES = 1 << 20 };

/* Returns once it is durable. `body` is nullable, and text if it was not JSON. ERROR_INVALID if it
 * is malformed, ERROR_REFUSED if it comes too late to change anything, and ERROR_NOT_FOUND if the
 * resource takes no signals. */
bool signal_store(Store *store, int64_t resource_id, const Value *body, GError **error);

G_END_DECLS
