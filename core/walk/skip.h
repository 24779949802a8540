/* Skipping the nested stacks in which nothing can have changed. Private to core/walk.
 *
 * A deployment leaves a footprint in each stack that follows from its parameters and files alone.
 * The next one skips such a stack, unread, if those are the same. Only creates and updates are
 * decided on that partial view: anything else first reads the whole tree, and ends the skipping. */
#pragma once

#include "core/walk/visit.h"

G_BEGIN_DECLS

/* For a node that holds a stack. If it returns true, the visit has ended. */
bool visit_skip_if_unchanged(Visit *visit);
/* Reads the resources of the stack that the visit keeps, if they were deferred. */
bool visit_catch_up(Visit *visit);
/* Reads every stack, and marks the skipped ones as their walks would have. */
bool run_stop_skipping(Run *run, Diagnostics *problems);
/* At the end of a nested walk that is complete. */
void walk_settle_footprint(Walk *walk);

G_END_DECLS
