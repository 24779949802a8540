/* Names of existing objects, where a template may give a name or an id. */
#pragma once

#include "plugins/openstack/api.h"

/* The id. A resource remembers what each name stood for, so that a newer image of the same name is
 * not taken for drift; `is_new` looks again. */
Value *resolve(Job *job, const Collection *collection, Value *name, bool is_new);
Value *remembered_id(Job *job, const Collection *collection, Value *name); /* or NULL */
void remember_id(Job *job, const Collection *collection, Value *name, Value *id);

/* Fails unless exactly one object has this name or id. */
void check_exists(Job *job, const Collection *collection, Value *name);
/* The same for a resource's plan, whose step then takes the id that was found. If the name's
 * meaning `may_change` before that step, it is left to the step. */
void preview_name(Job *job, const Collection *collection, Value *name, bool may_change);
