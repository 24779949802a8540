/* The SQLite driver. */
#pragma once

#include "db/driver.h"

#include <sqlite3.h>
#include <sys/stat.h>

extern const Driver sqlite_driver;

/* An empty database, under the other's name. */
Session *sqlite_in_memory(const Session *other);
/* Into a draft (base/draft.h). */
bool sqlite_backup(Session *session, const char *path, GError **error);
/* Call before and after filling a draft, which gets no journal or WAL files meanwhile. */
void sqlite_begin_draft(Session *session);
bool sqlite_end_draft(Session *session, GError **error);
/* Tells whether the database at this path has a log or a journal with anything in it. */
bool sqlite_has_log(const char *path);

/* The rest is for the driver's own files. */

/* From the log's index: which log it is, and how many of its frames checkpoints have begun and
 * finished copying into the main file. */
typedef struct {
  uint32_t salts[2], begun, finished;
} Checkpoints;

typedef struct {
  Session base;
  char *path; /* with links resolved; the side files are named after it. NULL in memory */
  StoreMode mode;
  sqlite3 *db;
  GHashTable *cursors; /* by the address of their SQL */
  bool is_ours, is_draft;
  int64_t data_version; /* when an older format was last seen */

  int failure_code; /* SQLite's, of the latest failure */
  gint64 busy_since;
  bool has_given_up; /* until that has been reported */

  struct stat file, wal, shm; /* as they were when opened; zero until then */
  gint64 files_checked_at;
  Checkpoints checkpoints; /* at the latest check, and the main file just after that */
  struct stat content;

  int locking_fd, probing_fd; /* on the database's file; -1 until needed */
  GPtrArray *locks;
} Sqlite;

static inline Sqlite *sqlite_of(Session *session) { return (Sqlite *)session; }

/* exec.c */

/* SQLite's busy handler: sleeps a little, and tells whether to try again. `tries` is 0 at first. */
int sqlite_wait(void *session, int tries);
/* Gives false after setting the error from the connection's. */
bool sqlite_fail(Session *session, GError **error);
bool sqlite_script(Session *session, const char *sql, GError **error);
/* The first column of the first row, or 0 if there is none. */
bool sqlite_read_integer(Session *session, const char *sql, int64_t *out, GError **error);

/* open.c */

bool sqlite_open_file(Session *session, GError **error);
/* After a reader's first read has failed: tells whether it is now open in a way that writes no side
 * file, and so is worth trying again. */
bool sqlite_reopen_read_only(Session *session);
/* It reads through SQLite's descriptor, since closing one of our own would drop SQLite's locks. */
bool sqlite_read_header(Session *session, uint8_t *header, int size);

/* format.c */

bool sqlite_read_format(Session *session, int64_t newest, int64_t *version, GError **error);
bool sqlite_adopt(Session *session, StoreMode mode, int64_t version, GError **error);
bool sqlite_write_format(Session *session, int64_t version, GError **error);
bool sqlite_has_changed(Session *session);

/* files.c */

/* Of the file at `path` with this suffix. All zero if there is none. */
struct stat sqlite_stat(const char *path, const char *suffix);
static inline bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}
sqlite3_file *sqlite_main_file(Session *session);
/* Remembers the log's files, once SQLite has opened them. */
void sqlite_note_log(Session *session);
/* Fails if the database or its log is no longer at its name, or was overwritten. */
bool sqlite_check_files(Session *session, GError **error);
bool sqlite_check_before_reading(Session *session, GError **error);
bool sqlite_check_before_writing(Session *session, GError **error);
/* Fails with ERROR_BUSY if a snapshot's file has changed, so that what was read may be torn. */
bool sqlite_check_snapshot(Session *session, GError **error);

/* lock.c */

/* As a session starts, and after its connection is closed. */
void sqlite_locks_init(Session *session);
void sqlite_locks_clear(Session *session);
void *sqlite_lock(Session *session, const char *stack, GError **error);
void sqlite_unlock(void *held);
char *sqlite_holder(Session *session, const char *stack);
/* Takes the session's locks again on a lock file that was removed. */
bool sqlite_renew_locks(Session *session, GError **error);
