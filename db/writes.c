/* Writing rows, by their tables' layouts. */
#include "db/blobs.h"
#include "db/history.h"

/* Column i is parameter i + 1, and the deployment that is recorded comes last. */
static const char *compose_write(const TableLayout *layout, bool inserts) {
  g_autoptr(GString) names = g_string_new(NULL);
  g_autoptr(GString) slots = g_string_new(NULL);
  g_autoptr(GString) sql = g_string_new(NULL);
  for (size_t i = inserts ? 0 : 1; i < layout->count; i++) {
    if (layout->columns[i].is_apart)
      continue;
    g_string_append_printf(slots, "%s?%zu", names->len ? ", " : "", i + 1);
    g_string_append_printf(names, "%s%s", names->len ? ", " : "", layout->columns[i].name);
  }
  size_t last = layout->count + 1;
  if (inserts && layout->past) {
    g_string_append(names, ", since");
    g_string_append_printf(slots, ", ?%zu", last);
  }
  g_string_printf(sql, inserts ? "INSERT INTO %s (%s) VALUES (%s)" : "UPDATE %s SET (%s) = (%s)",
                  layout->name, names->str, slots->str);
  if (!inserts && layout->past)
    g_string_append_printf(sql, ", " ADVANCE_SINCE("?%zu"), last, last);
  return g_intern_string(g_string_append(sql, inserts ? "" : " WHERE id = ?1")->str);
}

static Cell cell_of_field(Store *store, ColumnKind kind, const void *field) {
  if (kind == COLUMN_STATUS)
    return cell_of_text(status_name(*(const Status *)field));
  if (kind >= COLUMN_TEXT)
    return cell_of_column(store, kind, *(Value *const *)field);
  int64_t integer = *(const int64_t *)field;
  return (Cell){CELL_INTEGER, .is_null = kind == COLUMN_OPTIONAL && !integer, .integer = integer};
}

/* Swaps the scratch buffer into the column's slot, so that the driver need not copy the text. */
static void keep_scratch(Store *store, int column, Cell *cell) {
  GString *spare = store->row_texts[column];
  store->row_texts[column] = store->scratch;
  store->scratch = spare ? spare : g_string_new(NULL);
  cell->is_transient = false;
}

static bool write_row(Store *store, Table table, const void *row, bool inserts, GError **error) {
  const TableLayout *layout = &table_layouts[table];
  const char **sql = inserts ? &store->inserts[table] : &store->updates[table];
  if (!*sql)
    *sql = compose_write(layout, inserts);
  g_assert(layout->count <= MOST_COLUMNS);
  Cursor *cursor = sql_open(store, *sql, "");
  for (int i = 0; i < (int)layout->count; i++) {
    const Column *column = &layout->columns[i];
    const void *field = column_in(row, column);
    if (column->is_apart || (column->kind >= COLUMN_TEXT && !*(Value *const *)field))
      continue; /* a parameter that is not bound is NULL */
    Cell cell = cell_of_field(store, column->kind, field);
    if (cell.is_transient)
      keep_scratch(store, i, &cell);
    sql_bind(cursor, i, &cell);
  }
  /* Even if it is not used, so that a server is told of every parameter. */
  sql_bind(cursor, (int)layout->count,
           &(Cell){CELL_INTEGER, .integer = store->recording.deployment_id});
  if (table == TABLE_RESOURCES)
    past_note_written(store, *(const int64_t *)row);
  return sql_finish(store, cursor, error) &&
         blobs_write_pending(store, *(const int64_t *)row, "", error);
}

bool store_insert(Store *store, Table table, const void *row, GError **error) {
  return write_row(store, table, row, true, error);
}

bool store_update(Store *store, Table table, const void *row, GError **error) {
  int64_t id = *(const int64_t *)row;
  /* The blobs that are held under a deployment's id are those of its events. */
  return (table == TABLE_DEPLOYMENTS ||
          (past_keep(store, table == TABLE_STACKS ? PAST_STACK : PAST_RESOURCE, id, error) &&
           blobs_release(store, id, error))) &&
         write_row(store, table, row, false, error);
}

static bool run_on(Store *store, const char *sql, int64_t id, GError **error) {
  return sql_finish(store, sql_open(store, sql, "i", id), error);
}

static bool delete_stack(Store *store, const StackRow *row, GError **error) {
  bool is_recorded = store->recording.deployment_id;
  return past_keep(store, PAST_RESOURCES_OF_STACK, row->id, error) &&
         blobs_release_resources(store, row->id, error) &&
         run_on(store, "DELETE FROM resources WHERE stack_id = ?", row->id, error) &&
         past_keep(store, PAST_STACK, row->id, error) &&
         (row->owner_id || !is_recorded || past_keep_destroyed_root(store, row->id, error)) &&
         blobs_release(store, row->id, error) &&
         run_on(store, "DELETE FROM stacks WHERE id = ?", row->id, error) &&
         (row->owner_id ||
          run_on(store, "DELETE FROM messages WHERE subject_id = ?", row->id, error)) &&
         (row->owner_id || is_recorded || store_purge_history(store, row->id, error));
}

bool store_delete(Store *store, Table table, const void *row, GError **error) {
  if (table == TABLE_STACKS)
    return delete_stack(store, row, error);
  g_assert(table == TABLE_RESOURCES);
  int64_t id = ((const ResourceRow *)row)->id;
  return past_keep(store, PAST_RESOURCE, id, error) && blobs_release(store, id, error) &&
         run_on(store, "DELETE FROM resources WHERE id = ?", id, error);
}

bool store_override_metadata(Store *store, int64_t resource_id, const Value *metadata,
                             GError **error) {
  static const char update[] = "UPDATE resources SET metadata_override = ?2, " ADVANCE_SINCE(
      "?3") " WHERE id = ?1 "
            "AND (coalesce(metadata_override, '') <> coalesce(?2, '') OR since < ?3)";
  return past_keep(store, PAST_RESOURCE, resource_id, error) &&
         sql_finish(
             store,
             sql_open(store, update, "iji", resource_id, metadata, store->recording.deployment_id),
             error);
}

bool store_advance_revision(Store *store, int64_t root_id, GError **error) {
  return run_on(store, "UPDATE stacks SET revision = revision + 1 WHERE id = ?", root_id, error);
}

bool store_request_cancel(Store *store, int64_t root_id, GError **error) {
  return run_on(store, "UPDATE stacks SET cancellations = cancellations + 1 WHERE id = ?", root_id,
                error);
}
