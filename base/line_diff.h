/* A line-by-line diff. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
  char sign;        /* ' ', '-' or '+' */
  const char *text; /* borrowed */
} DiffLine;

/* Compares two arrays of strings into an array of DiffLine. Beyond 2,000 edits, it removes and adds
 * every line. */
GArray *line_diff(const GPtrArray *before, const GPtrArray *after);
/* Whether a line of such a diff is changed, or within `context` lines of one that is. */
gboolean line_diff_is_near_change(const GArray *diff, guint index, guint context);

G_END_DECLS
