#include "db/blobs.h"

#include "base/error.h"
#include "base/patch.h"
#include "base/text.h"

#include <string.h>

typedef struct {
  Value *value; /* referenced, so that its address is not reused */
  Digest digest;
  GBytes *content; /* until it is written */
} Encoded;

typedef struct Blobs {
  GHashTable *encoded;  /* by Value address: a value shared by many rows is encoded once */
  GPtrArray *wanted;    /* Encoded, by the row being written */
  GHashTable *decoded;  /* digest to Value, so that it is shared again when read */
  GHashTable *released; /* digests that may have lost their last use */
  size_t releases;      /* uses that were found and ended, so far */
  /* Prefetch: on the first blob read, this query reads all related ones. An id of 0 disables it. */
  const char *expected;
  int64_t expected_id;
} Blobs;

static void encoded_free(gpointer data) {
  Encoded *encoded = data;
  value_unref(encoded->value);
  g_bytes_unref(encoded->content);
  g_free(encoded);
}

static const char *put_value(void *data, const Value *value) {
  Store *store = data;
  Encoded *encoded = g_hash_table_lookup(store->blobs->encoded, value);
  if (!encoded) {
    GString *text = g_string_new(NULL);
    codec_encode(&store->codec, text, value);
    encoded = g_new(Encoded, 1);
    encoded->value = value_ref(value);
    encoded->digest = cipher_digest(store->codec.cipher, text->str, text->len);
    encoded->content = g_string_free_to_bytes(text);
    g_hash_table_insert(store->blobs->encoded, encoded->value, encoded);
  }
  g_ptr_array_add(store->blobs->wanted, encoded);
  return encoded->digest.hex;
}

/* Keeps the value in `decoded`, which it is borrowed from. Takes the content, which is nullable. */
static const Value *decode_blob(Store *store, const char *digest, GBytes *taken, GError **error) {
  g_autoptr(GBytes) content = taken;
  Codec flat = {.cipher = store->codec.cipher}; /* a blob names no other */
  Value *value = content ? codec_decode(&flat, g_bytes_get_data(content, NULL),
                                        g_bytes_get_size(content), error)
                         : NULL;
  if (value)
    g_hash_table_insert(store->blobs->decoded, g_strdup(digest), value);
  return value;
}

#define BLOBS_OF_OWNERS                                                                            \
  "SELECT digest, content, base FROM blobs "                                                       \
  "WHERE digest IN (SELECT digest FROM owners JOIN blob_uses ON owner_id = owners.id)"

static void expect(Store *store, const char *query, int64_t id) {
  store->blobs->expected = query;
  store->blobs->expected_id = store->session->driver->send ? id : 0;
}

void store_expect_tree(Store *store, int64_t stack_id) {
  static const char query[] =
      "WITH RECURSIVE tree (id) AS (SELECT ? UNION SELECT s.id FROM tree "
      "JOIN resources r ON r.stack_id = tree.id JOIN stacks s ON s.owner_id = r.id), "
      "owners (id) AS (SELECT id FROM tree UNION ALL "
      "SELECT r.id FROM tree JOIN resources r ON r.stack_id = tree.id) " BLOBS_OF_OWNERS;
  expect(store, query, stack_id);
}

void blobs_expect_history(Store *store, int64_t root_id) {
  static const char query[] =
      "WITH owners (id) AS (SELECT id FROM deployments WHERE stack_id = ?1 "
      "UNION SELECT -id FROM past_stacks WHERE root_id = ?1 "
      "UNION SELECT -id FROM past_resources WHERE root_id = ?1) " BLOBS_OF_OWNERS;
  expect(store, query, root_id);
}

static bool read_expected(Store *store, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, store->blobs->expected, "i", store->blobs->expected_id);
  store->blobs->expected_id = 0;
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    const char *digest = sql_column_required_text(cursor, 0);
    if (!g_hash_table_contains(store->blobs->decoded, digest) &&
        !decode_blob(store, digest, blobs_column(store, cursor, 1, digest, error), error))
      return false;
  }
  return result == 0;
}

