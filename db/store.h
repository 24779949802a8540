/* The stack database, in SQLite or PostgreSQL. One thread uses a store at a time. */
#pragma once

#include "base/stats.h"
#include "db/cipher.h"
#include "db/rows.h"

G_BEGIN_DECLS

typedef struct Store Store;

typedef enum {
  STORE_READ,   /* never writes; an older format is migrated in memory, anew when it changes */
  STORE_WRITE,  /* migrates */
  STORE_CREATE, /* also makes the tables, and the file with mode 0600 */
} StoreMode;

typedef struct {
  const char *location; /* a file, or a postgresql:// URL */
  const Cipher *cipher; /* nullable; outlives the store, as `stats` does */
  Stats *stats;
  /* The SQL that makes each format version from the one before, ending in NULL. NULL: ours. */
  const char *const *formats;
  /* Nullable. Asked at least every 100 ms while the store waits for a busy database or for a
   * server, on the thread that uses it, and never by an operation that is answered promptly. If it
   * gives true, that operation fails with ERROR_DATABASE and so does its transaction. A commit
   * that a server has been sent may still take effect. The store can be used again. */
  bool (*should_give_up)(void *data);
  void *data;
  /* A reader may open an encrypted database without a key. What is encrypted then reads as a secret
   * string, which means nothing; files cannot be read. */
  bool reads_without_key;
} StoreConfig;

extern const char *const store_formats[];

bool store_is_url(const char *location);
/* A location as it may be shown, which is without passwords. */
char *store_describe(const char *location);

/* Fails with ERROR_NOT_FOUND if there is no database yet. One that is not ours, is corrupt or
 * is newer is refused and left as it is. */
Store *store_open(const StoreConfig *config, StoreMode mode, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)
/* For messages. */
const char *store_path(const Store *store);
bool store_is_new(const Store *store);
bool store_lacks_key(const Store *store);
/* Fails if store_lacks_key(). */
bool store_require_key(const Store *store, GError **error);
/* Outside a transaction: gives up the connection to a server until the next use, unless it holds a
 * lock. */
void store_rest(Store *store);

/* Several writes need a transaction, as do reads that must agree. Only one that writes runs at a
 * time, across all processes, and committing it is durable. */
bool store_begin(Store *store, bool writes, GError **error);
/* Commits if `ok`, else rolls back. Tells whether it committed. */
bool store_end(Store *store, bool ok, GError **error);
/* Returns whether this process may still write. Each writing transaction calls it once it holds the
 * write lock. */
typedef bool StoreFence(Store *store, void *data, GError **error);
void store_set_fence(Store *store, StoreFence *fence, void *data); /* nullable */
/* In a transaction: gives the first of `count` ids, or 0. */
int64_t store_reserve_ids(Store *store, int64_t count, GError **error);

bool store_insert(Store *store, Table table, const void *row, GError **error);
bool store_update(Store *store, Table table, const void *row, GError **error);
/* A stack takes its resources with it. A root takes its history too, unless store_record() is in
 * force. */
bool store_delete(Store *store, Table table, const void *row, GError **error);

typedef enum {
  QUERY_ROOTS,               /* stacks, by name */
  QUERY_ROOT_NAMED,          /* stacks: name */
  QUERY_ROOT,                /* stacks: its id */
  QUERY_STACK,               /* stacks: its id */
  QUERY_STACK_CALLED,        /* stacks: a uuid, or a nested stack's name; reads the whole table */
  QUERY_STACK_OF_OWNER,      /* stacks: a resource's id */
  QUERY_STACK_ON_THE_WAY,    /* the same, with only its ids and names */
  QUERY_RESOURCE,            /* resources: its id */
  QUERY_RESOURCE_NAMED,      /* resources: a stack's id and a name; the current instance */
  QUERY_RESOURCES_OF_STACK,  /* resources: a stack's id */
  QUERY_OTHER_HOLDERS,       /* resources: effectful, outside this root, with this physical id */
  QUERY_STACK_REFERENCES,    /* resources: the current ones that read the root of this name */
  QUERY_DEPLOYMENTS,         /* deployments: a root's id; oldest first */
  QUERY_LAST_DEPLOYMENT,     /* deployments: a root's id; the last that gives it its status */
  QUERY_NEWEST_DEPLOYMENT,   /* deployments: a root's id; the last of any kind */
  QUERY_DEPLOYMENT_OF_INPUT, /* deployments: an input's id; the last that had it */
  QUERY_STEPS,               /* events of steps: a deployment's id */
  QUERY_STEPS_SINCE,         /* the same, with those of its stack's later deployments */
  QUERY_LAST_FULL_DEPLOY,    /* events: a root's id; the last of a deploy that completed */
  QUERY_ALL_RESOURCES,       /* resources: of every stack */
  QUERY_RESOURCES_WITH_ID,   /* resources: a physical id; reads the whole table */
  QUERY_DELETED_ROOTS,       /* stacks, as they were when destroyed; by name, then oldest first */
  QUERY_DELETED_NAMED,       /* the same: a name */
  QUERY_DELETED_WITH_UUID,   /* the same: a uuid */
  /* These read only a resource's name, type, status and place, which takes a third of the time: */
  QUERY_BRIEF_OF_STACK,      /* a stack's id; with dependencies, in no order */
  QUERY_BRIEF_UNFINISHED,    /* a stack's id; those that are not complete */
  QUERY_BRIEF_ALL_RESOURCES, /* of every stack; with physical ids */
  QUERY_RESOURCES_OF_TYPE,   /* resources: an implementation; reads the whole table */
  /* These need store_select(): */
  QUERY_DEPENDENTS,           /* resources: current, in the stack `owner_id`, that depend on `id` */
  QUERY_DEPLOYMENT_NUMBERED,  /* deployments: of the root `owner_id`, with `number` */
  QUERY_DEPLOYMENT_AT_TIME,   /* the same: the last that had begun by the time `number` */
  QUERY_DEPLOYMENTS_FROM,     /* the same: from `id` on, oldest first */
  QUERY_EVENTS_OF_DEPLOYMENT, /* events: of the deployment `id`, after `number` */
  QUERY_BRIEF_EVENTS,         /* the same, without their steps' values */
  /* So do these, which give a page of at most `limit` rows: */
  QUERY_BRIEF_WRITTEN_FROM, /* resources: of the root `owner_id`, written from deployment `id` on */
  QUERY_BRIEF_OUTDATED_FROM, /* the past versions that those deployments have changed or deleted */
  QUERY_STACKS_AFTER,        /* stacks: from `id` */
  QUERY_STACKS_BEFORE,       /* the same, newest first */
  QUERY_ROOTS_AFTER,         /* stacks: from `id` */
  QUERY_ROOTS_BEFORE,        /* the same, newest first */
  QUERY_ROOTS_AFTER_NAME,    /* stacks: from `name` */
  QUERY_ROOTS_BEFORE_NAME,   /* the same, backwards */
  QUERY_EVENTS_AFTER,        /* events: of the root `owner_id`, from deployment `id` and `number` */
  QUERY_EVENTS_BEFORE,       /* the same, newest first */
  QUERY_COUNT,
} Query;

