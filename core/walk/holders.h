/* Of several instances that hold one object, only the last to go deletes it. Private to core/walk.
 */
#pragma once

#include "core/execute/executor.h"
#include "core/plan/marks.h"

G_BEGIN_DECLS

typedef struct Holders Holders;

Holders *holders_count(Executor *executor, const Marks *deletions);
void holders_free(Holders *holders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Holders, holders_free)

/* For a row that is going. Tells whether its object is still held, in any stack. */
bool holders_release(Holders *holders, const Type *type, const ResourceRow *row,
                     Diagnostics *problems);

G_END_DECLS
