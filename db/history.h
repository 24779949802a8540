/* A root stack's past: keeping it, looking at it, and pruning it.
 *
 * Each row of a stack or a resource names the deployment that wrote it (`since`). When a later one
 * changes or deletes the row, the old version is copied to a table of its own, with that
 * deployment's id (`until`). So history costs the size of the change. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

/* Until the transaction ends, changes to stacks and resources are this deployment's. */
void store_record(Store *store, int64_t root_id, int64_t deployment_id);
/* Until the transaction ends, a tree's rows read as this deployment left them; 0 is the present.
 * Start from QUERY_ROOT, and go down. */
void store_look_at(Store *store, int64_t root_id, int64_t deployment_id);

/* The next three need a writing transaction. */

/* Once a root's delete is recorded: deletes its inputs, and erases the secrets in its history. */
bool store_close_history(Store *store, int64_t root_id, GError **error);
/* Deletes all that is left of a destroyed root. */
bool store_purge_history(Store *store, int64_t root_id, GError **error);
/* Deletes the root's deployments of this command, but for the newest `most`. */
bool store_thin_history(Store *store, int64_t root_id, const char *command, int64_t most,
                        GError **error);

/* A deployment is kept if either holds. */
typedef struct {
  int64_t count; /* it is among the last so many of its stack */
  int64_t time;  /* it ended at or after this time */
} Retention;

typedef struct {
  int64_t deployments, stacks;
} Pruned;

/* In one transaction: deletes old deployments, and the destroyed stacks that have none left. What a
 * stack's status or a rollback needs is always kept. `name` is NULL for all stacks. */
bool store_prune(Store *store, const Value *name, Retention retention, Pruned *pruned,
                 GError **error);

G_END_DECLS
