/* Finds the object of a create whose answer was lost, or that a kill cut short. */
#pragma once

#include "plugins/openstack/kind.h"

/* The description by which what this resource made is found again. */
const char *own_mark(Job *job);
bool is_marked(Job *job, Value *object); /* by any resource */
/* Sets a physical id, so that destroy is called even if the create fails before there is an object.
 */
void set_placeholder_id(Job *job);
/* The physical id; NULL if there is none, or only the placeholder. */
const char *object_id(Job *job);

/* Before a create: marks its body, or else records the objects that already match it. */
Value *make_findable(Job *job, Value *body);
/* What this resource's create has made, or NULL. */
Value *find_created(Job *job);
/* Likewise, but while there is nothing it has the job wait, send the create again, or fail. */
Value *await_lost_create(Job *job);
/* A create that was sent again may have been carried out twice. */
void delete_duplicates(Job *job);
