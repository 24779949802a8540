/* The SQLite side of a store. Private to db/. */
#pragma once

#include "db/codec.h"
#include "db/store.h"

#include <sqlite3.h>

struct Store {
  sqlite3 *db;
  char *path;
  Stats *stats;
  Codec codec;
  bool is_new, is_writing;
  GHashTable *statements; /* by the address of their SQL, which is static */
  sqlite3_stmt *queries[QUERY_COUNT], *inserts[TABLE_EVENTS + 1], *updates[TABLE_EVENTS + 1];
  GString *scratch;
  /* Short texts decoded lately, by their hash. Rows repeat themselves, and then share a value. */
  struct {
    Value *text, *value;
  } recent[256];
  struct Blobs *blobs;
};

/* A statement that is reset when it goes out of scope. NULL if it could not be prepared. */
typedef sqlite3_stmt Cursor;
static inline void cursor_close(Cursor *cursor) { sqlite3_reset(cursor); }
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_close)

/* Gives false after setting the error from the connection's. */
bool sql_fail(Store *store, GError **error);
/* For stored data that makes no sense. */
bool sql_corrupt(Store *store, const char *what, GError **error);
bool sql_script(Store *store, const char *sql, GError **error);

/* `sql` is static. `types` has a letter for each argument: i for int64_t, t for a string. */
Cursor *sql_open(Store *store, const char *sql, const char *types, ...);
/* 1 at a row, 0 at the end, -1 after an error. Takes a NULL cursor as one. */
int sql_step(Store *store, Cursor *cursor, GError **error);
/* Runs the cursor to its end, and closes it. */
bool sql_finish(Store *store, Cursor *cursor, GError **error);
/* The first column of the first row, or 0 if there is none. Closes the cursor. */
bool sql_integer(Store *store, Cursor *cursor, int64_t *out, GError **error);
Value *sql_column_value(Store *store, Cursor *cursor, int column, GError **error);

bool store_has_wal(const Store *store);
bool format_open(Store *store, const char *const *formats, StoreMode mode, GError **error);
/* Decodes every row. */
bool table_scan(Store *store, Table table, GError **error);

/* Content stored by digest. A blob lives as long as some row uses it. */
void blobs_attach(Store *store);
void blobs_detach(Store *store);
bool blobs_write(Store *store, const char *digest, GBytes *content, GError **error);
GBytes *blobs_read(Store *store, const char *digest, GError **error);
/* `path` names an input's file, and is empty for a value. */
bool blobs_use(Store *store, int64_t owner_id, const char *path, const char *digest,
               GError **error);
/* Writes the blobs of the row just encoded, as used by it. */
bool blobs_settle(Store *store, int64_t owner_id, GError **error);
bool blobs_release(Store *store, int64_t owner_id, GError **error);
bool blobs_release_resources(Store *store, int64_t stack_id, GError **error);
/* As a transaction ends: if `ok`, deletes the blobs that lost their last use. */
bool blobs_sweep(Store *store, bool ok, GError **error);
