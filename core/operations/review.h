/* What a deployment changes besides resources. Private to core/operations. */
#pragma once

#include "core/operations/context.h"

/* Compares the input's files with the stored ones, by their paths from the root template. Fills
 * the operation's `changed_files`, and gives a list of {path, action}. NULL on error. */
Value *review_files(Operation *operation, GError **error);

/* After a preview: a map of `files`, `parameters` and `outputs`. The last two are lists of
 * {name, action, certain, before, after}, and an output has its `consumers` too. */
Value *review_preview(const Operation *operation, const Value *files, bool removes_stack);
