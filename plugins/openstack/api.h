/* Requests to a REST collection. */
#pragma once

#include "plugins/openstack/request.h"

/* Gives the body of the answer, if there is one. */
Value *api_send(Job *job, const Collection *collection, Request request);
Value *api_get(Job *job, const Collection *collection, const char *id); /* NULL if it is gone */
/* Every page. `key` may be NULL; otherwise only objects with that text there are given. */
Value *api_list(Job *job, const Collection *collection, const char *key, const char *text);
void api_update(Job *job, const Collection *collection, const char *id, Value *changes);
void api_delete(Job *job, const Collection *collection, const char *id);

/* For a collection that is LISTED_WHOLE, in requests that are shared with other jobs: */

/* The object, if it is on a page that others need too; else NULL, which says nothing of it. */
Value *api_get_listed(Job *job, const Collection *collection, const char *id,
                      const char *microversion);
/* Like api_get(), for an object that this step has not changed and only describes. */
Value *api_get_related(Job *job, const Collection *collection, const char *id);
/* Like api_list(). With MAY_BE_ANY_404, the cloud need not have the collection. */
Value *api_find(Job *job, const Collection *collection, const char *key, const char *text,
                unsigned tolerates);

const char *mark_key(const Collection *collection);
const char *id_key(const Collection *collection);
const char *id_of(Job *job, Value *object); /* for the usual key */
const char *status_of(Job *job, const Collection *collection, Value *object);
/* Whether the cloud is still at work on the object. */
bool is_busy(Job *job, const Collection *collection, Value *object);
bool is_broken(Job *job, const Collection *collection, Value *object);
/* Has the job wait if the object is busy. */
void await_idle(Job *job, const Collection *collection, Value *object);