static Value *get_value(void *data, const char *digest, GError **error) {
  Store *store = data;
  if (store->blobs->expected_id && !read_expected(store, error))
    return NULL;
  const Value *known = g_hash_table_lookup(store->blobs->decoded, digest);
  return value_ref(known ? known
                         : decode_blob(store, digest, blobs_read(store, digest, error), error));
}

void blobs_attach(Store *store) {
  Blobs *blobs = store->blobs = g_new0(Blobs, 1);
  blobs->encoded = g_hash_table_new_full(NULL, NULL, NULL, encoded_free);
  blobs->wanted = g_ptr_array_new();
  blobs->decoded =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)value_unref);
  blobs->released = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  store->codec.put = put_value;
  store->codec.get = get_value;
  store->codec.data = store;
}

void blobs_detach(Store *store) {
  g_hash_table_unref(store->blobs->encoded);
  g_ptr_array_unref(store->blobs->wanted);
  g_hash_table_unref(store->blobs->decoded);
  g_hash_table_unref(store->blobs->released);
  g_free(store->blobs);
}

/* With a key, every blob is sealed. */
static GBytes *seal(const Store *store, GBytes *content) {
  gsize length;
  const char *bytes = g_bytes_get_data(content, &length);
  return store->codec.cipher ? cipher_seal(store->codec.cipher, bytes ? bytes : "", length)
                             : g_bytes_ref(content);
}

#define PUT_BLOB                                                                                   \
  "INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT (digest) DO UPDATE "                             \
  "SET content = excluded.content, base = excluded.base"

bool blobs_write(Store *store, const char *digest, GBytes *content, GError **error) {
  g_autoptr(GBytes) sealed = seal(store, content);
  return sql_finish(
      store, sql_open(store, PUT_BLOB " WHERE blobs.base IS NOT NULL", "tbt", digest, sealed, NULL),
      error);
}

bool blobs_write_patch(Store *store, const char *digest, GBytes *patch, const char *base,
                       GError **error) {
  g_autoptr(GBytes) sealed = seal(store, patch);
  return sql_finish(store, sql_open(store, PUT_BLOB, "tbt", digest, sealed, base), error);
}

static GBytes *refuse_blob(Store *store, const char *digest, const char *fault, GError **error) {
  g_autofree char *what = g_strdup_printf("the blob %s is %s", digest, fault);
  sql_corrupt(store, what, error);
  return NULL;
}

static GBytes *unseal(Store *store, Cursor *cursor, int column, const char *digest, char **base,
                      GError **error) {
  const Cipher *cipher = store->codec.cipher;
  if (store->codec.lacks_key) {
    key_report_missing(store, error);
    return NULL;
  }
  Cell stored = sql_column(cursor, column, CELL_BYTES);
  if (stored.is_null)
    return refuse_blob(store, digest, "missing", error);
  GBytes *content = cipher ? cipher_open(cipher, stored.bytes, stored.length)
                           : g_bytes_new(stored.bytes, stored.length);
  if (content)
    *base = g_strdup(sql_column_text(cursor, column + 1));
  return content ? content : refuse_blob(store, digest, "damaged", error);
}

GBytes *blobs_read_stored(Store *store, const char *digest, char **base, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, "SELECT content, base FROM blobs WHERE digest = ?", "t", digest);
  int found = sql_step(store, cursor, error);
  if (found <= 0)
    return found ? NULL : refuse_blob(store, digest, "missing", error);
  return unseal(store, cursor, 0, digest, base, error);
}

/* Takes `stored` and `base`. Follows the chain of patches to a whole blob, then applies them. */
static GBytes *complete(Store *store, const char *digest, GBytes *stored, char *base,
                        GError **error) {
  g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GBytes) content = stored;
  while (content && base) {
    const char *next = base;
    if (!g_hash_table_add(seen, g_steal_pointer(&base)))
      return refuse_blob(store, digest, "damaged", error);
    g_ptr_array_add(patches, content);
    content = blobs_read_stored(store, next, &base, error);
  }
  if (!content)
    return NULL;
  for (guint i = patches->len; content && i--;) {
    g_autoptr(GBytes) older = content;
    content = patch_apply(older, patches->pdata[i]);
  }
  if (content && !strcmp(digest, cipher_digest_bytes(store->codec.cipher, content).hex))
    return g_steal_pointer(&content);
  return refuse_blob(store, digest, "damaged", error);
}

