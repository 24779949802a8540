/* Holding an operation to the hearth.lock of its input. The engine's host must be chosen first. */
#pragma once

#include "core/operations/request.h"
#include "core/state/state.h"
#include "templates/catalog.h"

G_BEGIN_DECLS

/* Where the lock file of a root template is, or would be. */
char *lock_path_of(const Input *input);

/* Before any plugin is loaded. The lock file is that of the request's input, which it becomes part
 * of, or else that of the stored input with this id, unless that is 0. */
bool pinning_hold(Engine *engine, const Request *request, int64_t input_id, GError **error);
/* Looks up every type that the files name or the rows have, so that a mismatch is refused now, even
 * where a preview cannot reach. `input` and `catalog` are NULL for a command without input. */
bool pinning_check(Engine *engine, const Input *input, const Catalog *catalog, const Stack *root,
                   GError **error);

G_END_DECLS
