/* Requests to a REST collection. */
#pragma once

#include "plugins/openstack/session.h"

enum {
  MAY_BE_GONE = 1, /* the service's own 404 gives NULL, and is no failure */
  MAY_BE_BUSY = 2, /* a 409 makes the job wait, for a while */
  MAY_BE_LOST = 4, /* it must not be repeated, and the caller will see whether it had its effect */
  MAY_BE_ANY_404 = 8, /* any 404 gives NULL, and the caller will see whether the object is gone */
  MAY_BE_FORBIDDEN = 16, /* a 403 gives NULL */
  MAY_FAIL = 32,         /* any failure gives NULL, and the caller has another way */
};

typedef struct {
  const char *method;
  const char *id, *below; /* appended to the path; each may be NULL */
  Value *body;
  const char *microversion;
  unsigned tolerates;
  const char *once_key;     /* if set, it is sent once per step, and is_done() knows it by this */
  const char *content_type; /* of the body, if it is a special sort of JSON */
  const char *accepts; /* the answer is given as text of this type, or as NULL if it is no text */
  bool is_shared;      /* a GET whose reply may serve several jobs; see replies.h */
} Request;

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
/* Like api_list(). With MAY_BE_UNFOUND, the cloud need not have the collection. */
Value *api_find(Job *job, const Collection *collection, const char *key, const char *text,
                unsigned tolerates);

const char *mark_key(const Collection *collection);
const char *id_key(const Collection *collection);
const char *id_of(Job *job, Value *object); /* for the usual key */
const char *status_of(Job *job, const Collection *collection, Value *object);
/* Whether the cloud is still at work on the object. */
bool is_busy(Job *job, const Collection *collection, Value *object);
bool is_broken(Job *job, const Collection *collection, Value *object);
