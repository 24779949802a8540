/* Running SQL on a store. Private to db/. docs/postgresql.md says what runs on both databases. */
#pragma once

#include "db/codec.h"
#include "db/driver.h"
#include "db/tables.h"

enum { MOST_COLUMNS = 48 };

/* What an id stands for, when rows are copied to the past. */
typedef enum { PAST_STACK, PAST_RESOURCE, PAST_RESOURCES_OF_STACK, PAST_KINDS } PastKind;

struct Store {
  Session *session;
  Session *original; /* if `session` is a migrated copy of it, in memory */
  int64_t original_format;
  StoreConfig config; /* owns its location and formats */
  int readings;       /* open transactions and queries; store_renew() waits for 0 */
  Codec codec;
  bool is_new, is_writing;
  struct {
    int64_t root_id, deployment_id;
  } recording, looking_at; /* see history.h; zero if it is not */
  /* Rows written lately, by their ids' last bits. Each needs no second copy for that deployment. */
  struct {
    int64_t id, deployment_id;
  } written[256];
  StoreFence *fence;
  void *fence_data;
  GQueue deferred;
  /* SQL that was made from the tables' layouts. */
  const char *queries[QUERY_COUNT], *inserts[TABLE_EVENTS + 1], *updates[TABLE_EVENTS + 1];
  const char *past_queries[QUERY_COUNT], *past_copies[PAST_KINDS], *past_uses[PAST_KINDS];
  GString *scratch;
  GString *row_texts[MOST_COLUMNS]; /* what was encoded for each column of the row being written */
  /* Short texts decoded lately, by their hash. Rows repeat themselves, and then share a value. */
  struct {
    Value *text, *value;
  } recent[256];
  struct Blobs *blobs;
};

static inline void cursor_close(Cursor *cursor) { cursor->session->driver->close(cursor); }
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_close)

static inline Dialect sql_dialect(const Store *store) { return store->session->driver->dialect; }
/* For stored data that makes no sense. Gives false. */
bool sql_corrupt(Store *store, const char *what, GError **error);

/* `sql` is static, and the arguments outlive the cursor. `types` has a letter for each:
 *   i  int64_t                         t  const char *           b  GBytes *, for a BLOB column
 *   s  a string Value, maybe secret    j  any Value, as JSON
 * A NULL pointer is an SQL NULL. */
Cursor *sql_open(Store *store, const char *sql, const char *types, ...);
/* 1 at a row, 0 at the end, -1 after an error. */
int sql_step(Store *store, Cursor *cursor, GError **error);
/* Runs the cursor for its effect, and closes it. In a transaction its error may come later, from a
 * step or from the end. */
bool sql_finish(Store *store, Cursor *cursor, GError **error);
/* The first column of the first row, or 0 if there is none or on error. Closes the cursor. */
bool sql_integer(Store *store, Cursor *cursor, int64_t *out, GError **error);
/* The first column of every row, as an array of int64_t. Closes the cursor. */
GArray *sql_integers(Store *store, Cursor *cursor, GError **error);
/* Takes SQL that was put together, and gives it as static text. */
const char *sql_static(char *sql);

typedef bool CursorReader(Store *store, Cursor *cursor, void *data, GError **error);
/* Runs the cursor now, but may leave it unread until store_catch_up(), so that many share a round
 * trip. Takes the cursor, and copies `size` bytes of `data`. */
bool sql_defer(Store *store, Cursor *cursor, CursorReader *read, void *data, size_t size,
               GError **error);
void sql_drop_deferred(Store *store);

static inline void sql_bind(Cursor *cursor, int index, const Cell *cell) {
  cursor->session->driver->bind(cursor, index, cell);
}
Cell cell_of_text(const char *text);
/* Each is valid until the next one is made, since they share a buffer. */
Cell cell_of_string(Store *store, const Value *string);
Cell cell_of_value(Store *store, const Value *value);
Cell cell_of_column(Store *store, ColumnKind kind, const Value *value);
Cell cell_of_scratch(const Store *store, CellKind kind);

static inline Cell sql_column(Cursor *cursor, int column, CellKind expected) {
  return cursor->session->driver->column(cursor, column, expected);
}
static inline int64_t sql_column_integer(Cursor *cursor, int column) {
  return sql_column(cursor, column, CELL_INTEGER).integer;
}
/* Nullable, and borrowed until the next step. */
static inline const char *sql_column_text(Cursor *cursor, int column) {
  return sql_column(cursor, column, CELL_TEXT).bytes;
}
/* For a NOT NULL column. Returns "" if corruption has made it NULL. */
static inline const char *sql_column_required_text(Cursor *cursor, int column) {
  const char *text = sql_column_text(cursor, column);
  return text ? text : "";
}
/* What `s` and `j` stored. */
Value *sql_column_value(Store *store, Cursor *cursor, int column, GError **error);
Value *cell_to_string(Store *store, const Cell *cell, GError **error);
Value *cell_to_value(Store *store, const Cell *cell, GError **error);

/* Connects, without checking the format or the key. */
Store *store_connect(const StoreConfig *config, StoreMode mode, GError **error);
/* A reader that works on a copy or a snapshot opens the database again if that has changed. */
bool store_renew(Store *store, GError **error);
/* The value that a database stores to recognise its key. */
Digest key_check_of(const Cipher *cipher);
bool key_report_missing(const Store *store, GError **error); /* gives false */
/* In a writing transaction: fails if another process has changed the key. `stored` is nullable. */
bool key_require_unchanged(Store *store, const char *stored, GError **error);
/* The same, for a transaction that reserves no id: it reads what is stored. */
bool key_confirm(Store *store, GError **error);
/* Fails with ERROR_BUSY if any stack is being changed. `advice` ends the message. */
bool store_require_idle(Store *store, const char *advice, GError **error);
bool store_compact(Store *store, GError **error);
bool location_check(const char *location, GError **error);
/* Gives an empty database the format and the rows of `source`. */
bool format_clone(Session *target, Session *source, const char *const *formats, GError **error);
/* In a transaction of each. */
bool rows_copy(Session *target, Session *source, GError **error);
bool views_drop(Session *session, GError **error);
bool views_create(Session *session, GError **error);
/* Decodes every row. */
bool table_scan(Store *store, Table table, GError **error);

/* past.c. While recording: copies the rows to the past, unless this deployment has done so. */
bool past_keep(Store *store, PastKind kind, int64_t id, GError **error);
void past_note_written(Store *store, int64_t id);
/* After past_keep(), for a root that is about to be deleted: keeps a permanent record of it. */
bool past_keep_destroyed_root(Store *store, int64_t root_id, GError **error);
/* For an UPDATE whose parameter `slot` is the deployment that is recorded. A `hearth metadata`
 * beside a run may have written the row under a later id. */
#define ADVANCE_SINCE(slot) "since = CASE WHEN since > " slot " THEN since ELSE " slot " END"

/* messages.c */
bool messages_rekey(Store *store, const Cipher *cipher, GError **error);

/* inputs.c */
/* Deletes those that neither the root's row nor its deployments name; with `all`, every one. */
bool inputs_prune(Store *store, int64_t root_id, bool all, GError **error);
/* Once their files have their new digests. */
bool inputs_rekey(Store *store, const Cipher *cipher, GError **error);
