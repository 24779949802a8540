/* The lifecycle of a resource that is one object in a collection. */
#pragma once

#include "plugins/openstack/updates.h"

extern const Lifecycle object_lifecycle;

/* The description by which what this resource made is found again. */
const char *own_mark(Job *job);
bool is_marked(Job *job, Value *object); /* by any resource */
/* Sets a physical id, so that destroy is called even if the create fails before there is an object.
 */
void set_placeholder_id(Job *job);
/* The id of the instance that this one takes the place of, or "". */
const char *replaced_id(Job *job);
