/* The life of a resource that is one object in a collection. */
#pragma once

#include "plugins/openstack/updates.h"

extern const Life object_life;

/* The description by which what this resource made is found again. */
const char *own_mark(Job *job);
bool is_marked(Job *job, Value *object); /* by any resource */
/* Has the resource destroyed even if its create fails before there is an object. */
void leave_trace(Job *job);
/* The id of the instance that this one takes the place of, or "". */
const char *replaced_id(Job *job);
