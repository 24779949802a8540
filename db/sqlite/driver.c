/* The driver: sessions, transactions and cursors. */
#include "db/sqlite/sqlite.h"

typedef struct {
  Cursor base;
  sqlite3_stmt *statement; /* NULL if it could not be prepared */
} SqliteCursor;

static sqlite3_stmt *statement_of(Cursor *cursor) { return ((SqliteCursor *)cursor)->statement; }

/* SQLite's memory statistics take a lock at every allocation. This has no effect once it has
 * started. */
static gpointer configure_sqlite(G_GNUC_UNUSED gpointer unused) {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
  return NULL;
}

/* Takes the name. */
static Sqlite *sqlite_new(char *name, Stats *stats, Waiter waiter) {
  static GOnce configured = G_ONCE_INIT;
  g_once(&configured, configure_sqlite, NULL);
  Sqlite *sqlite = g_new0(Sqlite, 1);
  sqlite->base =
      (Session){.driver = &sqlite_driver, .name = name, .stats = stats, .waiter = waiter};
  sqlite_locks_init(&sqlite->base);
  sqlite->cursors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return sqlite;
}

static void close_session(Session *session) {
  Sqlite *sqlite = sqlite_of(session);
  for (sqlite3_stmt *left; sqlite->db && (left = sqlite3_next_stmt(sqlite->db, NULL));)
    sqlite3_finalize(left);
  sqlite_check_files(session, NULL); /* to checkpoint the log if its files were moved */
  sqlite3_close(sqlite->db);
  sqlite_locks_clear(session);
  g_free(sqlite->path);
  g_hash_table_unref(sqlite->cursors);
  g_free(session->name);
  g_free(sqlite);
}

static Session *open_session(const StoreConfig *config, StoreMode mode, GError **error) {
  /* An absolute name is never a URI, nor ":memory:". */
  Sqlite *sqlite =
      sqlite_new(g_canonicalize_filename(config->location, NULL), config->stats, waiter_of(config));
  sqlite->mode = mode;
  if (sqlite_open_file(&sqlite->base, error))
    return &sqlite->base;
  close_session(&sqlite->base);
  return NULL;
}

Session *sqlite_in_memory(const Session *other) {
  Sqlite *sqlite = sqlite_new(g_strdup(other->name), other->stats, other->waiter);
  sqlite3_open(":memory:", &sqlite->db);
  sqlite->is_ours = true;
  return &sqlite->base;
}

static bool begin(Session *session, bool writes, GError **error) {
  if (!writes)
    return sqlite_check_before_reading(session, error) && sqlite_script(session, "BEGIN", error);
  if (!sqlite_check_before_writing(session, error) || !sqlite_renew_locks(session, error) ||
      !sqlite_script(session, "BEGIN IMMEDIATE", error))
    return false;
  sqlite_note_log(session);
  return true;
}

static bool end(Session *session, bool commits, GError **error) {
  sqlite3 *db = sqlite_of(session)->db;
  bool writes = sqlite3_txn_state(db, NULL) == SQLITE_TXN_WRITE;
  bool ok = commits && sqlite_script(session, "COMMIT", error);
  if (!sqlite3_get_autocommit(db))
    sqlite_script(session, "ROLLBACK", NULL);
  return ok && (!writes || sqlite_check_files(session, error));
}

