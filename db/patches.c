/* Storing a file that only the history needs as a patch to the file that took its place. The
 * current files stay whole, so that they are quick to read and the views can show them. */
#include "db/blobs.h"

#include "base/patch.h"

#include <string.h>

enum { SMALLEST_PATCHED = 1024 };

static const char *name_of(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static const char *text_of(GBytes *digest) { return g_bytes_get_data(digest, NULL); }

/* Maps base names to paths, for the files whose digests `others` lacks. Matching by base name works
 * even if the checkout has moved. */
static GHashTable *index_changed(GHashTable *digests, GHashTable *others) {
  g_autoptr(GHashTable) known = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);
  GHashTableIter each;
  gpointer path, digest;
  for (g_hash_table_iter_init(&each, others); g_hash_table_iter_next(&each, NULL, &digest);)
    g_hash_table_add(known, digest);
  for (g_hash_table_iter_init(&each, digests); g_hash_table_iter_next(&each, &path, &digest);)
    if (!g_hash_table_contains(known, digest))
      g_hash_table_insert(paths, (char *)name_of(path), path);
  return paths;
}

static bool shrink(Store *store, int64_t root_id, const char *digest, GBytes *successor,
                   const char *successor_digest, GError **error) {
  int64_t is_shared;
  if (g_bytes_get_size(successor) < SMALLEST_PATCHED)
    return true;
  if (!sql_integer(store,
                   sql_open(store,
                            "SELECT 1 FROM blob_uses u LEFT JOIN inputs i ON i.id = u.owner_id "
                            "WHERE digest = ? AND coalesce(i.stack_id, 0) <> ? LIMIT 1",
                            "ti", digest, root_id),
                   &is_shared, error))
    return false;
  g_autoptr(GBytes) content = is_shared ? NULL : blobs_read(store, digest, error);
  if (!content)
    return is_shared;
  g_autoptr(GBytes) patch = patch_make(successor, content);
  return g_bytes_get_size(patch) > g_bytes_get_size(content) / 2 ||
         blobs_write_patch(store, digest, patch, successor_digest, error);
}

bool patches_shrink_input(Store *store, int64_t root_id, GHashTable *old_digests, GHashTable *files,
                          GHashTable *digests, GError **error) {
  g_autoptr(GHashTable) leaving = index_changed(old_digests, digests);
  g_autoptr(GHashTable) coming = index_changed(digests, old_digests);
  g_autoptr(GHashTable) done = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  GHashTableIter each;
  gpointer name, old_path;
  for (g_hash_table_iter_init(&each, leaving); g_hash_table_iter_next(&each, &name, &old_path);) {
    const char *path = g_hash_table_lookup(coming, name);
    GBytes *old = g_hash_table_lookup(old_digests, old_path);
    if (path && g_hash_table_add(done, old) &&
        !shrink(store, root_id, text_of(old), g_hash_table_lookup(files, path),
                text_of(g_hash_table_lookup(digests, path)), error))
      return false;
  }
  return true;
}

bool patches_restore_orphans(Store *store, GError **error) {
  g_autoptr(GPtrArray) orphans = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(Cursor) cursor =
      sql_open(store,
               "SELECT digest FROM blobs b WHERE base IS NOT NULL "
               "AND EXISTS (SELECT 1 FROM blob_uses u WHERE u.digest = b.digest) "
               "AND NOT EXISTS (SELECT 1 FROM blob_uses u WHERE u.digest = b.base)",
               "");
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    g_ptr_array_add(orphans, g_strdup(sql_column_required_text(cursor, 0)));
  for (guint i = 0; result == 0 && i < orphans->len; i++) {
    g_autoptr(GBytes) content = blobs_read(store, orphans->pdata[i], error);
    if (!content || !blobs_write(store, orphans->pdata[i], content, error))
      return false;
  }
  return result == 0;
}
