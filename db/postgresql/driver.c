/* The driver: sessions and cursors. */
#include "db/postgresql/postgresql.h"

#include <string.h>

enum { OID_BOOLEAN = 16, OID_BYTEA = 17, OID_BIGINT = 20, OID_TEXT = 25 };

typedef struct {
  Cursor base;
  const char *sql;
  Arguments arguments;
  bool is_sent;
  PGresult *result;
  int row;
  GPtrArray *decoded; /* of this row */
} ServerCursor;

static ServerCursor *own(Cursor *cursor) { return (ServerCursor *)cursor; }

static Cursor *open_cursor(Session *session, const char *sql) {
  ServerCursor *cursor = g_new(ServerCursor, 1);
  *cursor = (ServerCursor){.base = {session},
                           .sql = sql,
                           .arguments.bytes = g_string_new(NULL),
                           .row = -1,
                           .decoded = g_ptr_array_new_with_free_func(g_free)};
  return &cursor->base;
}

static void bind(Cursor *cursor, int index, const Cell *cell) {
  Arguments *arguments = &own(cursor)->arguments;
  GString *bytes = arguments->bytes;
  g_assert(index < MOST_ARGUMENTS);
  for (; arguments->count <= index; arguments->count++) { /* a statement may skip some */
    arguments->types[arguments->count] = OID_TEXT;
    arguments->lengths[arguments->count] = -1;
  }
  arguments->types[index] = cell->kind == CELL_INTEGER ? OID_BIGINT
                            : cell->kind == CELL_BYTES ? OID_BYTEA
                                                       : OID_TEXT;
  if (cell->is_null)
    return;
  arguments->offsets[index] = bytes->len;
  if (cell->kind == CELL_INTEGER)
    g_string_append_len(bytes, (const char *)&(gint64){GINT64_TO_BE(cell->integer)},
                        sizeof(gint64));
  else if (cell->kind == CELL_BYTES)
    g_string_append_len(bytes, cell->bytes, (gssize)cell->length);
  else
    dialect_append_text(bytes, cell);
  arguments->lengths[index] = (int)(bytes->len - arguments->offsets[index]);
}

static void queue(ServerCursor *cursor, PGresult **out) {
  pipeline_queue(postgresql_of(cursor->base.session), cursor->sql, &cursor->arguments, out);
}

static void send_cursor(Cursor *cursor) {
  if (own(cursor)->is_sent || !postgresql_of(cursor->session)->is_in_transaction)
    return;
  own(cursor)->is_sent = true;
  queue(own(cursor), &own(cursor)->result);
}

static bool writes(const char *sql) {
  return strstr(sql, "INSERT ") || strstr(sql, "UPDATE ") || strstr(sql, "DELETE ");
}

/* A query can be repeated on a new connection. A write gets a transaction of its own. */
static bool run_alone(ServerCursor *cursor, GError **error) {
  Session *session = cursor->base.session;
  Postgresql *server = postgresql_of(session);
  if (writes(cursor->sql)) {
    if (!postgresql_begin(session, true, error))
      return false;
    queue(cursor, &cursor->result);
    return postgresql_end(session, true, error);
  }
  server->has_given_up = false;
  for (int tries = 0; tries == 0 || (tries == 1 && postgresql_recover(server)); tries++) {
    g_clear_pointer(&cursor->result, PQclear);
    queue(cursor, &cursor->result);
    pipeline_drain(server);
  }
  return postgresql_report(server, error);
}

static bool fetch(ServerCursor *cursor, GError **error) {
  Postgresql *server = postgresql_of(cursor->base.session);
  if (!server->is_in_transaction)
    return run_alone(cursor, error);
  send_cursor(&cursor->base);
  pipeline_drain(server);
  return postgresql_report(server, error);
}

static int step(Cursor *base, GError **error) {
  ServerCursor *cursor = own(base);
  if (!cursor->result && !fetch(cursor, error))
    return -1;
  g_ptr_array_set_size(cursor->decoded, 0);
  return ++cursor->row < PQntuples(cursor->result);
}

