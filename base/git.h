#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* The git commit that is checked out around the file `root`: a map of `commit`, and of `dirty`,
 * which tells whether any of `files` (a table keyed by absolute paths) differs from it or is
 * untracked. NULL outside a repository, before its first commit, or if git cannot tell. */
Value *git_describe(const char *root, GHashTable *files);

G_END_DECLS
