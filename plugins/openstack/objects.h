/* The lifecycle of a resource that is one object in a collection. */
#pragma once

#include "plugins/openstack/recovery.h"
#include "plugins/openstack/updates.h"

extern const Lifecycle object_lifecycle;

/* The id of the instance that this one takes the place of, or "". */
const char *replaced_id(Job *job);
