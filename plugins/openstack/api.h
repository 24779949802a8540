/* The REST collections of Nova, Neutron, Cinder and Glance. */
#pragma once

#include "plugins/openstack/session.h"

enum {
  FILTERS = 1,      /* a list takes `name` in its query */
  DESCRIBED = 2,    /* its objects have a description, which can carry a mark */
  ANY_ID = 4,       /* an id need not look like a UUID */
  NAMED_BY_ID = 8,  /* the name is the id */
  OWN_PROJECT = 16, /* a name means one of this project's, even for an administrator */
  LINGERS = 32,     /* a deleted object is still there for a while */
};

typedef struct {
  const Service *service;
  const char *noun, *path;
  const char *one, *many; /* the keys that wrap an object and a list; Glance has no `one` */
  unsigned traits;
  const char *listing; /* the path that lists whole objects, if it is another */
  const char *hints;   /* the key for scheduler hints */
} Collection;

extern const Collection flavors, keypairs, server_groups, servers, images, floating_ips, networks,
    ports, qos_policies, routers, security_groups, security_group_rules, segments, subnet_pools,
    subnets, snapshots, volume_types, volumes;

#define MULTIATTACH "compute 2.60" /* the first that takes a volume that servers can share */

enum {
  MAY_BE_GONE = 1, /* the service's own 404 gives NULL, and is no failure */
  MAY_BE_BUSY = 2, /* a 409 makes the job wait, for a while */
  MAY_BE_LOST = 4, /* it must not be repeated, and the caller will see whether it had its effect */
  MAY_BE_UNFOUND = 8, /* any 404 gives NULL, and the caller will see whether the object is gone */
};

typedef struct {
  const char *method;
  const char *id, *below; /* the path goes on with these, if they are there */
  Value *body;
  const char *microversion;
  unsigned tolerates;
  const char *deed; /* if named, it is sent only once in the rounds of a step */
} Request;

/* Gives the body of the answer, if there is one. */
Value *api_send(Job *job, const Collection *collection, Request request);
Value *api_get(Job *job, const Collection *collection, const char *id); /* NULL if it is gone */
/* Every page. `key` may be NULL; otherwise only objects with that text there are given. */
Value *api_list(Job *job, const Collection *collection, const char *key, const char *text);
void api_put(Job *job, const Collection *collection, const char *id, Value *changes);
void api_delete(Job *job, const Collection *collection, const char *id);

const char *id_of(Job *job, Value *object);
/* Whether the cloud is still at work on the object. */
bool is_busy(Job *job, Value *object);
bool is_broken(Job *job, Value *object);
