#include "db/connection.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { BUSY_MILLISECONDS = 120000 };

bool sql_corrupt(Store *store, const char *what, GError **error) {
  return fail(error, ERROR_DATABASE, "%s is corrupt: %s; restore it from a backup", store->path,
              what);
}

bool sql_fail(Store *store, GError **error) {
  int code = sqlite3_errcode(store->db);
  int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(store->db) : 0;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
    return sql_corrupt(store, sqlite3_errmsg(store->db), error);
  return fail(error, ERROR_DATABASE, "%s: %s%s%s", store->path, sqlite3_errmsg(store->db),
              cause ? ": " : "", cause ? g_strerror(cause) : "");
}

bool sql_script(Store *store, const char *sql, GError **error) {
  return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || sql_fail(store, error);
}

Cursor *sql_open(Store *store, const char *sql, const char *types, ...) {
  sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
  if (!statement) {
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK)
      return NULL;
    g_hash_table_insert(store->statements, (gpointer)sql, statement);
  }
  va_list arguments;
  va_start(arguments, types);
  for (int i = 0; types[i]; i++) {
    if (types[i] == 'i')
      sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t));
    else
      sqlite3_bind_text(statement, i + 1, va_arg(arguments, const char *), -1, SQLITE_STATIC);
  }
  va_end(arguments);
  return statement;
}

int sql_step(Store *store, Cursor *cursor, GError **error) {
  int result = cursor ? sqlite3_step(cursor) : SQLITE_ERROR;
  if (result == SQLITE_ROW) {
    store->stats->rows_read++;
    return 1;
  }
  if (result != SQLITE_DONE)
    return sql_fail(store, error) - 1;
  if (!sqlite3_stmt_readonly(cursor))
    store->stats->rows_written += sqlite3_changes(store->db);
  return 0;
}

bool sql_finish(Store *store, Cursor *cursor, GError **error) {
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    ;
  cursor_close(cursor);
  return result == 0;
}

bool sql_integer(Store *store, Cursor *cursor, int64_t *out, GError **error) {
  int result = sql_step(store, cursor, error);
  *out = result > 0 ? sqlite3_column_int64(cursor, 0) : 0;
  if (result > 0)
    return sql_finish(store, cursor, error);
  cursor_close(cursor);
  return result == 0;
}

static Value *decode(Store *store, const char *text, size_t length, GError **error) {
  g_autoptr(GError) cause = NULL;
  Value *value = codec_decode(&store->codec, text, length, &cause);
  if (!value && cause->code == ERROR_DATABASE)
    g_propagate_error(error, g_steal_pointer(&cause));
  else if (!value)
    sql_corrupt(store, cause->message, error);
  return value;
}

Value *sql_column_value(Store *store, Cursor *cursor, int column, GError **error) {
  const size_t longest_kept = 256;
  const char *text = sqlite3_column_blob(cursor, column);
  size_t length = sqlite3_column_bytes(cursor, column);
  if (!text || length > longest_kept)
    return decode(store, text ? text : "", length, error);
  g_autoptr(Value) key = value_string_sized(text, length);
  size_t slot = value_string_hash(key) % G_N_ELEMENTS(store->recent);
  if (!store->recent[slot].value || !value_string_equal(key, store->recent[slot].text)) {
    value_replace(&store->recent[slot].text, g_steal_pointer(&key));
    value_replace(&store->recent[slot].value, decode(store, text, length, error));
  }
  return value_ref(store->recent[slot].value);
}

bool store_begin(Store *store, bool writes, GError **error) {
  store->is_writing = writes;
  return sql_script(store, writes ? "BEGIN IMMEDIATE" : "BEGIN", error);
}

bool store_end(Store *store, bool ok, GError **error) {
  ok = blobs_sweep(store, ok, error) && sql_script(store, "COMMIT", error);
  if (!sqlite3_get_autocommit(store->db))
    sql_script(store, "ROLLBACK", NULL);
  store->stats->commits += ok && store->is_writing;
  return ok;
}

int64_t store_reserve_ids(Store *store, int64_t count, GError **error) {
  int64_t next = 0;
  Cursor *advance =
      sql_open(store, "UPDATE settings SET next_id = next_id + ? RETURNING next_id", "i", count);
  if (!sql_integer(store, advance, &next, error))
    return 0;
  return next > count ? next - count : sql_corrupt(store, "its settings are missing", error);
}

