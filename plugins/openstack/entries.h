/* Properties whose entries the API adds and removes one at a time, such as a user's groups.
 *
 * Others may add entries to the same object. So the state lists those that this resource holds, and
 * only these are ever removed or reported as drift. */
#pragma once

#include "plugins/openstack/translate.h"

/* Takes the object's entries towards job->wanted. If it changes any, it ends the round. */
void put_entries(Job *job, Value *object);
/* `properties`, less the entries that the object lacks. An import takes over the rest. */
Value *observe_entries(Job *job, Value *properties, Value *object);

/* The lifecycle of a resource that is only entries of another's object. Its first field names that
 * object, and its second has the entries. The id to import is the object's; a colon and any label
 * may follow, to tell several such resources apart. */
extern const Lifecycle entries_lifecycle;
