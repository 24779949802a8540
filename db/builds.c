#include "db/builds.h"

#include "base/error.h"
#include "db/blobs.h"

#include <string.h>

static void build_free(gpointer data) {
  Build *build = data;
  g_free(build->id);
  g_free(build->digest);
  g_free(build->added.by);
  g_free(build->promoted.by);
  g_free(build);
}

static void build_set_free(gpointer data) {
  BuildSet *set = data;
  g_free(set->id);
  g_ptr_array_unref(set->builds);
  g_free(set->promoted.by);
  g_free(set);
}

static char *dup_text(Cursor *cursor, int column) {
  const char *text = sql_column_text(cursor, column);
  return text ? g_utf8_make_valid(text, -1) : NULL;
}

static char *dup_required_text(Cursor *cursor, int column) {
  return g_utf8_make_valid(sql_column_required_text(cursor, column), -1);
}

static Signature read_signature(Cursor *cursor, int column) {
  return (Signature){dup_text(cursor, column), sql_column_integer(cursor, column + 1)};
}

static const char select_builds[] =
    "SELECT s.id, s.is_default, s.promoted_by, s.promoted_at, b.id, b.is_default, b.digest, "
    "b.number, b.added_by, b.added_at, b.promoted_by, b.promoted_at "
    "FROM build_sets s JOIN builds b ON b.set_id = s.id ORDER BY s.number, b.number";

static void take_build(GPtrArray *sets, Cursor *row) {
  BuildSet *set = sets->len ? sets->pdata[sets->len - 1] : NULL;
  if (!set || strcmp(set->id, sql_column_required_text(row, 0)) != 0) {
    g_ptr_array_add(sets, set = g_new(BuildSet, 1));
    *set = (BuildSet){.id = dup_required_text(row, 0),
                      .builds = g_ptr_array_new_with_free_func(build_free),
                      .is_default = sql_column_integer(row, 1),
                      .promoted = read_signature(row, 2)};
  }
  Build *build = g_new(Build, 1);
  *build = (Build){.id = dup_required_text(row, 4),
                   .set = set,
                   .digest = dup_required_text(row, 6),
                   .number = sql_column_integer(row, 7),
                   .added = read_signature(row, 8),
                   .promoted = read_signature(row, 10)};
  g_ptr_array_add(set->builds, build);
  if (sql_column_integer(row, 5))
    set->default_build = build;
}

static bool check_defaults(Store *store, const GPtrArray *sets, GError **error) {
  guint defaults = 0;
  for (guint i = 0; i < sets->len; i++) {
    const BuildSet *set = sets->pdata[i];
    if (!set->default_build)
      return sql_corrupt(store, "a set of builds has no default build", error);
    defaults += set->is_default;
  }
  return !sets->len || defaults == 1 ||
         sql_corrupt(store, "there must be exactly one default set of builds", error);
}

GPtrArray *store_read_build_sets(Store *store, GError **error) {
  g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(build_set_free);
  g_autoptr(Cursor) cursor = sql_open(store, select_builds, "");
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    take_build(sets, cursor);
  return result == 0 && check_defaults(store, sets, error) ? g_steal_pointer(&sets) : NULL;
}

GPtrArray *store_read_pinned(Store *store, const char *set_id, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(Cursor) cursor =
      sql_open(store, "SELECT name FROM stacks WHERE build_set = ? ORDER BY name", "t", set_id);
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    g_ptr_array_add(names, dup_text(cursor, 0));
  return result == 0 ? g_steal_pointer(&names) : NULL;
}

bool store_require_build_set(Store *store, const char *set_id, GError **error) {
  int64_t found;
  return sql_integer(store, sql_open(store, "SELECT 1 FROM build_sets WHERE id = ?", "t", set_id),
                     &found, error) &&
         (found ||
          fail(error, ERROR_REFUSED,
               "the build that this run started with has just been removed; run it again"));
}

static bool put_files(Store *store, int64_t owner_id, GHashTable *files, GError **error) {
  GHashTableIter each;
  gpointer path;
  gpointer content;
  for (g_hash_table_iter_init(&each, files); g_hash_table_iter_next(&each, &path, &content);) {
    Digest digest = cipher_digest_bytes(store->codec.cipher, content);
    if (!blobs_write(store, digest.hex, content, error) ||
        !blobs_use(store, owner_id, path, digest.hex, error))
      return false;
  }
  return true;
}

