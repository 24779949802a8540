/* The SQLite driver. */
#pragma once

#include "db/driver.h"

#include <sqlite3.h>

extern const Driver sqlite_driver;

/* An empty database, under the other's name. */
Session *sqlite_in_memory(const Session *other);
/* Into a file that is empty. */
bool sqlite_backup(Session *session, const char *path, GError **error);

/* The rest is for the driver's own files. */

typedef struct {
  Session base;
  sqlite3 *db;
  GHashTable *cursors; /* by the address of their SQL */
  bool is_ours;
  gint64 busy_since;
  bool has_given_up; /* until that has been reported */
} Sqlite;

static inline Sqlite *sqlite_of(Session *session) { return (Sqlite *)session; }

/* SQLite's busy handler: sleeps a little, and tells whether to try again. `tries` is 0 at first. */
int sqlite_wait(void *session, int tries);
/* Gives false after setting the error from the connection's. */
bool sqlite_fail(Session *session, GError **error);
bool sqlite_script(Session *session, const char *sql, GError **error);
/* The first column of the first row, or 0 if there is none. */
bool sqlite_read_integer(Session *session, const char *sql, int64_t *out, GError **error);

bool sqlite_open_file(Session *session, StoreMode mode, GError **error);
bool sqlite_read_format(Session *session, int64_t newest, int64_t *version, GError **error);
bool sqlite_adopt(Session *session, StoreMode mode, int64_t version, GError **error);
bool sqlite_write_format(Session *session, int64_t version, GError **error);

void *sqlite_lock(Session *session, const char *stack, GError **error);
void sqlite_unlock(void *lock);
char *sqlite_holder(Session *session, const char *stack);
