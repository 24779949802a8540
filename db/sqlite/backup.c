/* Copying a database page by page. */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

/* Gives SQLITE_DONE, or what went wrong. */
static int copy_pages(sqlite3 *copy, sqlite3 *source) {
  int result = sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
  sqlite3_backup *backup =
      result == SQLITE_OK ? sqlite3_backup_init(copy, "main", source, "main") : NULL;
  result = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
  sqlite3_backup_finish(backup);
  return result;
}

bool sqlite_backup(Session *session, const char *path, GError **error) {
  sqlite3 *copy = NULL;
  int result = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL);
  if (result == SQLITE_OK)
    result = copy_pages(copy, sqlite_of(session)->db);
  sqlite3_close(copy);
  if (sqlite_of(session)->has_given_up)
    return sqlite_fail(session, error);
  return sqlite_check_snapshot(session, error) &&
         (result == SQLITE_DONE || fail(error, ERROR_DATABASE, "%s", sqlite3_errstr(result)));
}
