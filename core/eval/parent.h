/* The parent proxy: how a nested stack's functions see the resource that owns it.
 *
 * It addresses one instance, holds that instance's stack weakly, and reads nothing until asked. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

typedef struct HearthParent Parent;

/* For a stack whose parent is in memory. `store` is nullable, and outlives the proxy. */
Parent *parent_new(const Instance *owner, Store *store);
/* For a stack that was loaded without its parent. */
Parent *parent_new_stored(int64_t owner_id, Store *store);
void parent_free(Parent *parent);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parent, parent_free)

/* The first that applies: from the living parent stack, with no query; from the instance's row,
 * read afresh; from its definition, if it is not stored yet. ERROR_NOT_FOUND if it is gone. */
Value *parent_metadata(Parent *parent, GError **error);
/* Borrowed. Loaded on first use and then kept, so its metadata may be stale. */
const ResourceRow *parent_definition(Parent *parent, GError **error);

G_END_DECLS
