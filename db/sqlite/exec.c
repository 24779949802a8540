/* Running the driver's own SQL, and turning SQLite's errors into ours. */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

enum { LONGEST_WAIT_SECONDS = 120 };

int sqlite_wait(void *session, int tries) {
  Sqlite *sqlite = sqlite_of(session);
  gint64 now = g_get_monotonic_time();
  if (tries == 0)
    sqlite->busy_since = now;
  gint64 waited = now - sqlite->busy_since;
  /* Wait briefly even when interrupted, which is enough for another process's ordinary commit. */
  sqlite->has_given_up =
      waited >= WAIT_SLICE_MICROSECONDS / 2 && waiter_gives_up(&sqlite->base.waiter);
  if (sqlite->has_given_up || waited / G_USEC_PER_SEC >= LONGEST_WAIT_SECONDS)
    return false;
  g_usleep(CLAMP(waited, G_TIME_SPAN_MILLISECOND, WAIT_SLICE_MICROSECONDS));
  return true;
}

bool sqlite_fail(Session *session, GError **error) {
  sqlite3 *db = sqlite_of(session)->db;
  int code = sqlite_of(session)->failure_code = sqlite3_errcode(db);
  if (sqlite_of(session)->has_given_up) {
    sqlite_of(session)->has_given_up = false;
    return session_gave_up(session, error);
  }
  if (!sqlite_check_snapshot(session, error))
    return false;
  int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(db) : 0;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
    return session_corrupt(session, sqlite3_errmsg(db), error);
  return fail(error, ERROR_DATABASE, "%s: %s%s%s", session->name, sqlite3_errmsg(db),
              cause ? ": " : "", cause ? g_strerror(cause) : "");
}

bool sqlite_script(Session *session, const char *sql, GError **error) {
  return sqlite3_exec(sqlite_of(session)->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
         sqlite_fail(session, error);
}

bool sqlite_read_integer(Session *session, const char *sql, int64_t *out, GError **error) {
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(sqlite_of(session)->db, sql, -1, &statement, NULL);
  int result = statement ? sqlite3_step(statement) : SQLITE_ERROR;
  *out = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
  bool ok = result == SQLITE_ROW || result == SQLITE_DONE || sqlite_fail(session, error);
  sqlite3_finalize(statement);
  return ok;
}
