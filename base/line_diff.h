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

G_END_DECLS
