/* A provider: its program, its schemas, and the types and functions that are made of them. All last
 * forever. */
#pragma once

#include "plugins/terraform/pool.h"
#include "plugins/terraform/signature.h"

typedef struct {
  char *name, *program, *fingerprint;
  char *cache_key; /* for its answers, which depend on the program and on its environment */
  int protocol;
  GBytes *schemas;    /* its answer to RPC_GET_SCHEMA; aws's is 7 MB, so it is read type by type */
  GBytes *identities; /* its answer to RPC_GET_IDENTITY_SCHEMAS, which may be empty */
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
  bool has_identity;
  int64_t identity_version;
} Type;

typedef struct {
  HearthFunction api;
  Provider *provider;
  const char *name; /* as the provider has it: rfc3339_parse */
  Signature *signature;
} Function;

/* Runs the program only if its schemas are not in the cache. Copies its texts. */
Provider *provider_load(HearthCall *call, const Program *program, GError **error);
/* Fills in `shape` and the fields after it, from the type's provider, role and name. */
bool provider_describe(Type *type, GError **error);
Signature *provider_signature(const Provider *provider, const char *name, GError **error);
