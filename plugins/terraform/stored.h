/* A resource's State in hearth's database. */
#pragma once

#include "plugins/terraform/protocol.h"

/* Upgrades it, if it was written under another schema; so the provider must be prepared. */
bool state_load(Session *session, State *state);
void state_store(Session *session, const State *state);
/* Stores it and sets the attributes. Gives its id, if that can serve as the physical id. */
const HearthValue *state_adopt(Session *session, State *result);
