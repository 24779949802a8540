/* The files and parameters that stacks were deployed from. */
#include "db/blobs.h"

#include "base/file.h"

#include <string.h>

static void add_digest(GHashTable *digests, const char *path, const char *digest) {
  g_hash_table_insert(digests, g_strdup(path), g_bytes_new(digest, strlen(digest) + 1));
}

static const char *digest_at(GHashTable *digests, const char *path) {
  return g_bytes_get_data(g_hash_table_lookup(digests, path), NULL);
}

static GHashTable *digests_of(const Store *store, GHashTable *files) {
  GHashTable *digests = file_table_new();
  GHashTableIter each;
  gpointer path, content;
  for (g_hash_table_iter_init(&each, files); g_hash_table_iter_next(&each, &path, &content);)
    add_digest(digests, path, cipher_digest_bytes(store->codec.cipher, content).hex);
  return digests;
}

/* Fills `text` with the description as it is stored. */
static Digest fingerprint_of(const Cipher *cipher, const Value *description, GHashTable *digests,
                             GString *text) {
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(digests), (GCompareFunc)strcmp);
  codec_encode(&(Codec){.cipher = cipher}, text, description);
  g_autoptr(GString) whole = g_string_new(text->str);
  for (const GList *path = paths; path; path = path->next)
    g_string_append_printf(whole, "%c%s%s", '\0', digest_at(digests, path->data),
                           (const char *)path->data);
  return cipher_digest(cipher, whole->str, whole->len);
}

/* Old files become patches first, so that the new ones can reuse their pages. */
static bool write_files(Store *store, const StackRow *root, int64_t input_id, GHashTable *files,
                        GHashTable *digests, GError **error) {
  g_autoptr(GHashTable) old_digests = file_table_new();
  if (root->input_id &&
      (!store_list_files(store, root->input_id, old_digests, error) ||
       !patches_shrink_input(store, root->id, old_digests, files, digests, error)))
    return false;
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
  for (const GList *each = paths; each; each = each->next) {
    const char *path = each->data, *digest = digest_at(digests, path);
    bool is_stored =
        g_hash_table_contains(old_digests, path) && !strcmp(digest, digest_at(old_digests, path));
    if ((!is_stored && !blobs_write(store, digest, g_hash_table_lookup(files, path), error)) ||
        !blobs_use(store, input_id, path, digest, error))
      return false;
  }
  return true;
}

int64_t store_put_input(Store *store, const StackRow *root, int64_t new_id,
                        const Value *description, GHashTable *files, GError **error) {
  g_autoptr(GHashTable) digests = digests_of(store, files);
  g_autoptr(GString) text = g_string_new(NULL);
  Digest fingerprint = fingerprint_of(store->codec.cipher, description, digests, text);
  int64_t known;
  if (!sql_integer(store,
                   sql_open(store, "SELECT id FROM inputs WHERE stack_id = ? AND fingerprint = ?",
                            "it", root->id, fingerprint.hex),
                   &known, error))
    return 0;
  if (known && known == root->input_id)
    return known;
  if (!known && !sql_finish(store,
                            sql_open(store, "INSERT INTO inputs VALUES (?, ?, ?, ?)", "iitt",
                                     new_id, root->id, fingerprint.hex, text->str),
                            error))
    return 0;
  int64_t id = known ? known : new_id;
  return write_files(store, root, id, files, digests, error) ? id : 0;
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
  "SELECT path, digest, content, base FROM blob_uses LEFT JOIN blobs USING (digest) WHERE "        \
  "owner_id = ?"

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

bool store_list_files(Store *store, int64_t input_id, GHashTable *files, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, "SELECT path, digest FROM blob_uses WHERE owner_id = ?", "i", input_id);
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    add_digest(files, sql_column_required_text(cursor, 0), sql_column_required_text(cursor, 1));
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

#define DELETE_INPUTS(condition) "DELETE FROM inputs WHERE stack_id = ?1" condition " RETURNING id"

bool inputs_prune(Store *store, int64_t root_id, bool all, GError **error) {
  static const char unnamed[] = DELETE_INPUTS(
      " AND id NOT IN (SELECT coalesce(input_id, 0) FROM deployments WHERE stack_id = ?1) "
      "AND NOT EXISTS (SELECT 1 FROM stacks s WHERE s.id = ?1 "
      "AND inputs.id IN (s.input_id, s.settled_input_id))");
  g_autoptr(GArray) ids =
      sql_integers(store, sql_open(store, all ? DELETE_INPUTS("") : unnamed, "i", root_id), error);
  for (guint i = 0; ids && i < ids->len; i++)
    if (!blobs_release(store, g_array_index(ids, int64_t, i), error))
      return false;
  return ids && (!ids->len || patches_restore_orphans(store, error));
}

static bool rekey_input(Store *store, int64_t id, const Cipher *cipher, GError **error) {
  g_autoptr(Value) description = store_read_input(store, id, error);
  g_autoptr(GHashTable) digests = file_table_new();
  g_autoptr(GString) text = g_string_new(NULL);
  if (!description || !store_list_files(store, id, digests, error))
    return false;
  Digest fingerprint = fingerprint_of(cipher, description, digests, text);
  return sql_finish(store,
                    sql_open(store,
                             "UPDATE inputs SET fingerprint = ?, description = ? WHERE id = ?",
                             "tti", fingerprint.hex, text->str, id),
                    error);
}

bool inputs_rekey(Store *store, const Cipher *cipher, GError **error) {
  g_autoptr(GArray) ids = sql_integers(store, sql_open(store, "SELECT id FROM inputs", ""), error);
  for (guint i = 0; ids && i < ids->len; i++)
    if (!rekey_input(store, g_array_index(ids, int64_t, i), cipher, error))
      return false;
  return ids;
}
