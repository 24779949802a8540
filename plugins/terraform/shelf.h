/* Plans for creates, kept from the preview for the step that follows it. A plan serves once, and
 * only for the same type, properties, settings and folder. The provider must be prepared. */
#pragma once

#include "plugins/terraform/protocol.h"

void shelf_put(Session *session, Object config, const State *planned);
/* Gives false if there is none, without failing. It sets the bytes of the state, not its object. */
bool shelf_take(Session *session, Object config, State *planned);
