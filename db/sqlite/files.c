/* Noticing that the database's files were deleted, renamed, replaced or overwritten while it is
 * open. SQLite would go on committing to its descriptors, where no later run would find the work.
 */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <string.h>

enum { READERS_CHECK_MICROSECONDS = 100000 };

struct stat sqlite_stat(const char *path, const char *suffix) {
  g_autofree char *name = g_strconcat(path, suffix, NULL);
  struct stat status;
  return stat(name, &status) == 0 ? status : (struct stat){0};
}

bool sqlite_has_log(const char *path) {
  return sqlite_stat(path, "-wal").st_size || sqlite_stat(path, "-journal").st_size;
}

sqlite3_file *sqlite_main_file(Session *session) {
  sqlite3_file *file = NULL;
  sqlite3_file_control(sqlite_of(session)->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  return file;
}

static bool is_unwritten(const struct stat *then, const struct stat *now) {
  return now->st_size == then->st_size && now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
         now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/* The layout is that of "WAL-mode File Format" in SQLite's documentation. */
static bool read_checkpoints(Session *session, Checkpoints *out) {
  enum { REGION_BYTES = 32768, SALTS = 32 / 4, BACKFILLED = 96 / 4, ATTEMPTED = 128 / 4 };
  sqlite3_file *file = sqlite_main_file(session);
  volatile void *region = NULL;
  if (file->pMethods->xShmMap(file, 0, REGION_BYTES, false, &region) != SQLITE_OK || !region)
    return false;
  const volatile uint32_t *words = region;
  *out = (Checkpoints){{words[SALTS], words[SALTS + 1]}, words[ATTEMPTED], words[BACKFILLED]};
  return true;
}

/* In WAL mode only a checkpoint writes the main file. So if that has changed between two looks,
 * and no checkpoint has run, something like `cp` has written it. */
static bool is_overwritten(Session *session) {
  Sqlite *sqlite = sqlite_of(session);
  Checkpoints before;
  Checkpoints after;
  if (sqlite->mode == STORE_READ || !sqlite->wal.st_ino || !read_checkpoints(session, &before))
    return false;
  struct stat now = sqlite_stat(session->name, "");
  if (!read_checkpoints(session, &after) || !is_same_file(&now, &sqlite->file))
    return false;
  if (sqlite->content.st_ino && !is_unwritten(&sqlite->content, &now) &&
      after.begun == after.finished && !memcmp(&after, &sqlite->checkpoints, sizeof after))
    return true;
  sqlite->checkpoints = before;
  sqlite->content = now;
  return false;
}

/* The log is left alone, since nobody knows whether it still fits the file. */
static bool check_content(Session *session, GError **error) {
  if (!is_overwritten(session))
    return true;
  sqlite3_db_config(sqlite_of(session)->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, NULL);
  return fail(error, ERROR_DATABASE,
              "%s was written by another program while in use; if that put another database in "
              "its place, remove its -wal and -shm files before anything opens it",
              session->name);
}

void sqlite_note_log(Session *session) {
  Sqlite *sqlite = sqlite_of(session);
  sqlite3_file *log = NULL;
  if (!sqlite->path || sqlite->wal.st_ino)
    return;
  sqlite3_file_control(sqlite->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
  if (!log || !log->pMethods)
    return;
  sqlite->wal = sqlite_stat(sqlite->path, "-wal");
  sqlite->shm = sqlite_stat(sqlite->path, "-shm");
  is_overwritten(session); /* the first look */
}

static bool is_in_place(const struct stat *opened, const char *path, const char *suffix) {
  struct stat now = sqlite_stat(path, suffix);
  return !opened->st_ino || is_same_file(opened, &now);
}

/* Another process has recreated the -wal or -shm file, and may have written. Our view of the log is
 * then stale, and writing could corrupt the database. */
static bool is_log_recreated(const Sqlite *sqlite) {
  if (!sqlite->wal.st_ino)
    return false;
  struct stat wal = sqlite_stat(sqlite->path, "-wal");
  struct stat shm = sqlite_stat(sqlite->path, "-shm");
  return wal.st_size &&
         (!is_same_file(&wal, &sqlite->wal) || (shm.st_ino && !is_same_file(&shm, &sqlite->shm)));
}

/* Checkpoints into the file that we have open, and truncates the log. That keeps a renamed database
 * complete, saves the commits of a deleted log, and stops our log from being replayed into a
 * replacement file. */
static void rescue_log(const Sqlite *sqlite) {
  if (is_log_recreated(sqlite))
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, NULL);
  else
    sqlite3_wal_checkpoint_v2(sqlite->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
}

bool sqlite_check_files(Session *session, GError **error) {
  Sqlite *sqlite = sqlite_of(session);
  if (!sqlite->path || !sqlite->is_ours || session->is_snapshot)
    return true;
  bool is_moved = !is_in_place(&sqlite->file, session->name, "");
  const char *lost = is_moved                                           ? "the file"
                     : !is_in_place(&sqlite->wal, sqlite->path, "-wal") ? "its -wal file"
                     : !is_in_place(&sqlite->shm, sqlite->path, "-shm") ? "its -shm file"
                                                                        : NULL;
  sqlite->files_checked_at = lost ? 0 : g_get_monotonic_time();
  if (!lost)
    return check_content(session, error);
  rescue_log(sqlite);
  sqlite->has_given_up = false;
  return fail(error, ERROR_DATABASE, "%s: %s was deleted, renamed or replaced while in use%s",
              session->name, lost,
              is_moved ? " (put it back first, or the next run will not know the objects)" : "");
}

bool sqlite_check_before_reading(Session *session, GError **error) {
  return g_get_monotonic_time() - sqlite_of(session)->files_checked_at <
             READERS_CHECK_MICROSECONDS ||
         sqlite_check_files(session, error);
}

/* Moved files are checked for after the commit, so that a renamed database gets the latest
 * results. */
bool sqlite_check_before_writing(Session *session, GError **error) {
  return is_log_recreated(sqlite_of(session)) ? sqlite_check_files(session, error)
                                              : check_content(session, error);
}

bool sqlite_check_snapshot(Session *session, GError **error) {
  if (!session->is_snapshot)
    return true;
  const struct stat *then = &sqlite_of(session)->file;
  struct stat now = sqlite_stat(session->name, "");
  return (is_same_file(&now, then) && is_unwritten(then, &now)) ||
         fail(error, ERROR_BUSY, "%s changed while it was being read; try again", session->name);
}
