/* Stepping in from outside a deployment. The engine's store is open for writing. */
#pragma once

#include "core/deploy/operation.h"
#include "core/state/state.h"

G_BEGIN_DECLS

/* Waits until nobody holds the root stack's lock; ERROR_BUSY if that takes too long. */
bool intervene_await_idle(Engine *engine, const char *stack, double seconds, GError **error);
/* Once a cancelled update has stopped, deploys the last input that succeeded. Does nothing if the
 * update got to its end after all, or has rolled itself back. */
bool intervene_roll_back(Engine *engine, const char *stack, const Observer *observer,
                         const gint *cancel, GError **error);
/* CHECK_FAILED makes the next deployment replace the resource; `is_unhealthy` false undoes that. */
bool intervene_mark(Engine *engine, const Instance *instance, bool is_unhealthy,
                    const Value *reason, GError **error);

G_END_DECLS