static bool compact(Session *session, GError **error) {
  if (!sqlite_check_before_writing(session, error) ||
      !sqlite_script(session, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)", error))
    return false;
  sqlite_note_log(session);
  return true;
}

static Cursor *open_cursor(Session *session, const char *sql) {
  Sqlite *sqlite = sqlite_of(session);
  SqliteCursor *cursor = g_hash_table_lookup(sqlite->cursors, sql);
  if (!cursor) {
    cursor = g_memdup2(&(SqliteCursor){.base = {session}}, sizeof *cursor);
    g_hash_table_insert(sqlite->cursors, (gpointer)sql, cursor);
  }
  if (!cursor->statement)
    sqlite3_prepare_v2(sqlite->db, sql, -1, &cursor->statement, NULL);
  return &cursor->base;
}

/* Bytes that are text are stored as text, for the sake of whoever reads them with sqlite3. */
static void bind(Cursor *cursor, int index, const Cell *cell) {
  sqlite3_stmt *statement = statement_of(cursor);
  sqlite3_destructor_type keeping = cell->is_transient ? SQLITE_TRANSIENT : SQLITE_STATIC;
  int slot = index + 1;
  if (cell->is_null || slot > sqlite3_bind_parameter_count(statement))
    return; /* a cursor starts with every parameter NULL */
  if (cell->kind == CELL_INTEGER)
    sqlite3_bind_int64(statement, slot, cell->integer);
  else if (cell->kind == CELL_TEXT ||
           (cell->kind == CELL_BYTES && g_utf8_validate_len(cell->bytes, cell->length, NULL)))
    sqlite3_bind_text64(statement, slot, cell->bytes, cell->length, keeping, SQLITE_UTF8);
  else
    sqlite3_bind_blob64(statement, slot, cell->bytes, cell->length, keeping);
}

static int step(Cursor *cursor, GError **error) {
  Session *session = cursor->session;
  sqlite3 *db = sqlite_of(session)->db;
  sqlite3_stmt *statement = statement_of(cursor);
  if (!statement)
    return sqlite_fail(session, error) - 1;
  bool is_alone = sqlite3_get_autocommit(db); /* and so a transaction of its own */
  if (is_alone && !sqlite3_stmt_busy(statement) &&
      !(sqlite3_stmt_readonly(statement) ? sqlite_check_before_reading
                                         : sqlite_check_before_writing)(session, error))
    return -1;
  int result = sqlite3_step(statement);
  if (result != SQLITE_ROW && result != SQLITE_DONE)
    return sqlite_fail(session, error) - 1;
  if (!sqlite_check_snapshot(session, error))
    return -1;
  if (result == SQLITE_ROW || sqlite3_stmt_readonly(statement))
    return result == SQLITE_ROW;
  session->stats->rows_written += sqlite3_changes(db);
  return !is_alone || sqlite_check_files(session, error) ? 0 : -1;
}

static bool run(Cursor *cursor, GError **error) {
  int result;
  while ((result = step(cursor, error)) > 0)
    ;
  return result == 0;
}

static Cell column(Cursor *cursor, int index, CellKind expected) {
  sqlite3_stmt *statement = statement_of(cursor);
  int type = sqlite3_column_type(statement, index);
  if (type == SQLITE_NULL)
    return (Cell){expected, .is_null = true};
  if (expected == CELL_INTEGER)
    return (Cell){expected, .integer = sqlite3_column_int64(statement, index)};
  const char *bytes = (const char *)sqlite3_column_text(statement, index);
  return (Cell){expected == CELL_TEXT && type == SQLITE_BLOB ? CELL_CODED : expected,
                .bytes = bytes ? bytes : "", .length = sqlite3_column_bytes(statement, index)};
}

static void close_cursor(Cursor *cursor) {
  sqlite3_stmt *statement = statement_of(cursor);
  sqlite3_reset(statement);
  if (statement)
    sqlite3_clear_bindings(statement);
}

const Driver sqlite_driver = {
    .dialect = DIALECT_SQLITE,
    .catalog = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c "
               "WHERE t.type = 'table' ORDER BY t.name, c.cid",
    .connect = open_session,
    .disconnect = close_session,
    .has_changed = sqlite_has_changed,
    .read_format = sqlite_read_format,
    .adopt = sqlite_adopt,
    .write_format = sqlite_write_format,
    .define = sqlite_script,
    .compact = compact,
    .begin = begin,
    .end = end,
    .open = open_cursor,
    .bind = bind,
    .step = step,
    .run = run,
    .column = column,
    .close = close_cursor,
    .lock = sqlite_lock,
    .unlock = sqlite_unlock,
    .holder = sqlite_holder,
};
