/* A provider: its program, its schemas, and the types that are made of them. All last forever. */
#pragma once

#include "plugins/terraform/pool.h"
#include "plugins/terraform/shape.h"

typedef struct {
  char *name, *program, *fingerprint;
  int protocol;
  GBytes *schemas;    /* its answer to RPC_GET_SCHEMA; aws's is 7 MB, so it is read type by type */
  bool plans_destroy; /* it expects a plan before a delete too */
  Shape *settings;
  Pool *pool;
} Provider;

typedef enum { ROLE_RESOURCE, ROLE_DATA_SOURCE, ROLE_SETTINGS } Role;

typedef struct {
  HearthType api;
  Provider *provider;
  Role role;
  const char *name; /* as the provider has it: random_password */
  Shape *shape;
  int64_t version; /* of the schema */
  char *digest;    /* of the schema, which may change without its version */
} Type;

/* Runs the program only if its schemas are not in the cache. */
Provider *provider_load(HearthCall *call, const char *name, GError **error);
/* Sets the shape, version and digest of a type that has the rest. */
bool provider_describe(Type *type, GError **error);
