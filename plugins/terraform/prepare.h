/* The steps that resources and data sources share. */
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
bool has_pending_dependencies(Session *session);
/* In a plan: marks every property unchanged, for later decisions to override. Changed provider
 * settings are stored without an update. */
void decide_unchanged_by_default(Session *session);

/* Sets the attributes, and makes `id` the reference. Returns the id, unless it is absent or
 * secret. */
const HearthValue *publish_attributes(Session *session, Object state);