static void finalize(gpointer statement) { sqlite3_finalize(statement); }

void store_close(Store *store) {
  g_hash_table_unref(store->statements);
  for (sqlite3_stmt *left; store->db && (left = sqlite3_next_stmt(store->db, NULL));)
    sqlite3_finalize(left);
  sqlite3_close(store->db);
  blobs_detach(store);
  for (size_t i = 0; i < G_N_ELEMENTS(store->recent); i++) {
    value_unref(store->recent[i].text);
    value_unref(store->recent[i].value);
  }
  g_string_free(store->scratch, true);
  g_free(store->path);
  g_free(store);
}

/* SQLite would give a new file the umask's mode, and its journals copy that. */
static bool prepare_file(const char *path, StoreMode mode, GError **error) {
  if (access(path, F_OK) == 0)
    return true;
  if (mode != STORE_CREATE && errno == ENOENT)
    return fail(error, ERROR_NOT_FOUND, "there is no database at %s", path);
  int fd = mode == STORE_CREATE ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
  if (fd < 0)
    return fail(error, ERROR_DATABASE, "cannot open the database %s: %s", path, g_strerror(errno));
  close(fd);
  return true;
}

bool store_has_wal(const Store *store) {
  g_autofree char *wal = g_strconcat(store->path, "-wal", NULL);
  return access(wal, F_OK) == 0;
}

/* Readers open it for writing too, so that the last one to leave clears the WAL files away. One
 * that cannot make them reads the file as it lies, since without a WAL nobody is writing it. */
static int connect_to_file(Store *store, StoreMode mode) {
  g_autofree char *folder = g_path_get_dirname(store->path);
  if (mode != STORE_READ || store_has_wal(store) ||
      (access(folder, W_OK) == 0 && access(store->path, W_OK) == 0))
    return sqlite3_open_v2(store->path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                           NULL);
  g_autofree char *escaped = g_uri_escape_string(store->path, "/", false);
  g_autofree char *uri = g_strconcat("file:", escaped, "?immutable=1", NULL);
  return sqlite3_open_v2(uri, &store->db,
                         SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
}

/* Its statistics take a lock at every allocation. If SQLite has started already, they stay on. */
static gpointer configure_sqlite(G_GNUC_UNUSED gpointer unused) {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
  return NULL;
}

Store *store_open(const StoreConfig *config, StoreMode mode, GError **error) {
  static GOnce configured = G_ONCE_INIT;
  g_once(&configured, configure_sqlite, NULL);
  g_autoptr(Store) store = g_new0(Store, 1);
  store->path = g_canonicalize_filename(config->path, NULL); /* so never a URI, nor ":memory:" */
  store->stats = config->stats;
  store->codec.cipher = config->cipher;
  store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
  store->scratch = g_string_new(NULL);
  blobs_attach(store);
  if (!prepare_file(store->path, mode, error))
    return NULL;
  if (connect_to_file(store, mode) != SQLITE_OK) {
    sql_fail(store, error);
    return NULL;
  }
  sqlite3_busy_timeout(store->db, BUSY_MILLISECONDS);
  sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, false, NULL);
  if (!format_open(store, config->formats ? config->formats : store_formats, mode, error))
    return NULL;
  return g_steal_pointer(&store);
}

const char *store_path(const Store *store) { return store->path; }
bool store_is_new(const Store *store) { return store->is_new; }

bool store_backup(Store *store, const char *path, GError **error) {
  g_autofree char *target = g_canonicalize_filename(path, NULL);
  int fd = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0)
    return fail(error, ERROR_FAILED, "cannot create %s: %s", path, g_strerror(errno));
  close(fd);
  sqlite3 *copy = NULL;
  sqlite3_backup *backup = sqlite3_open_v2(target, &copy, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK
                               ? sqlite3_backup_init(copy, "main", store->db, "main")
                               : NULL;
  int result = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
  sqlite3_backup_finish(backup);
  sqlite3_close(copy);
  if (result == SQLITE_DONE)
    return true;
  unlink(target);
  return fail(error, ERROR_DATABASE, "cannot copy %s to %s: %s", store->path, path,
              sqlite3_errstr(result));
}
