/* Content stored by digest. A blob lives as long as some row uses it. Private to db/.
 *
 * A use has an owner and a path:
 *   a file             its input's or its build's id, and the file's path
 *   a large value      the id of its row or of its event's deployment, and an empty path
 *   one in a past row  that row's id negated, and its `until` */
#pragma once

#include "db/connection.h"

void blobs_attach(Store *store);
void blobs_detach(Store *store);

/* Like store_expect_tree(), but prefetches the large values in a root's history. */
void blobs_expect_history(Store *store, int64_t root_id);

/* Stores the whole content, replacing a patch if there is one. */
bool blobs_write(Store *store, const char *digest, GBytes *content, GError **error);
/* Stores, in place of its content, a patch that makes it from the blob `base`. */
bool blobs_write_patch(Store *store, const char *digest, GBytes *patch, const char *base,
                       GError **error);
GBytes *blobs_read(Store *store, const char *digest, GError **error);
/* Decrypted, but not verified. `*base` is set if it is a patch. */
GBytes *blobs_read_stored(Store *store, const char *digest, char **base, GError **error);
/* From a `content` column that is followed by `base`. A NULL there is a missing blob. */
GBytes *blobs_column(Store *store, Cursor *cursor, int column, const char *digest, GError **error);

bool blobs_use(Store *store, int64_t owner_id, const char *path, const char *digest,
               GError **error);
/* Writes the blobs of the row just encoded, as used by it. */
bool blobs_write_pending(Store *store, int64_t owner_id, const char *path, GError **error);
bool blobs_release(Store *store, int64_t owner_id, GError **error);
bool blobs_release_resources(Store *store, int64_t stack_id, GError **error);
/* Takes a cursor that deletes uses and returns their digests. */
bool blobs_release_by(Store *store, Cursor *cursor, GError **error);
#define RELEASE_WHERE(condition) "DELETE FROM blob_uses WHERE " condition " RETURNING digest"
/* As a transaction ends: if `ok`, deletes the blobs that lost their last use. */
bool blobs_sweep(Store *store, bool ok, GError **error);

/* patches.c. A file that only the history needs is stored as a patch to its successor. */

/* Call before `files` replace the root's input. The digest tables are as from
 * store_list_files(). */
bool patches_shrink_input(Store *store, int64_t root_id, GHashTable *old_digests, GHashTable *files,
                          GHashTable *digests, GError **error);
/* Call before blobs_sweep(): expands each patch that is still used but whose base is not. */
bool patches_restore_orphans(Store *store, GError **error);