GBytes *blobs_column(Store *store, Cursor *cursor, int column, const char *digest, GError **error) {
  char *base = NULL;
  GBytes *stored = unseal(store, cursor, column, digest, &base, error);
  return complete(store, digest, stored, base, error);
}

GBytes *blobs_read(Store *store, const char *digest, GError **error) {
  char *base = NULL;
  GBytes *stored = blobs_read_stored(store, digest, &base, error);
  return complete(store, digest, stored, base, error);
}

static bool note_released(Store *store, Cursor *uses, G_GNUC_UNUSED void *data, GError **error) {
  int result;
  for (; (result = sql_step(store, uses, error)) > 0; store->blobs->releases++)
    g_hash_table_add(store->blobs->released, g_strdup(sql_column_required_text(uses, 0)));
  return result == 0;
}

/* Both statements take the id; the first gives the digests of the uses that the second deletes. */
static bool release(Store *store, const char *select, const char *delete, int64_t id,
                    GError **error) {
  size_t before = store->blobs->releases;
  if (!sql_defer(store, sql_open(store, select, "i", id), note_released, NULL, 0, error))
    return false;
  bool has_no_uses = !store->deferred.length && store->blobs->releases == before;
  return has_no_uses || sql_finish(store, sql_open(store, delete, "i", id), error);
}

#define RELEASE(owners)                                                                            \
  "SELECT digest FROM blob_uses WHERE owner_id " owners,                                           \
      "DELETE FROM blob_uses WHERE owner_id " owners

bool blobs_release(Store *store, int64_t owner_id, GError **error) {
  return release(store, RELEASE("= ?"), owner_id, error);
}

bool blobs_release_resources(Store *store, int64_t stack_id, GError **error) {
  return release(store,
                 RELEASE("IN (SELECT r.id FROM resources r JOIN blob_uses u ON u.owner_id = r.id "
                         "WHERE stack_id = ?)"),
                 stack_id, error);
}

bool blobs_release_by(Store *store, Cursor *cursor, GError **error) {
  return sql_defer(store, cursor, note_released, NULL, 0, error);
}

bool blobs_use(Store *store, int64_t owner_id, const char *path, const char *digest,
               GError **error) {
  return sql_finish(store,
                    sql_open(store, "INSERT INTO blob_uses VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                             "itt", owner_id, path, digest),
                    error);
}

bool blobs_write_pending(Store *store, int64_t owner_id, const char *path, GError **error) {
  GPtrArray *wanted = store->blobs->wanted;
  while (wanted->len) {
    Encoded *encoded = g_ptr_array_steal_index(wanted, wanted->len - 1);
    g_autoptr(GBytes) content = g_steal_pointer(&encoded->content);
    if ((content && !blobs_write(store, encoded->digest.hex, content, error)) ||
        !blobs_use(store, owner_id, path, encoded->digest.hex, error))
      return false;
  }
  return true;
}

bool blobs_sweep(Store *store, bool ok, GError **error) {
  GHashTableIter released;
  gpointer digest;
  g_hash_table_iter_init(&released, store->blobs->released);
  while (ok && g_hash_table_iter_next(&released, &digest, NULL))
    ok = sql_finish(store,
                    sql_open(store,
                             "DELETE FROM blobs WHERE digest = ?1 AND NOT EXISTS "
                             "(SELECT 1 FROM blob_uses WHERE digest = ?1)",
                             "t", digest),
                    error);
  g_hash_table_remove_all(store->blobs->released);
  g_ptr_array_set_size(store->blobs->wanted, 0);
  g_hash_table_remove_all(store->blobs->encoded);
  return ok;
}
