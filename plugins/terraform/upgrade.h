/* Carrying a stored state over to another release of its provider, which must be prepared. */
#pragma once

#include "plugins/terraform/protocol.h"

/* From a schema of that version. */
bool upgrade_object(Session *session, int64_t version, State *state);
/* `version` is NULL if none was stored. */
bool upgrade_identity(Session *session, const int64_t *version, State *state);

/* Providers leave it to the next read to fill in new attributes, and would plan to change those,
 * or even replace the object. So if the state was upgraded, this reads the object and takes what is
 * new. Drift is left for a refresh to find. */
bool upgrade_complete(Session *session, State *state);
/* The same, from a read that has been made. */
Object upgrade_fill_in(Session *session, const State *upgraded, Object read);
