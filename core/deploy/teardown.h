/* Deleting instances: first some are marked as doomed, then all of those go, in the reverse of
 * the order in which they were made. Private to core/deploy. */
#pragma once

#include "core/deploy/run.h"
#include "core/state/dependencies.h"

G_BEGIN_DECLS

/* Whatever is selected and no walk has wanted: after a deployment the old, for destroy all. */
void doom_unwanted(Run *run);
/* An instance that must go before its replacement comes, and those of its dependents that the
 * preview has going anyway. */
void doom_for_replacement(Run *run, Instance *instance);

/* Tells whether every doomed instance is gone. */
bool teardown_run(Run *run);

G_END_DECLS
