/* A reference count that lives apart from its object, so that weak holders can outlast it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

typedef struct WeakCell WeakCell;

/* The object starts with one strong reference, and holds the cell until its last one goes. */
WeakCell *weak_cell_new(void *object);
/* A new strong reference, or NULL if the object is gone. */
void *weak_cell_lock(WeakCell *cell);
/* Drops a strong reference. After the last, true: the caller destroys the object. */
bool weak_cell_unlock(WeakCell *cell);

/* Weak references. */
WeakCell *weak_cell_ref(WeakCell *cell);
void weak_cell_unref(WeakCell *cell);

G_END_DECLS
