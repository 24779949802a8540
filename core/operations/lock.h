/* lock: pins the plugins and providers that a tree uses, in the hearth.lock beside its template. */
#pragma once

#include "core/operations/request.h"

G_BEGIN_DECLS

/* `policies` (nullable) is a list of plugins. With `upgrades`, a provider moves to its newest
 * version even if the pinned one is installed. Gives {file, platform, pins}, where each pin is
 * {kind, name, version, sha256, change, previous_version}. */
Value *lock_tree(Engine *engine, Input *input, const Value *policies, bool upgrades,
                 GError **error);

G_END_DECLS
