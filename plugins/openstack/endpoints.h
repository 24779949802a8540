/* Where each service is: from the settings or the catalog, down to the version that we speak. */
#pragma once

#include "plugins/openstack/config.h"
#include "plugins/openstack/service.h"

typedef struct Endpoints Endpoints;

/* From the `token` of a login. Like its session, it is shared by all threads and never freed. */
Endpoints *endpoints_new(Job *job, Config *config, Value *token);
/* The region, followed by those that single services have of their own. */
const char *endpoints_region(const Endpoints *endpoints);
/* The URL that the service's paths follow; "" after a failure. */
const char *endpoints_find(Job *job, Endpoints *endpoints, const Service *service);

/* `url` with `version` as its last segment. */
const char *url_with_version(Job *job, const char *url, const char *version);
