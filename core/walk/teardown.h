/* The walk that deletes: in the reverse of the order in which things were made. Private to
 * core/walk. */
#pragma once

#include "core/walk/run.h"

G_BEGIN_DECLS

/* Tells whether every instance that `deletions` marks is gone. */
bool teardown_run(Run *run, const Marks *deletions, bool is_destroy);

G_END_DECLS
