/* Giving a database its first key, or another. Digests are keyed, so every blob is renamed too. */
#include "db/blobs.h"
#include "db/rewrite.h"

#include "base/error.h"

#include <string.h>

#define OF_FILES "owner_id > 0 AND path <> ''"

/* A table of the digests of all files, to their new ones. */
static GHashTable *rename_files(Store *store, const Cipher *cipher, GError **error) {
  g_autoptr(GHashTable) renamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(Cursor) cursor =
      sql_open(store, "SELECT DISTINCT digest FROM blob_uses WHERE " OF_FILES, "");
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    const char *digest = sql_column_required_text(cursor, 0);
    g_autoptr(GBytes) content = blobs_read(store, digest, error);
    if (!content)
      return NULL;
    Digest new = cipher_digest_bytes(cipher, content);
    g_hash_table_insert(renamed, g_strdup(digest), g_strdup(new.hex));
  }
  return result == 0 ? g_steal_pointer(&renamed) : NULL;
}

static bool rekey_file(Store *store, const char *digest, GHashTable *renamed, const Cipher *cipher,
                       GError **error) {
  static const char copy_uses[] = "INSERT INTO blob_uses SELECT owner_id, path, ?2 FROM blob_uses "
                                  "WHERE digest = ?1 AND " OF_FILES;
  const char *new_digest = g_hash_table_lookup(renamed, digest);
  g_autofree char *base = NULL;
  g_autoptr(GBytes) stored = blobs_read_stored(store, digest, &base, error);
  const char *new_base = base ? g_hash_table_lookup(renamed, base) : NULL;
  if (!stored || (base && !new_base))
    return stored && sql_corrupt(store, "a patch is based on a blob that is no file", error);
  const Cipher *old = store->codec.cipher;
  store->codec.cipher = cipher;
  bool ok = base ? blobs_write_patch(store, new_digest, stored, new_base, error)
                 : blobs_write(store, new_digest, stored, error);
  store->codec.cipher = old;
  return ok && sql_finish(store, sql_open(store, copy_uses, "tt", digest, new_digest), error) &&
         blobs_release_by(
             store, sql_open(store, RELEASE_WHERE("digest = ? AND " OF_FILES), "t", digest), error);
}

static bool rekey_files(Store *store, const Cipher *cipher, GError **error) {
  g_autoptr(GHashTable) renamed = rename_files(store, cipher, error);
  g_autoptr(GList) digests = renamed ? g_hash_table_get_keys(renamed) : NULL;
  for (const GList *digest = digests; digest; digest = digest->next)
    if (!rekey_file(store, digest->data, renamed, cipher, error))
      return false;
  return renamed && inputs_rekey(store, cipher, error);
}

static bool rekey_rows(Store *store, const Cipher *cipher, GError **error) {
  static const char by_root[] = "root_id = ?1"; /* which is part of a past row's key */
  bool ok = true;
  for (Table table = 0; ok && table <= TABLE_EVENTS; table++)
    ok = rows_rewrite(store, &(Rewrite){table, false, "TRUE", .new_cipher = cipher}, error);
  g_autoptr(GArray) roots =
      ok ? sql_integers(store, sql_open(store, "SELECT DISTINCT stack_id FROM deployments", ""),
                        error)
         : NULL;
  for (guint i = 0; roots && i < roots->len; i++)
    for (Table table = TABLE_STACKS; ok && table <= TABLE_RESOURCES; table++)
      ok = rows_rewrite(
          store,
          &(Rewrite){table, true, by_root, g_array_index(roots, int64_t, i), .new_cipher = cipher},
          error);
  return ok && roots;
}

/* A finished unit holds only its report, which its caller could not decrypt after the rekey. */
static bool drop_units(Store *store, GError **error) {
  int64_t open;
  if (!sql_integer(store, sql_open(store, "SELECT count(*) FROM units WHERE report IS NULL", ""),
                   &open, error))
    return false;
  if (open)
    return fail(error, ERROR_BUSY,
                "an operation is under way on the workers; rekey when that is done");
  return sql_finish(store, sql_open(store, "DELETE FROM unit_messages", ""), error) &&
         sql_finish(store, sql_open(store, "DELETE FROM units", ""), error);
}

/* A run that takes its lock after the check finds the new key before it writes. */
static bool rekey(Store *store, const Cipher *cipher, GError **error) {
  Digest check = key_check_of(cipher);
  if (store->codec.cipher && !strcmp(check.hex, key_check_of(store->codec.cipher).hex))
    return fail(error, ERROR_REFUSED, "%s has that key already", store_path(store));
  return key_confirm(store, error) && store_require_idle(store, "rekey when that is done", error) &&
         drop_units(store, error) && rekey_files(store, cipher, error) &&
         rekey_rows(store, cipher, error) && messages_rekey(store, cipher, error) &&
         sql_finish(store, sql_open(store, "UPDATE settings SET key_check = ?", "t", check.hex),
                    error);
}

bool store_rekey(Store *store, const Cipher *cipher, GError **error) {
  if (!store_begin(store, true, error) || !store_end(store, rekey(store, cipher, error), error))
    return false;
  if (store_compact(store, error))
    return true;
  g_prefix_error(error, "the new key is in force, but the file may still hold old data: ");
  return false;
}
