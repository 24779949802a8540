/* --target, --exclude and --replace: which paths they name. */
#pragma once

#include "base/diagnostic.h"
#include "core/plan/marks.h"
#include "core/plan/options.h"

G_BEGIN_DECLS

/* Globs first, and then paths in order, so that a path is found by bisection. */
Value *patterns_sort(const Value *patterns);
/* Whether a sorted list has this very text. */
bool patterns_list(const Value *patterns, const char *path);
/* Whether one of the paths or globs (as in RunOptions) names `path` itself. */
bool patterns_name(const Value *patterns, const char *path);
/* Or names a resource that holds it. */
bool patterns_cover(const Value *patterns, const char *path);

static inline bool selection_is_partial(const RunOptions *options) {
  return value_count(options->targets) || value_count(options->excludes);
}
/* The one rule of selection. `follows` says that the resource depends on one that is selected. */
bool selection_includes(const RunOptions *options, const char *path, bool follows);
/* The same throughout a stored tree, by its stored dependencies: gives MARK_SELECTED. */
Marks *selection_of_tree(const RunOptions *options, const Stack *root);

/* Reports each pattern, and each key of `imports` (nullable), that names nothing in the tree. */
void selection_check(const RunOptions *options, const Value *imports, const Stack *root,
                     Diagnostics *problems);

G_END_DECLS