static bool run(Cursor *cursor, GError **error) {
  Postgresql *server = postgresql_of(cursor->session);
  if (own(cursor)->result)
    return true;
  if (!server->is_in_transaction)
    return run_alone(own(cursor), error);
  queue(own(cursor), NULL);
  return postgresql_report(server, error);
}

static Cell read_bytea(const char *text, GPtrArray *keep) {
  size_t length = 0;
  unsigned char *raw = PQunescapeBytea((const unsigned char *)text, &length);
  char *bytes = g_string_free(g_string_new_len((const char *)raw, (gssize)length), false);
  PQfreemem(raw);
  g_ptr_array_add(keep, bytes);
  return (Cell){CELL_BYTES, .bytes = bytes, .length = length};
}

static Cell column(Cursor *base, int index, CellKind expected) {
  const ServerCursor *cursor = own(base);
  if (PQgetisnull(cursor->result, cursor->row, index))
    return (Cell){expected, .is_null = true};
  const char *text = PQgetvalue(cursor->result, cursor->row, index);
  Oid type = PQftype(cursor->result, index);
  if (expected == CELL_INTEGER)
    return (Cell){expected,
                  .integer = type == OID_BOOLEAN ? *text == 't' : g_ascii_strtoll(text, NULL, 10)};
  if (type == OID_BYTEA)
    return read_bytea(text, cursor->decoded);
  return dialect_read_text(text, PQgetlength(cursor->result, cursor->row, index), cursor->decoded);
}

static void close_cursor(Cursor *base) {
  ServerCursor *cursor = own(base);
  if (cursor->is_sent && !cursor->result) /* the pipeline may still point here */
    pipeline_drain(postgresql_of(base->session));
  PQclear(cursor->result);
  g_string_free(cursor->arguments.bytes, true);
  g_ptr_array_unref(cursor->decoded);
  g_free(cursor);
}

static void close_session(Session *session) {
  Postgresql *server = postgresql_of(session);
  locks_release_all(server);
  PQfinish(server->connection);
  pipeline_clear(server);
  g_ptr_array_unref(server->locks);
  g_clear_error(&server->failure);
  g_free(server->url);
  g_free(session->name);
  g_free(server);
}

static Session *open_session(const StoreConfig *config, StoreMode mode, GError **error) {
  Postgresql *server = g_new0(Postgresql, 1);
  server->base = (Session){.driver = &postgresql_driver,
                           .name = store_describe(config->location),
                           .stats = config->stats,
                           .waiter = waiter_of(config)};
  server->url = g_strdup(config->location);
  server->is_read_only = mode == STORE_READ;
  server->locks = g_ptr_array_new();
  pipeline_init(server);
  if (postgresql_connect(server, error))
    return &server->base;
  close_session(&server->base);
  return NULL;
}

static void rest(Session *session) {
  Postgresql *server = postgresql_of(session);
  if (!server->locks->len)
    g_clear_pointer(&server->connection, PQfinish);
}

static bool define(Session *session, const char *sql, GError **error) {
  g_autofree char *translated = dialect_of_schema(sql);
  return postgresql_script(postgresql_of(session), translated, error);
}

const Driver postgresql_driver = {
    .dialect = DIALECT_POSTGRESQL,
    .catalog = "SELECT relname, attname, CASE atttypid WHEN 'bigint'::regtype THEN 'INTEGER' "
               "WHEN 'text'::regtype THEN 'TEXT' ELSE 'BLOB' END "
               "FROM pg_class c JOIN pg_attribute ON attrelid = c.oid "
               "WHERE relnamespace = 'hearth'::regnamespace AND relkind = 'r' AND attnum > 0 "
               "AND NOT attisdropped AND NOT starts_with(relname, 'hearth_') "
               "ORDER BY relname, attnum",
    .connect = open_session,
    .disconnect = close_session,
    .rest = rest,
    .read_format = postgresql_read_format,
    .write_format = postgresql_write_format,
    .define = define,
    .adapt_indexes = postgresql_adapt_indexes,
    .begin = postgresql_begin,
    .end = postgresql_end,
    .open = open_cursor,
    .bind = bind,
    .send = send_cursor,
    .step = step,
    .run = run,
    .column = column,
    .close = close_cursor,
    .lock = postgresql_lock,
    .unlock = postgresql_unlock,
    .holder = postgresql_holder,
};
