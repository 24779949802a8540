/* A login to Keystone v3. It is shared by all threads, and lasts only in memory. */
#pragma once

#include "plugins/openstack/http.h"
#include "plugins/openstack/service.h"

/* Logs in to the cloud of that name, as config_load() takes it, unless that has been done. */
bool session_open(Job *job, const char *cloud);
/* The id of the user who logs in; "" after a failure. */
const char *session_user(Job *job);
/* Where the session acts: a map of project, project_name and region. */
Value *session_place(Job *job);
/* `request.url` is a path under the service's endpoint, and its token is filled in. */
HttpReply session_send(Job *job, const Service *service, HttpRequest request);
