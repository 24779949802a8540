/* Opening the database's file.
 *
 * Readers open it for writing too, so that the last one to leave clears the log's files away. A
 * reader that cannot make those files, for want of permission or of space, opens a snapshot: the
 * main file as it lies, which is the whole database while the log is empty. SQLite then assumes
 * that nobody writes, so files.c checks that. */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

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

static bool connect_to(Sqlite *sqlite, const char *name, int flags, GError **error) {
  if (sqlite3_open_v2(name, &sqlite->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
    return sqlite_fail(&sqlite->base, error);
  sqlite3_busy_handler(sqlite->db, sqlite_wait, sqlite);
  sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, false, NULL);
  return true;
}

static bool connect_read_only(Sqlite *sqlite, const char *parameter, GError **error) {
  g_autofree char *escaped = g_uri_escape_string(sqlite->path, "/", false);
  g_autofree char *uri = g_strconcat("file:", escaped, "?", parameter, NULL);
  return connect_to(sqlite, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
}

bool sqlite_read_header(Session *session, uint8_t *header, int size) {
  sqlite3_file *file = sqlite_main_file(session);
  return file->pMethods->xRead(file, header, size, 0) == SQLITE_OK;
}

/* Takes the shared lock that every connection in WAL mode has. A writer that comes and goes then
 * leaves its work in the log, and the file stays as it is. Out of WAL mode it would stop writers.
 */
static bool hold_file(Session *session, GError **error) {
  enum { WRITE_VERSION = 18, WAL_MODE = 2 };
  uint8_t header[WRITE_VERSION + 1];
  if (!sqlite_read_header(session, header, sizeof header) || header[WRITE_VERSION] != WAL_MODE)
    return true;
  sqlite3_file *file = sqlite_main_file(session);
  int result;
  int tries = 0;
  do
    result = file->pMethods->xLock(file, SQLITE_LOCK_SHARED);
  while (result == SQLITE_BUSY && sqlite_wait(session, tries++));
  if (sqlite_of(session)->has_given_up)
    return sqlite_fail(session, error);
  return result == SQLITE_OK ||
         fail(error, ERROR_DATABASE, "%s: %s", session->name, sqlite3_errstr(result));
}

static bool open_snapshot(Sqlite *sqlite, GError **error) {
  if (!connect_read_only(sqlite, "immutable=1", error) || !hold_file(&sqlite->base, error))
    return false;
  sqlite->file = sqlite_stat(sqlite->base.name, "");
  sqlite->base.is_snapshot = true;
  return true;
}

static bool may_write(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  return access(folder, W_OK) == 0 && access(path, W_OK) == 0;
}

bool sqlite_open_file(Session *session, GError **error) {
  Sqlite *sqlite = sqlite_of(session);
  if (!prepare_file(session, sqlite->mode, error))
    return false;
  char *real = realpath(session->name, NULL);
  sqlite->path = g_strdup(real ? real : session->name);
  free(real);
  if (sqlite->mode == STORE_READ && !may_write(sqlite->path) && !sqlite_has_log(sqlite->path))
    return open_snapshot(sqlite, error);
  sqlite->file = sqlite_stat(session->name, "");
  return connect_to(sqlite, sqlite->path, SQLITE_OPEN_READWRITE, error);
}

bool sqlite_reopen_read_only(Session *session) {
  Sqlite *sqlite = sqlite_of(session);
  int code = sqlite->failure_code;
  if (sqlite->mode != STORE_READ || session->is_snapshot ||
      (code != SQLITE_IOERR && code != SQLITE_FULL && code != SQLITE_CANTOPEN &&
       code != SQLITE_READONLY))
    return false;
  g_clear_pointer(&sqlite->db, sqlite3_close);
  /* With readonly_shm, SQLite builds the log's index in memory. */
  return sqlite_has_log(sqlite->path) ? connect_read_only(sqlite, "readonly_shm=1", NULL)
                                      : open_snapshot(sqlite, NULL);
}
