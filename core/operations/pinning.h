/* Enforces the hearth.lock of an operation's input. The engine's host must be chosen first. */
#pragma once

#include "core/operations/request.h"
#include "core/state/state.h"
#include "templates/catalog.h"

G_BEGIN_DECLS

/* Where the lock file of a root template is, or would be. */
char *lock_path_of(const Input *input);

/* Call before any plugin is loaded. Uses the lock file beside the request's template, and adds it
 * to the input; or else that of the stored input with this id, unless the id is 0. */
bool pinning_hold(Engine *engine, const Request *request, int64_t input_id, GError **error);
/* Looks up every type that the files name or the rows have, so that a mismatch is refused now, even
 * where a preview cannot reach. `input` and `catalog` are NULL for a command without input. */
bool pinning_check(Engine *engine, const Input *input, const Catalog *catalog, const Stack *root,
                   GError **error);

G_END_DECLS
