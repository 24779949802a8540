/* Objects that a delete may have taken along. Each is marked in its row before that delete begins,
 * so that it is read again even after a crash: at its node's turn, or else at the end of a run.
 * Private to core/walk. */
#pragma once

#include "core/walk/run.h"

G_BEGIN_DECLS

/* Marks those of `part` that stay. */
void mark_dependents_unverified(Run *run, const DeleteOrder *part, const Marks *deletions);
/* Marks what the run has made, where that may be the object of an instance that is to go. */
void mark_successors_unverified(Run *run, const Marks *deletions);
/* Reads all that are still marked. The run fails if one that it wants is gone. */
void verify_remaining(Run *run);

G_END_DECLS
