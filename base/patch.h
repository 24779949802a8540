/* The difference between two versions of a file, in a form that is compact where few lines differ.
 *
 * A patch is stored, so its format cannot change. It is a series of edits, each a line of three
 * numbers (the bytes to keep, to drop and to add) and then the added bytes. The rest is kept. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

GBytes *patch_make(GBytes *from, GBytes *to);
/* NULL if the patch is malformed, or does not fit. */
GBytes *patch_apply(GBytes *from, GBytes *patch);

G_END_DECLS
