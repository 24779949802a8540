/* Nested stacks that run in other engines. Private to core/deploy.
 *
 * handoff.c is the parent's side, and branch.c the child's. The rows go through the database; the
 * report has only what the parent would otherwise have found in memory. */
#pragma once

#include "core/deploy/dispatcher.h"
#include "core/deploy/walk.h"

G_BEGIN_DECLS

/* For each step of a preview: notes where it should run. */
void handoff_consider(const Step *step, const Goal *goal);
/* Before applying. Does nothing if the run needs the whole tree at hand. */
void handoffs_start(Run *run);
/* Tells whether the walk, just opened, goes on elsewhere; it is then closed when it returns. */
bool handoff_takes(Walk *walk);

Value *branch_order(const Walk *walk);
/* Brings the report's news to a walk whose stack has been read again. */
void branch_absorb(Walk *walk, const Value *report);

/* strays.c. After a later attempt has taken over: deletes what this one made too late to be found.
 */
void strays_delete(Run *run);

G_END_DECLS
