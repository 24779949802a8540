/* The files and parameters that stacks were deployed from. */
#include "db/connection.h"

#include <string.h>

static Digest digest_of(const Store *store, GBytes *content) {
  return cipher_digest(store->codec.cipher, g_bytes_get_data(content, NULL),
                       g_bytes_get_size(content));
}

int64_t store_put_input(Store *store, int64_t root_id, int64_t new_id, const Value *description,
                        GHashTable *files, GError **error) {
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
  g_autofree Digest *digests = g_new(Digest, g_hash_table_size(files) + 1);
  g_autoptr(GString) text = g_string_new(NULL);
  codec_encode(&store->codec, text, description);
  g_autoptr(GString) whole = g_string_new(text->str);
  Digest *digest = digests;
  for (const GList *path = paths; path; path = path->next, digest++) {
    *digest = digest_of(store, g_hash_table_lookup(files, path->data));
    g_string_append_printf(whole, "%c%s%s", '\0', digest->hex, (const char *)path->data);
  }
  Digest fingerprint = cipher_digest(store->codec.cipher, whole->str, whole->len);

  int64_t known;
  if (!sql_integer(store,
                   sql_open(store, "SELECT id FROM inputs WHERE stack_id = ? AND fingerprint = ?",
                            "it", root_id, fingerprint.hex),
                   &known, error) ||
      known)
    return known;
  bool ok = sql_finish(store,
                       sql_open(store, "INSERT INTO inputs VALUES (?, ?, ?, ?)", "iitt", new_id,
                                root_id, fingerprint.hex, text->str),
                       error);
  digest = digests;
  for (const GList *path = paths; ok && path; path = path->next, digest++)
    ok = blobs_write(store, digest->hex, g_hash_table_lookup(files, path->data), error) &&
         blobs_use(store, new_id, path->data, digest->hex, error);
  return ok ? new_id : 0;
}

Value *store_read_input(Store *store, int64_t input_id, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, "SELECT description FROM inputs WHERE id = ?", "i", input_id);
  int found = sql_step(store, cursor, error);
  if (found == 0)
    sql_corrupt(store, "a stack's input is missing", error);
  return found > 0 ? sql_column_value(store, cursor, 0, error) : NULL;
}

#define FILES                                                                                      \
  "SELECT path, digest, content FROM blob_uses LEFT JOIN blobs USING (digest) WHERE owner_id = ?"

bool store_read_files(Store *store, int64_t input_id, const char *path, GHashTable *files,
                      GError **error) {
  g_autoptr(Cursor) cursor = path ? sql_open(store, FILES " AND path = ?", "it", input_id, path)
                                  : sql_open(store, FILES, "i", input_id);
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    GBytes *content = blobs_column(store, cursor, 2, sql_column_required_text(cursor, 1), error);
    if (!content)
      return false;
    g_hash_table_insert(files, g_strdup(sql_column_required_text(cursor, 0)), content);
  }
  return result == 0;
}

bool store_has_file_named(Store *store, int64_t input_id, const char *name, bool *has,
                          GError **error) {
  g_autofree char *pattern = g_strconcat("%/", name, NULL);
  int64_t found = 0;
  bool ok = sql_integer(
      store,
      sql_open(store, "SELECT owner_id FROM blob_uses WHERE owner_id = ? AND path LIKE ? LIMIT 1",
               "it", input_id, pattern),
      &found, error);
  *has = found;
  return ok;
}

bool store_prune_inputs(Store *store, int64_t root_id, GError **error) {
  g_autoptr(Cursor) deleted = sql_open(
      store,
      "DELETE FROM inputs WHERE stack_id = ?1 AND NOT EXISTS (SELECT 1 FROM stacks s WHERE "
      "s.id = ?1 AND inputs.id IN (s.input_id, s.settled_input_id)) AND id <> coalesce((SELECT "
      "CASE WHEN status NOT LIKE '%_COMPLETE' THEN previous_input_id END FROM deployments "
      "WHERE stack_id = ?1 ORDER BY id DESC LIMIT 1), 0) RETURNING id",
      "i", root_id);
  g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t));
  int result;
  while ((result = sql_step(store, deleted, error)) > 0)
    g_array_append_vals(ids, &(int64_t){sql_column_integer(deleted, 0)}, 1);
  for (guint i = 0; result == 0 && i < ids->len; i++)
    if (!blobs_release(store, g_array_index(ids, int64_t, i), error))
      return false;
  return result == 0;
}
