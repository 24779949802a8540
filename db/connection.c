#include "db/connection.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

/* Each holds its whole result until it is read. */
enum { MOST_DEFERRED = 512 };

bool sql_corrupt(Store *store, const char *what, GError **error) {
  return session_corrupt(store->session, what, error);
}

Cell cell_of_text(const char *text) {
  return (Cell){CELL_TEXT, .is_null = !text, .bytes = text, .length = text ? strlen(text) : 0};
}

Cell cell_of_scratch(const Store *store, CellKind kind) {
  return (Cell){kind, .is_transient = true, .bytes = store->scratch->str,
                .length = store->scratch->len};
}

Cell cell_of_value(Store *store, const Value *value) {
  if (!value)
    return cell_of_text(NULL);
  codec_encode(&store->codec, g_string_truncate(store->scratch, 0), value);
  return cell_of_scratch(store, CELL_TEXT);
}

Cell cell_of_string(Store *store, const Value *string) {
  if (value_is(string, VALUE_STRING) && !value_is_secret(string))
    return (Cell){CELL_TEXT, .bytes = value_text(string), .length = string->length};
  Cell cell = cell_of_value(store, string);
  cell.kind = CELL_CODED;
  return cell;
}

Cell cell_of_column(Store *store, ColumnKind kind, const Value *value) {
  if (!value || kind < COLUMN_DATA)
    return (kind == COLUMN_TEXT ? cell_of_string : cell_of_value)(store, value);
  codec_encode_large(&store->codec, g_string_truncate(store->scratch, 0), value);
  if (kind == COLUMN_PRIVATE)
    codec_seal(&store->codec, store->scratch, 0);
  return cell_of_scratch(store, CELL_TEXT);
}

static Cell cell_of_bytes(GBytes *bytes) {
  gsize length = 0;
  const char *data = bytes ? g_bytes_get_data(bytes, &length) : NULL;
  return (Cell){CELL_BYTES, .is_null = !bytes, .bytes = data ? data : "", .length = length};
}

static Cell next_argument(Store *store, char type, va_list *arguments) {
  if (type == 'i')
    return (Cell){CELL_INTEGER, .integer = va_arg(*arguments, int64_t)};
  if (type == 't')
    return cell_of_text(va_arg(*arguments, const char *));
  if (type == 'b')
    return cell_of_bytes(va_arg(*arguments, GBytes *));
  g_assert(type == 's' || type == 'j');
  return (type == 's' ? cell_of_string : cell_of_value)(store, va_arg(*arguments, const Value *));
}

Cursor *sql_open(Store *store, const char *sql, const char *types, ...) {
  Cursor *cursor = store->session->driver->open(store->session, sql);
  va_list arguments;
  va_start(arguments, types);
  for (int i = 0; types[i]; i++) {
    Cell cell = next_argument(store, types[i], &arguments);
    sql_bind(cursor, i, &cell);
  }
  va_end(arguments);
  return cursor;
}

int sql_step(Store *store, Cursor *cursor, GError **error) {
  int result = store->session->driver->step(cursor, error);
  store->session->stats->rows_read += result > 0;
  return result;
}

bool sql_finish(Store *store, Cursor *cursor, GError **error) {
  bool ok = store->session->driver->run(cursor, error);
  cursor_close(cursor);
  return ok;
}

bool sql_integer(Store *store, Cursor *cursor, int64_t *out, GError **error) {
  int result = sql_step(store, cursor, error);
  int64_t first = result > 0 ? sql_column_integer(cursor, 0) : 0;
  while (result > 0)
    result = sql_step(store, cursor, error);
  cursor_close(cursor);
  *out = result == 0 ? first : 0;
  return result == 0;
}

GArray *sql_integers(Store *store, Cursor *cursor, GError **error) {
  g_autoptr(GArray) integers = g_array_new(false, false, sizeof(int64_t));
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    g_array_append_vals(integers, &(int64_t){sql_column_integer(cursor, 0)}, 1);
  cursor_close(cursor);
  return result == 0 ? g_steal_pointer(&integers) : NULL;
}

const char *sql_static(char *sql) {
  const char *lasting = g_intern_string(sql);
  g_free(sql);
  return lasting;
}

typedef struct {
  Cursor *cursor;
  CursorReader *read;
  void *data;
} Deferred;

static void deferred_free(gpointer data) {
  Deferred *deferred = data;
  cursor_close(deferred->cursor);
  g_free(deferred->data);
  g_free(deferred);
}

bool sql_defer(Store *store, Cursor *cursor, CursorReader *read, void *data, size_t size,
               GError **error) {
  if (!store->session->driver->send) {
    bool ok = read(store, cursor, data, error);
    cursor_close(cursor);
    return ok;
  }
  store->session->driver->send(cursor);
  Deferred deferred = {cursor, read, g_memdup2(data, size)};
  g_queue_push_tail(&store->deferred, g_memdup2(&deferred, sizeof deferred));
  return store->deferred.length < MOST_DEFERRED || store_catch_up(store, error);
}

bool store_catch_up(Store *store, GError **error) {
  bool ok = true;
  for (Deferred *next; (next = g_queue_pop_head(&store->deferred)); deferred_free(next))
    ok = ok && next->read(store, next->cursor, next->data, error);
  return ok;
}

void sql_drop_deferred(Store *store) { g_queue_clear_full(&store->deferred, deferred_free); }

static Value *decode(Store *store, const char *text, size_t length, GError **error) {
  g_autoptr(GError) cause = NULL;
  Value *value = codec_decode(&store->codec, text, length, &cause);
  if (!value && cause->code == ERROR_DATABASE)
    g_propagate_error(error, g_steal_pointer(&cause));
  else if (!value)
    sql_corrupt(store, cause->message, error);
  return value;
}

Value *cell_to_value(Store *store, const Cell *cell, GError **error) {
  const size_t longest_kept = 256;
  if (cell->is_null || cell->length > longest_kept)
    return decode(store, cell->is_null ? "" : cell->bytes, cell->length, error);
  g_autoptr(Value) key = value_string_sized(cell->bytes, cell->length);
  size_t slot = value_string_hash(key) % G_N_ELEMENTS(store->recent);
  if (!store->recent[slot].value || !value_string_equal(key, store->recent[slot].text)) {
    value_replace(&store->recent[slot].text, g_steal_pointer(&key));
    value_replace(&store->recent[slot].value, decode(store, cell->bytes, cell->length, error));
  }
  return value_ref(store->recent[slot].value);
}

Value *cell_to_string(Store *store, const Cell *cell, GError **error) {
  if (cell->is_null || cell->kind == CELL_CODED)
    return cell_to_value(store, cell, error);
  if (text_is_utf8(cell->bytes, cell->length))
    return value_string_sized(cell->bytes, cell->length);
  sql_corrupt(store, "a text is not UTF-8", error);
  return NULL;
}

Value *sql_column_value(Store *store, Cursor *cursor, int column, GError **error) {
  Cell cell = sql_column(cursor, column, CELL_TEXT);
  return cell_to_value(store, &cell, error);
}
