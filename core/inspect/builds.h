#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

/* A map of the sets of builds and the live workers. Of the sets it has the default and the newest
 * others, `most_sets` in all; 0 is no limit. */
Value *inspect_builds(Engine *engine, size_t most_sets, GError **error);

G_END_DECLS
