/* A provider's errors and warnings, and the paths that they and its plans point along. */
#pragma once

#include "plugins/terraform/object.h"

bool diagnostic_is_error(Proto diagnostic);
/* "path: summary: detail", less what it does not have. */
char *diagnostic_text(Proto diagnostic);
Proto diagnostic_path(Proto diagnostic);

/* Takes the first step off a path: a string for a name or key, an integer for an index. */
bool path_next(Proto *path, Object *step);
