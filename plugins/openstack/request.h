/* One request of a job, and what its reply means for the job: go on, wait or fail. */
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

/* `path` is under the service's endpoint, and already holds `id` and `below`. Gives the body of the
 * answer, if there is one. */
Value *request_send(Job *job, const Service *service, const char *path, const Request *request);
