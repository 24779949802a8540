/* Telling whether the file is ours, and setting it up. */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

#define APPLICATION_ID 0x48525448 /* "HRTH" */

static int32_t header_field(const uint8_t *header, size_t offset) {
  uint32_t field;
  memcpy(&field, header + offset, sizeof field);
  return (int32_t)GUINT32_FROM_BE(field);
}

/* Looks at the file before SQLite does, which could replay a journal into it. */
static bool check_header(Session *session, int64_t newest, GError **error) {
  enum { SCHEMA_COOKIE = 40, USER_VERSION = 60, APPLICATION = 68 };
  uint8_t header[100];
  struct stat status = sqlite_stat(session->name, ""); /* SQLite takes one byte for empty */
  if (S_ISREG(status.st_mode) && status.st_size == 0)
    return true;
  if (!sqlite_read_header(session, header, sizeof header))
    return status.st_size < (off_t)sizeof header
               ? session_foreign(session, error)
               : fail(error, ERROR_DATABASE, "%s: disk I/O error in its header", session->name);
  if (memcmp(header, "SQLite format 3", sizeof "SQLite format 3") != 0)
    return session_foreign(session, error);
  int32_t application = header_field(header, APPLICATION);
  bool is_blank = !application && !header_field(header, SCHEMA_COOKIE); /* or still in its WAL */
  if (!is_blank && application != APPLICATION_ID)
    return session_foreign(session, error);
  return session_check_format(session, header_field(header, USER_VERSION), newest, error);
}

static bool read_version(Session *session, int64_t newest, int64_t *version, GError **error) {
  int64_t changes;
  int64_t application;
  /* In this order, another process that is creating the database cannot make it look foreign. */
  if (!sqlite_read_integer(session, "PRAGMA schema_version", &changes, error) ||
      !sqlite_read_integer(session, "PRAGMA application_id", &application, error) ||
      !sqlite_read_integer(session, "PRAGMA user_version", version, error))
    return false;
  if (application != APPLICATION_ID && (application || changes))
    return session_foreign(session, error);
  return session_check_format(session, *version, newest, error) &&
         (*version == newest || sqlite_read_integer(session, "PRAGMA data_version",
                                                    &sqlite_of(session)->data_version, error));
}

bool sqlite_read_format(Session *session, int64_t newest, int64_t *version, GError **error) {
  Sqlite *sqlite = sqlite_of(session);
  if (sqlite->is_ours)
    return read_version(session, newest, version, error);
  /* Until the file proves to be ours, a WAL that was there must not be written into it. */
  sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                    sqlite_stat(sqlite->path, "-wal").st_ino != 0, NULL);
  if (!check_header(session, newest, error))
    return false;
  g_autoptr(GError) cause = NULL;
  if (!read_version(session, newest, version, &cause) &&
      !(sqlite_reopen_read_only(session) && read_version(session, newest, version, NULL))) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
  }
  sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false, NULL);
  sqlite_note_log(session);
  return sqlite->is_ours = true;
}

/* SQLite does not wait for the lock that this takes, so two first deployments could collide. */
static bool use_wal(Session *session, GError **error) {
  sqlite3 *db = sqlite_of(session)->db;
  int result;
  int tries = 0;
  sqlite3_busy_handler(db, NULL, NULL);
  do
    result = sqlite3_exec(db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
  while (result == SQLITE_BUSY && sqlite_wait(session, tries++));
  bool ok = result == SQLITE_OK || sqlite_fail(session, error);
  sqlite3_busy_handler(db, sqlite_wait, session);
  return ok;
}

/* Sorting in memory lets readers work on a full disk. Checking cells finds damage sooner. */
static const char settings[] = "PRAGMA synchronous = FULL; PRAGMA page_size = 8192;"
                               "PRAGMA cache_size = -16384; PRAGMA temp_store = MEMORY;"
                               "PRAGMA cell_size_check = true; PRAGMA secure_delete = true";

bool sqlite_adopt(Session *session, StoreMode mode, int64_t version, GError **error) {
  const Sqlite *sqlite = sqlite_of(session);
  /* The user may have made an empty file. One that is not theirs stays as it is. */
  if (version == 0 && sqlite->path)
    chmod(sqlite->path, 0600);
  if (!sqlite_script(session, settings, error))
    return false;
  if (mode == STORE_READ)
    return sqlite_script(session, "PRAGMA query_only = true", error);
  /* Not only when it is new: a copy made by VACUUM INTO is out of WAL mode. */
  return sqlite->is_draft ? sqlite_script(session, "PRAGMA journal_mode = OFF", error)
                          : use_wal(session, error);
}

void sqlite_begin_draft(Session *session) { sqlite_of(session)->is_draft = true; }
bool sqlite_end_draft(Session *session, GError **error) { return use_wal(session, error); }

bool sqlite_write_format(Session *session, int64_t version, GError **error) {
  g_autofree char *stamp = g_strdup_printf(
      "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64, APPLICATION_ID, version);
  return sqlite_script(session, stamp, error);
}

bool sqlite_has_changed(Session *session) {
  Sqlite *sqlite = sqlite_of(session);
  if (session->is_snapshot)
    return !sqlite_check_snapshot(session, NULL) || sqlite_has_log(sqlite->path);
  int64_t version;
  return !sqlite_check_before_reading(session, NULL) ||
         !sqlite_read_integer(session, "PRAGMA data_version", &version, NULL) ||
         version != sqlite->data_version;
}
