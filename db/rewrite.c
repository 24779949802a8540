#include "db/rewrite.h"

#include "db/blobs.h"

#include <inttypes.h>

typedef struct {
  int64_t keys[2];
  Value *values[MOST_COLUMNS];
} Row;

static void row_drop(gpointer data) {
  Row *row = data;
  for (size_t i = 0; i < MOST_COLUMNS; i++)
    value_unref(row->values[i]);
}

/* A table's keys, and its columns that hold values. */
typedef struct {
  const char *name, *keys[2];
  const Column *columns[MOST_COLUMNS];
  int count;
  bool has_blobs;
} Shape;

static Shape shape_of(const Rewrite *rewrite) {
  const TableLayout *layout = &table_layouts[rewrite->table];
  const char *second = rewrite->is_past ? "until" : rewrite->table == TABLE_EVENTS ? "number" : "0";
  Shape shape = {rewrite->is_past ? layout->past : layout->name,
                 {layout->columns[0].name, second},
                 .count = 0};
  for (const Column *column = layout->columns; column < layout->columns + layout->count; column++) {
    if (column->kind >= COLUMN_TEXT && !(rewrite->is_past && column->kind == COLUMN_PRIVATE))
      shape.columns[shape.count++] = column;
    shape.has_blobs |= column->kind == COLUMN_DATA;
  }
  return shape;
}

/* Only the rows that may hold a tag such as "$secret", or that have a private column. The cast is
 * for SQLite, whose LIKE may pass over a blob. */
static const char *compose_select(const Shape *shape, const char *condition) {
  g_autoptr(GString) names = g_string_new(NULL);
  g_autoptr(GString) tests = g_string_new("FALSE");
  for (int i = 0; i < shape->count; i++) {
    const char *name = shape->columns[i]->name;
    g_string_append_printf(names, ", %s", name);
    g_string_append_printf(tests, " OR (%s IS NOT NULL", name);
    if (shape->columns[i]->kind != COLUMN_PRIVATE)
      g_string_append_printf(tests, " AND CAST(%s AS TEXT) LIKE '%%{\"$%%'", name);
    g_string_append_c(tests, ')');
  }
  return sql_static(g_strdup_printf("SELECT %s, %s%s FROM %s WHERE %s AND (%s)", shape->keys[0],
                                    shape->keys[1], names->str, shape->name, condition,
                                    tests->str));
}

static const char *compose_update(const Shape *shape, const char *condition) {
  GString *sql = g_string_new(NULL);
  g_string_printf(sql, "UPDATE %s SET", shape->name);
  for (int i = 0; i < shape->count; i++)
    g_string_append_printf(sql, "%s %s = ?%d", i ? "," : "", shape->columns[i]->name, i + 4);
  g_string_append_printf(sql, " WHERE %s = ?2 AND %s = ?3 AND %s", shape->keys[0], shape->keys[1],
                         condition);
  return sql_static(g_string_free(sql, false));
}

static bool read_row(Store *store, Cursor *cursor, const Shape *shape, Row *row, GError **error) {
  row->keys[0] = sql_column_integer(cursor, 0);
  row->keys[1] = sql_column_integer(cursor, 1);
  for (int i = 0; i < shape->count; i++) {
    Cell cell = sql_column(cursor, i + 2, CELL_TEXT);
    bool is_text = shape->columns[i]->kind == COLUMN_TEXT;
    if (!cell.is_null &&
        !(row->values[i] = (is_text ? cell_to_string : cell_to_value)(store, &cell, error)))
      return false;
  }
  return true;
}

static GArray *read_rows(Store *store, const Rewrite *rewrite, const Shape *shape, GError **error) {
  g_autoptr(GArray) rows = g_array_new(false, true, sizeof(Row));
  g_array_set_clear_func(rows, row_drop);
  g_autoptr(Cursor) cursor =
      sql_open(store, compose_select(shape, rewrite->condition), "i", rewrite->id);
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    g_array_set_size(rows, rows->len + 1);
    if (!read_row(store, cursor, shape, &g_array_index(rows, Row, rows->len - 1), error))
      return NULL;
  }
  return result == 0 ? g_steal_pointer(&rows) : NULL;
}

/* Tells whether anything has changed. */
static bool change_rows(const Rewrite *rewrite, const Shape *shape, GArray *rows) {
  bool is_changed = false;
  for (guint i = 0; rewrite->change && i < rows->len; i++) {
    Value **values = g_array_index(rows, Row, i).values;
    for (int j = 0; j < shape->count; j++) {
      Value *changed = values[j] ? rewrite->change(shape->columns[j], values[j]) : NULL;
      is_changed |= changed != values[j];
      value_replace(&values[j], changed);
    }
  }
  return is_changed;
}

/* Who uses a row's blobs; see blobs.h. */
typedef struct {
  int64_t id;
  char path[sizeof FOR_EVER_TEXT + 1];
} Owner;

static Owner owner_of(const Rewrite *rewrite, const Row *row) {
  Owner owner = {rewrite->is_past ? -row->keys[0] : row->keys[0], ""};
  if (rewrite->is_past)
    g_snprintf(owner.path, sizeof owner.path, "%" PRId64, row->keys[1]);
  return owner;
}

static bool write_rows(Store *store, const Rewrite *rewrite, const Shape *shape, const GArray *rows,
                       GError **error) {
  const char *update = compose_update(shape, rewrite->condition);
  bool ok = true;
  for (guint i = 0; ok && shape->has_blobs && i < rows->len; i++) {
    Owner owner = owner_of(rewrite, &g_array_index(rows, Row, i));
    ok = blobs_release_by(
        store,
        sql_open(store, RELEASE_WHERE("owner_id = ? AND path = ?"), "it", owner.id, owner.path),
        error);
  }
  for (guint i = 0; ok && i < rows->len; i++) {
    const Row *row = &g_array_index(rows, Row, i);
    Owner owner = owner_of(rewrite, row);
    Cursor *cursor = sql_open(store, update, "iii", rewrite->id, row->keys[0], row->keys[1]);
    for (int j = 0; j < shape->count; j++) {
      Cell cell = cell_of_column(store, shape->columns[j]->kind, row->values[j]);
      sql_bind(cursor, j + 3, &cell);
    }
    ok =
        sql_finish(store, cursor, error) && blobs_write_pending(store, owner.id, owner.path, error);
  }
  return ok;
}

bool rows_rewrite(Store *store, const Rewrite *rewrite, GError **error) {
  Shape shape = shape_of(rewrite);
  g_autoptr(GArray) rows = read_rows(store, rewrite, &shape, error);
  if (!rows || !(change_rows(rewrite, &shape, rows) || rewrite->new_cipher))
    return rows;
  const Cipher *old = store->codec.cipher;
  store->codec.cipher = rewrite->new_cipher ? rewrite->new_cipher : old;
  bool ok = write_rows(store, rewrite, &shape, rows, error);
  store->codec.cipher = old;
  return ok;
}
