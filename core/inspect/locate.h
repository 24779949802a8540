/* Following a path such as "demo/web/disk" through the store, one row at a time. */
#pragma once

#include "core/state/load.h"

G_BEGIN_DECLS

typedef struct {
  Stack *root;
  Instance *instance; /* NULL for the root itself */
  Stack *stack;       /* the root, or the instance's nested stack; NULL if it has none */
  const char *path;   /* below the root; borrowed */
  bool has_writer;
} Location;

/* The engine's store must be open. */
bool location_find(Location *location, Engine *engine, const char *path, GError **error);
/* Each fails unless the path leads to such a thing. A nested stack is both. */
bool location_need_resource(const Location *location, GError **error);
bool location_need_stack(const Location *location, GError **error);
void location_clear(Location *location);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Location, location_clear)

G_END_DECLS
