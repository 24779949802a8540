/* Replacements that delete before they create. Private to core/walk.
 *
 * Such a node is parked while the old instance and its early dependents (plan/early.h) are deleted,
 * and is then visited again. The deletes wait only for steps on those dependents. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

/* Both are for a node whose visit has been closed. */
void park_to_delete(Node *node, Instance *obstacle, bool takes_dependents);
void park_until_gone(Node *node, const Instance *leaving);

/* After a step has ended, which a parked node may have been waiting for. */
void parked_wake(Run *run);
/* Call when nothing else can run: releases the nodes that wait for steps that will never start. */
void parked_release(Run *run);

G_END_DECLS
