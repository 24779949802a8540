/* The parent proxy: how a nested stack's functions see the resource that owns it, and those above.
 *
 * It addresses one instance, holds that instance's stack weakly, and reads nothing until asked. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

typedef struct HearthParent Parent;

/* For a stack whose parent is in memory. `outer` is the proxy of the owner's own stack, or NULL in
 * a root. `store` is nullable, and outlives the proxy. */
Parent *parent_new(const Instance *owner, Parent *outer, Store *store);
/* For a stack that was loaded without its parent. */
Parent *parent_new_stored(int64_t owner_id, Store *store);
/* For a template that is tried alone. `description` is from stand_in_parent_read(). */
Parent *parent_new_stand_in(const Value *description);
void parent_unref(Parent *parent);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parent, parent_unref)

/* The first that applies: from the living parent stack, with no query; from the instance's row,
 * read afresh; from its definition, if it is not stored yet. ERROR_NOT_FOUND if it is gone. */
Value *parent_metadata(Parent *parent, GError **error);
/* Borrowed. Loaded on first use and then kept, so its metadata may be stale. */
const ResourceRow *parent_definition(Parent *parent, GError **error);

/* These two read one short row for each stored proxy that they pass, and keep what it says. */

/* Borrowed. NULL without an error if the instance is in a root stack. */
Parent *parent_outer(Parent *parent, GError **error);
/* Borrowed; as in "web/0". */
const Value *parent_path(Parent *parent, GError **error);

G_END_DECLS
