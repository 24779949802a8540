/* Copying every row to another database. Rows go as stored, so what is encrypted stays so. */
#include "db/connection.h"

#include <string.h>

typedef struct {
  char *name;
  GString *columns, *slots; /* as SQL lists them */
  GByteArray *kinds;        /* CellKind */
} Shape;

static void shape_free(gpointer data) {
  Shape *shape = data;
  g_free(shape->name);
  g_string_free(shape->columns, true);
  g_string_free(shape->slots, true);
  g_byte_array_unref(shape->kinds);
  g_free(shape);
}

static void add_column(GPtrArray *shapes, const char *table, const char *name, const char *type) {
  Shape *shape = shapes->len ? shapes->pdata[shapes->len - 1] : NULL;
  if (!shape || strcmp(shape->name, table) != 0) {
    shape = g_new(Shape, 1);
    *shape = (Shape){g_strdup(table), g_string_new(NULL), g_string_new(NULL), g_byte_array_new()};
    g_ptr_array_add(shapes, shape);
  }
  const char *comma = shape->kinds->len ? ", " : "";
  guint8 kind = !strcmp(type, "INTEGER") ? CELL_INTEGER
                : !strcmp(type, "TEXT")  ? CELL_TEXT
                                         : CELL_BYTES;
  g_string_append_printf(shape->columns, "%s%s", comma, name);
  g_string_append_printf(shape->slots, "%s?", comma);
  g_byte_array_append(shape->kinds, &kind, 1);
}

static GPtrArray *read_shapes(Session *session, GError **error) {
  g_autoptr(GPtrArray) shapes = g_ptr_array_new_with_free_func(shape_free);
  g_autoptr(Cursor) cursor = session->driver->open(session, session->driver->catalog);
  int result;
  while ((result = session->driver->step(cursor, error)) > 0)
    add_column(shapes, sql_column_text(cursor, 0), sql_column_text(cursor, 1),
               sql_column_text(cursor, 2));
  return result == 0 ? g_steal_pointer(&shapes) : NULL;
}

static bool run_with(Session *target, const char *sql, Cursor *row, const Shape *shape,
                     GError **error) {
  g_autoptr(Cursor) cursor = target->driver->open(target, sql);
  for (int i = 0; row && i < (int)shape->kinds->len; i++) {
    Cell cell = sql_column(row, i, shape->kinds->data[i]);
    sql_bind(cursor, i, &cell);
  }
  return target->driver->run(cursor, error);
}

static bool copy_table(Session *target, Session *source, const Shape *shape, GError **error) {
  const char *columns = shape->columns->str;
  const char *empty = sql_static(g_strdup_printf("DELETE FROM %s", shape->name));
  const char *select = sql_static(g_strdup_printf("SELECT %s FROM %s", columns, shape->name));
  const char *insert = sql_static(
      g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", shape->name, columns, shape->slots->str));
  if (!run_with(target, empty, NULL, shape, error)) /* the schema brings a few rows of its own */
    return false;
  g_autoptr(Cursor) rows = source->driver->open(source, select);
  int result;
  while ((result = source->driver->step(rows, error)) > 0 &&
         run_with(target, insert, rows, shape, error))
    source->stats->rows_read++;
  return result == 0;
}

/* Uses the target's catalog: it was just created, so it has only our tables. */
bool rows_copy(Session *target, Session *source, GError **error) {
  g_autoptr(GPtrArray) shapes = read_shapes(target, error);
  for (guint i = 0; shapes && i < shapes->len; i++)
    if (!copy_table(target, source, shapes->pdata[i], error))
      return false;
  return shapes;
}
