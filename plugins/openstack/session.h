/* A login to Keystone v3. It is shared by all threads, and lasts only in memory. */
#pragma once

#include "plugins/openstack/http.h"
#include "plugins/openstack/service.h"

/* Logs in to the cloud of that name, as config_load() takes it, unless that has been done. */
bool session_open(Job *job, const char *cloud);
/* Logs in to the stack's own cloud, unless the job has a session. */
bool session_ensure(Job *job);
/* Has the rest of the job use another login: one with these settings, on top of the present ones if
 * it `inherits`. An empty text takes a setting away. */
bool session_switch(Job *job, Value *settings, bool inherits);
/* The id of the user who logs in; "" after a failure. */
const char *session_user(Job *job);
/* Where the session acts: a map of project, project_name and region. NULL after a failure. */
Value *session_place(Job *job);
/* The service's URL; "" after a failure. */
const char *session_endpoint(Job *job, const Service *service);
/* `request.url` is a path under the service's endpoint, and its token is filled in. */
HttpReply session_send(Job *job, const Service *service, HttpRequest request);
