/* Regular expressions as Heat's users write them (Python's), with a bound on backtracking. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

/* With `whole`, it matches only the entire subject. A match that needs more than `steps` steps
 * fails with a GError. Without `whole`, the count starts again at each place that is tried. */
GRegex *pattern_compile(const char *pattern, bool whole, GRegexCompileFlags flags, uint64_t steps,
                        GError **error);

G_END_DECLS
