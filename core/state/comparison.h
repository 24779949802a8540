/* What differs between two versions of a stack, besides its resources. */
#pragma once

#include "core/state/step.h"

G_BEGIN_DECLS

/* An input's files, as their contents or as their digests. */
typedef struct {
  const Value *template_path;
  GHashTable *files;
} FileSet;

/* A list of {path, action}. Files go by their paths from the root template. `changed` (nullable)
 * gets a map of the new or changed ones' own paths to those. */
Value *compare_files(const FileSet *before, const FileSet *after, Value **changed);
/* A list of {name, action, certain, before, after}. With `consumers` (an array of Consumer), each
 * has those that read it too. */
Value *compare_maps(const Value *before, const Value *after, const GArray *consumers);

G_END_DECLS
