/* --target, --exclude and --replace: which paths they name. */
#pragma once

#include "core/deploy/run.h"

G_BEGIN_DECLS

/* Whether one of the paths or globs (as in RunOptions) names `path` itself. */
bool patterns_name(const Value *patterns, const char *path);
/* Or names a resource that holds it. */
bool patterns_cover(const Value *patterns, const char *path);
/* By --target and --exclude alone. */
bool selection_includes(const RunOptions *options, const char *path);
/* Sets `is_selected` throughout a stored tree, for --target-dependents too. */
void selection_mark(const RunOptions *options, const Stack *stack);
/* Reports each pattern and import that names nothing in the run's tree, before or after it. */
bool selection_check(Run *run);

G_END_DECLS
