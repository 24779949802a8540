/* Opening the database's file, and telling whether it is ours. */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPLICATION_ID 0x48525448 /* "HRTH" */

/* SQLite would give a new file the umask's mode, and its journals copy that. */
static bool prepare_file(const Session *session, StoreMode mode, GError **error) {
  const char *path = session->name;
  if (access(path, F_OK) == 0)
    return true;
  if (mode != STORE_CREATE && errno == ENOENT)
    return session_absent(session, error);
  int fd = mode == STORE_CREATE ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
  if (fd < 0)
    return fail(error, ERROR_DATABASE, "cannot open the database %s: %s", path, g_strerror(errno));
  close(fd);
  return true;
}

static bool has_wal(const char *path) {
  g_autofree char *wal = g_strconcat(path, "-wal", NULL);
  return access(wal, F_OK) == 0;
}

/* Readers open it for writing too, so that the last one to leave clears the WAL files away. One
 * that cannot make them reads the file as it lies, since without a WAL nobody is writing it. */
static int open_file(const char *path, StoreMode mode, sqlite3 **db) {
  g_autofree char *folder = g_path_get_dirname(path);
  if (mode != STORE_READ || has_wal(path) || (access(folder, W_OK) == 0 && access(path, W_OK) == 0))
    return sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
  g_autofree char *escaped = g_uri_escape_string(path, "/", false);
  g_autofree char *uri = g_strconcat("file:", escaped, "?immutable=1", NULL);
  return sqlite3_open_v2(uri, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                         NULL);
}

bool sqlite_open_file(Session *session, StoreMode mode, GError **error) {
  Sqlite *sqlite = sqlite_of(session);
  if (!prepare_file(session, mode, error))
    return false;
  if (open_file(session->name, mode, &sqlite->db) != SQLITE_OK)
    return sqlite_fail(session, error);
  sqlite3_busy_handler(sqlite->db, sqlite_wait, session);
  sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, false, NULL);
  return true;
}

static int32_t header_field(const uint8_t *header, size_t offset) {
  uint32_t field;
  memcpy(&field, header + offset, sizeof field);
  return (int32_t)GUINT32_FROM_BE(field);
}

/* Looks at the file before SQLite does, which could replay a journal into it. It reads through
 * SQLite's descriptor, since closing one of our own would drop this process's locks. */
static bool check_header(Session *session, int64_t newest, GError **error) {
  enum { SCHEMA_COOKIE = 40, USER_VERSION = 60, APPLICATION = 68 };
  sqlite3_file *file = NULL;
  struct stat status; /* SQLite takes a file of one byte for empty */
  uint8_t header[100];
  sqlite3_file_control(sqlite_of(session)->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  if (stat(session->name, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
    return true;
  if (file->pMethods->xRead(file, header, sizeof header, 0) != SQLITE_OK ||
      memcmp(header, "SQLite format 3", sizeof "SQLite format 3") != 0)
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
  return session_check_format(session, *version, newest, error);
}

bool sqlite_read_format(Session *session, int64_t newest, int64_t *version, GError **error) {
  Sqlite *sqlite = sqlite_of(session);
  if (sqlite->is_ours)
    return read_version(session, newest, version, error);
  /* Until the file proves to be ours, a WAL that was there must not be written into it. */
  sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_wal(session->name), NULL);
  if (!check_header(session, newest, error) || !read_version(session, newest, version, error))
    return false;
  sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false, NULL);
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

bool sqlite_adopt(Session *session, StoreMode mode, int64_t version, GError **error) {
  /* The user may have made an empty file. One that is not theirs stays as it is. */
  if (version == 0)
    chmod(sqlite3_db_filename(sqlite_of(session)->db, "main"), 0600);
  return sqlite_script(
             session,
             "PRAGMA synchronous = FULL; PRAGMA page_size = 8192; PRAGMA cache_size = -16384",
             error) &&
         (version > 0 || use_wal(session, error)) &&
         (mode != STORE_READ || sqlite_script(session, "PRAGMA query_only = true", error));
}

bool sqlite_write_format(Session *session, int64_t version, GError **error) {
  g_autofree char *stamp = g_strdup_printf(
      "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64, APPLICATION_ID, version);
  return sqlite_script(session, stamp, error);
}

bool sqlite_backup(Session *session, const char *path, GError **error) {
  g_autofree char *target = g_canonicalize_filename(path, NULL);
  sqlite3 *copy = NULL;
  sqlite3_backup *backup = sqlite3_open_v2(target, &copy, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK
                               ? sqlite3_backup_init(copy, "main", sqlite_of(session)->db, "main")
                               : NULL;
  int result = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
  sqlite3_backup_finish(backup);
  sqlite3_close(copy);
  if (sqlite_of(session)->has_given_up)
    return sqlite_fail(session, error);
  return result == SQLITE_DONE || fail(error, ERROR_DATABASE, "cannot copy %s to %s: %s",
                                       session->name, path, sqlite3_errstr(result));
}
