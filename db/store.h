/* The stack database. One thread uses a store at a time. */
#pragma once

#include "base/stats.h"
#include "db/cipher.h"
#include "db/rows.h"

G_BEGIN_DECLS

typedef struct Store Store;

typedef enum {
  STORE_READ,   /* never writes; an older format is migrated in memory */
  STORE_WRITE,  /* migrates */
  STORE_CREATE, /* also makes the file, with mode 0600 */
} StoreMode;

typedef struct {
  const char *path;
  const Cipher *cipher; /* nullable; outlives the store, as `stats` does */
  Stats *stats;
  /* The SQL that makes each format version from the one before, ending in NULL. NULL: ours. */
  const char *const *formats;
} StoreConfig;

extern const char *const store_formats[];

/* Fails with ERROR_NOT_FOUND if there is no database yet. A file that is not ours, is corrupt or
 * is newer is refused and left as it is. */
Store *store_open(const StoreConfig *config, StoreMode mode, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)
const char *store_path(const Store *store);
bool store_is_new(const Store *store);

/* Several writes need a transaction, as do reads that must agree. Committing is durable. */
bool store_begin(Store *store, bool writes, GError **error);
/* Commits if `ok`, else rolls back. Tells whether it committed. */
bool store_end(Store *store, bool ok, GError **error);
/* In a transaction: gives the first of `count` ids, or 0. */
int64_t store_reserve_ids(Store *store, int64_t count, GError **error);

bool store_insert(Store *store, Table table, const void *row, GError **error);
bool store_update(Store *store, Table table, const void *row, GError **error);
/* A stack takes its resources with it, and a root its deployments, events and inputs too. */
bool store_delete(Store *store, Table table, const void *row, GError **error);

typedef enum {
  QUERY_ROOTS,              /* stacks, by name */
  QUERY_ROOT_NAMED,         /* stacks: name */
  QUERY_STACK_OF_OWNER,     /* stacks: a resource's id */
  QUERY_RESOURCE,           /* resources: its id */
  QUERY_RESOURCE_NAMED,     /* resources: a stack's id and a name; the current instance */
  QUERY_RESOURCES_OF_STACK, /* resources: a stack's id */
  QUERY_OTHER_HOLDERS,      /* resources: effectful, outside this root, with this physical id */
  QUERY_DEPLOYMENTS,        /* deployments: a root's id; oldest first */
  QUERY_LAST_DEPLOYMENT,    /* deployments: a root's id */
  QUERY_EVENTS,             /* events: a root's id; oldest first */
  QUERY_COUNT,
} Query;

/* May take the row's contents, by copying the struct and zeroing it. */
typedef void RowVisitor(void *row, void *data);

/* A query uses `id` and `text` as the list above says. */
bool store_each(Store *store, Query query, int64_t id, const Value *text, RowVisitor *visit,
                void *data, GError **error);
/* Fills `row`, which stays zero if there is none. */
bool store_one(Store *store, Query query, int64_t id, const Value *text, void *row, GError **error);

/* An instance's current metadata, from its one row; ERROR_NOT_FOUND if there is no such row. */
Value *store_read_metadata(Store *store, int64_t resource_id, GError **error);
/* NULL goes back to the template's. */
bool store_override_metadata(Store *store, int64_t resource_id, const Value *metadata,
                             GError **error);
bool store_advance_revision(Store *store, int64_t root_id, GError **error);
/* A run is cancelled when the root's count is no longer the one that it loaded. */
bool store_request_cancel(Store *store, int64_t root_id, GError **error);
bool store_count_cancellations(Store *store, int64_t root_id, int64_t *count, GError **error);

/* `files` maps paths to GBytes. Gives the id of the root's stored input that equals this one, or
 * else stores it under `new_id`. 0 on error. */
int64_t store_put_input(Store *store, int64_t root_id, int64_t new_id, const Value *description,
                        GHashTable *files, GError **error);
Value *store_read_input(Store *store, int64_t input_id, GError **error);
/* Adds the input's files to `files`: all, or only the one at `path`. */
bool store_read_files(Store *store, int64_t input_id, const char *path, GHashTable *files,
                      GError **error);
/* Deletes the inputs that the root's row no longer names. */
bool store_prune_inputs(Store *store, int64_t root_id, GError **error);

/* Sentences (char *), one for each thing that is wrong with the database. */
GPtrArray *store_check(Store *store, GError **error);
bool store_backup(Store *store, const char *path, GError **error);

G_END_DECLS
