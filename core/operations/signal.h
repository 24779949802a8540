/* A signal to a stored resource, from a guest or from a user. */
#pragma once

#include "core/operations/request.h"

G_BEGIN_DECLS

/* Stores the signal (see signal_store()), or for a scaling policy, scales its group. `request`
 * supplies that run's observer, author and limits. If scaling is declined, as during a cooldown,
 * the observer is told why and `outcome->has_begun` is false. `body` is nullable. */
bool signal_deliver(Engine *engine, const Request *request, const ResourceRow *row,
                    const Value *body, Outcome *outcome, GError **error);

G_END_DECLS
