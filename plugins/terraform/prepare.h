/* What resources and data sources do alike, on the way to their own calls. */
#pragma once

#include "plugins/terraform/protocol.h"

/* The `check` of both. */
void check_properties(HearthCall *call);

/* Gives the properties, once the provider has found them valid. */
bool prepare_valid(Session *session, Object *config);
/* Leaves the session with a process that has the resource's settings. */
bool prepare_provider(Session *session);
/* Both. */
bool prepare_config(Session *session, Object *config);

/* In a plan: whether the provider can be configured yet. */
bool has_known_settings(Session *session);
bool is_premature(Session *session);
/* In a plan: no property needs a step unless that is decided later, and new settings are stored. */
void decide_on_nothing(Session *session);

/* Sets the attributes, and makes `id` the reference. Gives that, if it can be shown. */
const HearthValue *publish_attributes(Session *session, Object state);
