/* Plugins' versions, and what a template may ask of one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* Numbers between dots, then optionally "-" and a pre-release, and "+" and a build. */
bool version_is_valid(const char *version);
/* `requirement` is comparisons between commas, such as ">=1.2, <2"; "" accepts everything.
 * `version` is valid, or NULL if there is none. Sets the error only for a malformed requirement. */
bool version_meets(const char *version, const char *requirement, GError **error);

G_END_DECLS
