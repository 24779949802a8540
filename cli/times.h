/* Times as users type them. */
#pragma once

#include "core/state/past.h"

/* As in 90s, 5m or 1h30m. */
bool duration_parse(const char *text, double *seconds);
/* A deployment's number, a time in ISO 8601, or a duration that ends now. `what` names it. */
bool when_parse(const char *text, const char *what, When *when, GError **error);
