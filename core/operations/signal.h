/* A signal to a stored resource, from a guest or from a user. */
#pragma once

#include "core/operations/request.h"

G_BEGIN_DECLS

/* Stores it, with the errors of signal_store(); or for a scaling policy, scales its group.
 * `request` gives the observer, author and limits of that run. If it is declined, as during a
 * cooldown, the observer hears why and the outcome has not begun. `body` is nullable. */
bool signal_deliver(Engine *engine, const Request *request, const ResourceRow *row,
                    const Value *body, Outcome *outcome, GError **error);

G_END_DECLS
