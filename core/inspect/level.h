/* One stack's own resources, a part at a time, for a viewer that cannot take 100,000 at once. */
#pragma once

#include "core/state/past.h"

G_BEGIN_DECLS

typedef struct {
  size_t offset, limit;
  const char *focus; /* nullable; the name of a resource that the part must hold */
  /* In place of a page by name: the current resources that are nearest by dependencies to the
   * focus, or else to those that have failed. */
  bool is_neighbourhood;
} LevelPart;

/* A map of `total`, `offset` and `resources`, which are in the order of their names. Each has
 * `depends_on`, a list of positions among them. */
Value *inspect_level(Engine *engine, const char *path, When at, LevelPart part, GError **error);
/* A map of `total` and `resources`: the failed ones below a path that hold no other failed one. It
 * lists the earliest `limit`, since the first failure is the likeliest cause. */
Value *inspect_failures(Engine *engine, const char *path, When at, size_t limit, GError **error);

G_END_DECLS
