/* The shortest way from one list of lines to another. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
  char sign;        /* ' ', '-' or '+' */
  const char *text; /* borrowed */
} DiffLine;

/* An array of DiffLine, from two of strings. Where they are far apart, it need not be the shortest.
 */
GArray *line_diff(const GPtrArray *before, const GPtrArray *after);
/* Whether a line of such a diff is changed, or within `context` lines of one that is. */
gboolean line_diff_is_near_change(const GArray *diff, guint index, guint context);

G_END_DECLS