bool store_add_build(Store *store, const char *id, const char *set_id, const char *digest,
                     GHashTable *files, const Signature *signature, GError **error) {
  int64_t number = store_reserve_ids(store, 1, error);
  return number &&
         sql_finish(store,
                    sql_open(store,
                             "INSERT INTO build_sets (id, number) VALUES (?, ?) "
                             "ON CONFLICT (id) DO NOTHING",
                             "ti", set_id, number),
                    error) &&
         sql_finish(store,
                    sql_open(store,
                             "INSERT INTO builds (id, number, set_id, digest, added_by, added_at) "
                             "VALUES (?, ?, ?, ?, ?, ?)",
                             "tittti", id, number, set_id, digest, signature->by, signature->at),
                    error) &&
         put_files(store, number, files, error);
}

/* Both statements take the id. One that is the default already keeps its signature. */
static bool promote(Store *store, const char *demote_others, const char *promote_it, const char *id,
                    const Signature *signature, GError **error) {
  return sql_finish(store, sql_open(store, demote_others, "t", id), error) &&
         sql_finish(store, sql_open(store, promote_it, "tti", id, signature->by, signature->at),
                    error);
}

#define PROMOTE(table, rivals)                                                                     \
  "UPDATE " table " SET is_default = 0 WHERE is_default = 1 AND id <> ?1" rivals,                  \
      "UPDATE " table " SET is_default = 1, promoted_by = ?2, promoted_at = ?3 "                   \
      "WHERE id = ?1 AND is_default = 0"

bool store_promote_build(Store *store, const char *id, const Signature *signature, GError **error) {
  return promote(store,
                 PROMOTE("builds", " AND set_id = (SELECT set_id FROM builds WHERE id = ?1)"), id,
                 signature, error);
}

bool store_promote_set(Store *store, const char *set_id, const Signature *signature,
                       GError **error) {
  return promote(store, PROMOTE("build_sets", ""), set_id, signature, error);
}

bool store_remove_build(Store *store, const Build *build, GError **error) {
  return blobs_release(store, build->number, error) &&
         sql_finish(store, sql_open(store, "DELETE FROM builds WHERE id = ?", "t", build->id),
                    error) &&
         sql_finish(store,
                    sql_open(store,
                             "DELETE FROM build_sets WHERE id NOT IN (SELECT set_id FROM builds)",
                             ""),
                    error);
}

bool store_put_worker(Store *store, const Worker *worker, GError **error) {
  g_autofree char *bundles = worker->bundles ? g_strjoinv(" ", worker->bundles) : g_strdup("");
  return sql_finish(store,
                    sql_open(store, "DELETE FROM workers WHERE name = ? OR expires_at <= ?", "ti",
                             worker->name, worker->seen_at),
                    error) &&
         sql_finish(store,
                    sql_open(store,
                             "INSERT INTO workers (name, build, bundles, seen_at, expires_at) "
                             "VALUES (?, ?, ?, ?, ?)",
                             "tttii", worker->name, worker->build, bundles, worker->seen_at,
                             worker->expires_at),
                    error);
}

bool store_remove_worker(Store *store, const char *name, GError **error) {
  return sql_finish(store, sql_open(store, "DELETE FROM workers WHERE name = ?", "t", name), error);
}

static void worker_free(gpointer data) {
  Worker *worker = data;
  g_free(worker->name);
  g_free(worker->build);
  g_strfreev(worker->bundles);
  g_free(worker);
}

GPtrArray *store_read_workers(Store *store, int64_t now, GError **error) {
  g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func(worker_free);
  g_autoptr(Cursor) row = sql_open(store,
                                   "SELECT name, build, bundles, seen_at, expires_at FROM workers "
                                   "WHERE expires_at > ? ORDER BY name",
                                   "i", now);
  int result;
  while ((result = sql_step(store, row, error)) > 0) {
    Worker worker = {dup_required_text(row, 0), dup_text(row, 1),
                     g_strsplit(sql_column_required_text(row, 2), " ", -1),
                     sql_column_integer(row, 3), sql_column_integer(row, 4)};
    g_ptr_array_add(workers, g_memdup2(&worker, sizeof worker));
  }
  return result == 0 ? g_steal_pointer(&workers) : NULL;
}
