/* Which changes in a provider's plan cannot be made in place. */
#pragma once

#include "plugins/terraform/protocol.h"

/* The members of the type's shape that force a replacement. NULL once it has failed. */
GPtrArray *find_replacing_members(Session *session, const State *prior, const Plan *plan);
