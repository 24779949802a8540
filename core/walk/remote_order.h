/* The order that a remote stack runs on, and the report that it gives. Both are stored, so their
 * keys stay. Private to core/walk. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

/* `busy_stacks` is a set of paths. */
Value *remote_order(const Walk *walk, GHashTable *busy_stacks);
/* Of the stack that `owner`, a stub's node, holds. */
Value *remote_report(const Node *owner);
/* Applies the report to a walk whose stack has been reloaded. */
void remote_absorb(Walk *walk, const Value *report);
/* From an order or a report. */
void remote_add_findable(Run *run, const Value *message);

/* The same three for a stack that a destroy empties. */
Value *remote_order_to_empty(const Run *run, const Instance *owner);
Value *remote_report_emptied(const Run *run, bool is_complete);
Result remote_absorb_outcome(Executor *executor, const Value *report, Place place,
                             Diagnostics *problems);

G_END_DECLS
