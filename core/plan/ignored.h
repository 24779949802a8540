/* lifecycle.ignore_changes: keeping parts of the old properties in the new ones. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* `value`, with what `old` (nullable) has at `path`. A path is like a.b, a.0.b, a[0].b or a.*.b. */
Value *keep_old_at(const Value *value, const Value *old, const char *path);
/* The same for each of a list of paths; "*" keeps everything. All three are nullable. */
Value *keep_ignored(const Value *paths, const Value *map, const Value *old);

G_END_DECLS