/* May take the row's contents, by copying the struct and zeroing it. */
typedef void RowVisitor(void *row, void *data);

/* A query uses `id` and `text` as the list above says. */
bool store_each(Store *store, Query query, int64_t id, const Value *text, RowVisitor *visit,
                void *data, GError **error);
/* The same, but the visits may wait for store_catch_up(), so that many queries share a round trip.
 * After an error, none is left waiting. */
bool store_each_later(Store *store, Query query, int64_t id, RowVisitor *visit, void *data,
                      GError **error);
bool store_catch_up(Store *store, GError **error);
/* Hints that a stack's whole tree is about to be read, so that its large values are fetched in one
 * query. 0 ends the hint. */
void store_expect_tree(Store *store, int64_t stack_id);
/* Fills `row`, which stays zero if there is none. */
bool store_one(Store *store, Query query, int64_t id, const Value *text, void *row, GError **error);

typedef struct {
  int64_t owner_id;
  const Value *name; /* a page starts beyond this, or beyond the next two */
  int64_t id, number;
  int64_t limit;
  /* LIKE patterns, escaped with "!". They spare the reading of events that do not match, but may
   * let some of those through. */
  const char *path, *excluded_path, *status;
} QueryArguments;

bool store_select(Store *store, Query query, const QueryArguments *arguments, RowVisitor *visit,
                  void *data, GError **error);
bool store_select_one(Store *store, Query query, const QueryArguments *arguments, void *row,
                      GError **error);
bool store_count_roots(Store *store, int64_t *count, GError **error);

/* An instance's current metadata, from its one row; ERROR_NOT_FOUND if there is no such row. */
Value *store_read_metadata(Store *store, int64_t resource_id, GError **error);
/* An instance's name, and the id of the instance that owns its stack (0 in a root), with none of
 * its values. `*name` stays NULL if there is no such row. */
bool store_read_place(Store *store, int64_t resource_id, Value **name, int64_t *owner_id,
                      GError **error);
/* NULL goes back to the template's. */
bool store_override_metadata(Store *store, int64_t resource_id, const Value *metadata,
                             GError **error);
bool store_advance_revision(Store *store, int64_t root_id, GError **error);
/* A run is cancelled when the root's count is no longer the one that it loaded. */
bool store_request_cancel(Store *store, int64_t root_id, GError **error);
bool store_count_cancellations(Store *store, int64_t root_id, int64_t *count, GError **error);

/* `files` maps paths to GBytes. Gives the id of the root's stored input that equals this one, or
 * else stores it under `new_id`. 0 on error. */
int64_t store_put_input(Store *store, const StackRow *root, int64_t new_id,
                        const Value *description, GHashTable *files, GError **error);
Value *store_read_input(Store *store, int64_t input_id, GError **error);
/* Adds an input's or a build's files to `files`: all, or only the one at `path`. */
bool store_read_files(Store *store, int64_t input_id, const char *path, GHashTable *files,
                      GError **error);
/* The same with each file's digest in place of its content, which needs no key. */
bool store_list_files(Store *store, int64_t input_id, GHashTable *files, GError **error);
/* In any folder. `name` has no wildcard of SQL's LIKE. */
bool store_has_file_named(Store *store, int64_t input_id, const char *name, bool *has,
                          GError **error);

/* Sentences (char *), one for each thing that is wrong with the database. */
GPtrArray *store_check(Store *store, GError **error);
/* Before writing any file that the user names. Refuses a `path` that leads to the database at
 * `location` or to another SQLite file, to a side file of either, or to `key_file` (nullable). */
bool store_check_output(const char *location, const char *key_file, const char *path,
                        GError **error);
/* To a new SQLite file, which appears whole or not at all, even while stacks are being changed. */
bool store_backup(Store *store, const char *path, GError **error);
/* To a location of either kind that has no hearth database yet. Refuses while a stack is being
 * changed. */
bool store_copy(Store *store, const char *location, GError **error);
/* Encrypts everything with `cipher`, in one transaction. Refuses while a stack is being changed.
 * Afterwards the store can only be closed. */
bool store_rekey(Store *store, const Cipher *cipher, GError **error);

G_END_DECLS
