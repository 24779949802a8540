/* A resource's State in hearth's database. */
#pragma once

#include "plugins/terraform/protocol.h"

/* Upgrades it, if it was written under another schema; so the provider must be prepared. */
bool state_load(Session *session, State *state);
void state_store(Session *session, const State *state);
/* Stores it, and sets the attributes. Gives whether its id could become the physical id. */
bool state_adopt(Session *session, const State *state);
/* After a failed update: adopts what a read finds. `reverted` (nullable) is the state to try first.
 * If the object cannot be read now, both are stored, and the next load decides between them. */
void state_adopt_failed(Session *session, State *reported, const State *reverted);
