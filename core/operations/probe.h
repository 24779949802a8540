/* Comparing real objects with their rows, without the stack's lock and without changing either. */
#pragma once

#include "core/engine.h"
#include "core/state/state.h"

G_BEGIN_DECLS

typedef struct {
  const Instance *instance;
  Value *failure; /* why it could not be read; if set, the rest is not */
  Value *version; /* the type's, or else a fingerprint of what it has read */
  bool is_missing;
  Value *changes; /* as in a Step, less what its lifecycle ignores; NULL if it is missing */
} Finding;

/* A Finding for each of `instances`, which lie below `root` and have types that can read. Once
 * `cancel` is set, those that have not been read are left out. */
GArray *probe_objects(Engine *engine, Stack *root, const GPtrArray *instances, const gint *cancel);

G_END_DECLS
