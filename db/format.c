/* Telling whether a file is our database, and bringing it to the current format. */
#include "db/connection.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define APPLICATION_ID 0x48525448 /* "HRTH" */

static bool refuse_foreign(const Store *store, GError **error) {
  return fail(error, ERROR_DATABASE, "%s is not a hearth database; choose another file with --db",
              store->path);
}

static bool check_version(const Store *store, int64_t version, int64_t newest, GError **error) {
  if (version < 0)
    return refuse_foreign(store, error);
  return version <= newest || fail(error, ERROR_DATABASE,
                                   "%s is from a newer hearth: it has format %" PRId64
                                   ", and this one reads up to %" PRId64,
                                   store->path, version, newest);
}

static int32_t header_field(const uint8_t *header, size_t offset) {
  uint32_t field;
  memcpy(&field, header + offset, sizeof field);
  return (int32_t)GUINT32_FROM_BE(field);
}

/* Looks at the file before SQLite does, which could replay a journal into it. It reads through
 * SQLite's descriptor, since closing one of our own would drop this process's locks. */
static bool check_header(Store *store, int64_t newest, GError **error) {
  enum { SCHEMA_COOKIE = 40, USER_VERSION = 60, APPLICATION = 68 };
  sqlite3_file *file = NULL;
  struct stat status; /* SQLite takes a file of one byte for empty */
  uint8_t header[100];
  sqlite3_file_control(store->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  if (stat(store->path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
    return true;
  if (file->pMethods->xRead(file, header, sizeof header, 0) != SQLITE_OK ||
      memcmp(header, "SQLite format 3", sizeof "SQLite format 3") != 0)
    return refuse_foreign(store, error);
  int32_t application = header_field(header, APPLICATION);
  bool is_blank = !application && !header_field(header, SCHEMA_COOKIE); /* or still in its WAL */
  if (!is_blank && application != APPLICATION_ID)
    return refuse_foreign(store, error);
  return check_version(store, header_field(header, USER_VERSION), newest, error);
}

/* 0 for an empty database. */
static bool read_version(Store *store, int64_t newest, int64_t *version, GError **error) {
  int64_t rows_read = store->stats->rows_read;
  int64_t changes;
  int64_t application;
  /* In this order, another process that is creating the database cannot make it look foreign. */
  if (!sql_integer(store, sql_open(store, "PRAGMA schema_version", ""), &changes, error) ||
      !sql_integer(store, sql_open(store, "PRAGMA application_id", ""), &application, error) ||
      !sql_integer(store, sql_open(store, "PRAGMA user_version", ""), version, error))
    return false;
  store->stats->rows_read = rows_read; /* these are fields of the header */
  if (application != APPLICATION_ID && (application || changes))
    return refuse_foreign(store, error);
  return check_version(store, *version, newest, error);
}

static Digest key_check(const Store *store) {
  return cipher_digest(store->codec.cipher, "key check", strlen("key check"));
}

static bool apply_formats(Store *store, const char *const *formats, int64_t newest,
                          GError **error) {
  int64_t version;
  if (!read_version(store, newest, &version, error)) /* again, now that we hold the lock */
    return false;
  store->is_new = version == 0;
  for (; version < newest; version++)
    if (!sql_script(store, formats[version], error))
      return false;
  Digest check = key_check(store);
  g_autofree char *stamp = g_strdup_printf(
      "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64, APPLICATION_ID, newest);
  return sql_script(store, stamp, error) &&
         (!store->is_new || !store->codec.cipher ||
          sql_finish(store, sql_open(store, "UPDATE settings SET key_check = ?", "t", check.hex),
                     error));
}

/* SQLite does not wait for the lock that this takes, so two first deployments could collide. */
static bool use_wal(Store *store, GError **error) {
  int result;
  for (int tries = 0; (result = sqlite3_exec(store->db, "PRAGMA journal_mode = WAL", NULL, NULL,
                                             NULL)) == SQLITE_BUSY &&
                      tries < 1000;
       tries++)
    g_usleep(5000);
  return result == SQLITE_OK || sql_fail(store, error);
}

static bool move_to_memory(Store *store, GError **error) {
  sqlite3 *memory = NULL;
  sqlite3_open(":memory:", &memory);
  sqlite3_backup *backup = sqlite3_backup_init(memory, "main", store->db, "main");
  bool ok = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
  sqlite3_backup_finish(backup);
  g_hash_table_remove_all(store->statements);
  sqlite3_close(store->db);
  store->db = memory;
  return ok || sql_fail(store, error);
}

static bool check_key(Store *store, StoreMode mode, GError **error) {
  g_autoptr(Cursor) cursor = sql_open(store, "SELECT key_check FROM settings", "");
  int found = sql_step(store, cursor, error);
  if (found <= 0)
    return found == 0 && sql_corrupt(store, "its settings are missing", error);
  const char *stored = (const char *)sqlite3_column_text(cursor, 0);
  if (stored && !store->codec.cipher)
    return fail(error, ERROR_REFUSED,
                "%s is encrypted; set HEARTH_KEY_FILE to the file with its key", store->path);
  if (stored && strcmp(stored, key_check(store).hex) != 0)
    return fail(error, ERROR_REFUSED,
                "the key in HEARTH_KEY_FILE is not the one that %s was made with", store->path);
  if (!stored && store->codec.cipher && mode != STORE_READ)
    return fail(
        error, ERROR_REFUSED,
        "%s was made without a key and may hold secrets in clear; unset HEARTH_KEY_FILE, or "
        "start a new database with --db",
        store->path);
  if (!stored)
    store->codec.cipher = NULL;
  return true;
}

bool format_open(Store *store, const char *const *formats, StoreMode mode, GError **error) {
  int64_t newest = g_strv_length((char **)formats);
  int64_t version;
  /* Until the file proves to be ours, a WAL that was there must not be written into it. */
  sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, store_has_wal(store), NULL);
  if (!check_header(store, newest, error) || !read_version(store, newest, &version, error))
    return false;
  sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false, NULL);
  if (version == 0 && mode != STORE_CREATE)
    return fail(error, ERROR_NOT_FOUND, "there is no database at %s", store->path);
  if (version == 0)
    chmod(store->path,
          0600); /* an empty file that the user made; one that is not theirs stays as it is */
  if (!sql_script(store,
                  "PRAGMA synchronous = FULL; PRAGMA page_size = 8192; PRAGMA cache_size = -16384",
                  error) ||
      (version > 0 && !check_key(store, mode, error)))
    return false;
  if (version < newest && !((mode == STORE_READ ? move_to_memory : use_wal)(store, error) &&
                            store_begin(store, true, error) &&
                            store_end(store, apply_formats(store, formats, newest, error), error) &&
                            (store->is_new || check_key(store, mode, error))))
    return false;
  return mode != STORE_READ || sql_script(store, "PRAGMA query_only = true", error);
}
