/* Caches the provider's plan for a create, from the preview to the apply. A plan is used once, and
 * only for the same type, properties, settings and folder. The provider must be prepared. */
#pragma once

#include "plugins/terraform/protocol.h"

void plan_cache_put(Session *session, Object config, const State *planned);
/* Gives false on a miss, which is no error. */
bool plan_cache_take(Session *session, Object config, State *planned);
