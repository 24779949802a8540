/* The stored plugin builds, their compatible sets, and the workers that hold their bundles. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

/* Who did something, and when. `by` is NULL if nobody has. */
typedef struct {
  char *by;
  int64_t at;
} Signature;

typedef struct {
  char *id;
  const struct BuildSet *set;
  char *digest;   /* of its bundle */
  int64_t number; /* from the one sequence of ids; its files are stored under this */
  Signature added;
  Signature promoted; /* the last time that it became its set's default */
} Build;

typedef struct BuildSet {
  char *id;
  GPtrArray *builds; /* Build, oldest first */
  const Build *default_build;
  bool is_default;
  Signature promoted; /* the last time that it became the default */
} BuildSet;

/* The build that a run records in its events. All NULL if its plugins come from the plugin path. */
typedef struct {
  Value *set, *build, *bundle;
} BuildStamp;

/* Every BuildSet, oldest first, from one statement. */
GPtrArray *store_read_build_sets(Store *store, GError **error);
/* The names (char *) of the root stacks that are pinned to a set, sorted. */
GPtrArray *store_read_pinned(Store *store, const char *set_id, GError **error);

/* Refuses a set that is no longer there. */
bool store_require_build_set(Store *store, const char *set_id, GError **error);

/* These four need a transaction. */
/* `files` maps paths to GBytes. The set is made if it is new. */
bool store_add_build(Store *store, const char *id, const char *set_id, const char *digest,
                     GHashTable *files, const Signature *signature, GError **error);
bool store_promote_build(Store *store, const char *id, const Signature *signature, GError **error);
bool store_promote_set(Store *store, const char *set_id, const Signature *signature,
                       GError **error);
/* A set goes with its last build. */
bool store_remove_build(Store *store, const Build *build, GError **error);

typedef struct {
  char *name;
  char *build;   /* the one that it declared; nullable */
  GStrv bundles; /* the digests that it holds */
  int64_t seen_at, expires_at;
} Worker;

/* Adds or renews a worker's row, and drops those that have expired. */
bool store_put_worker(Store *store, const Worker *worker, GError **error);
bool store_remove_worker(Store *store, const char *name, GError **error);
/* Each Worker that has not expired by `now`, by name. */
GPtrArray *store_read_workers(Store *store, int64_t now, GError **error);

G_END_DECLS
