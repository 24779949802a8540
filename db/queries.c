/* Reading and writing rows, by their tables' layouts. */
#include "db/connection.h"
#include "db/tables.h"

#include "base/error.h"

#include <string.h>

/* PostgreSQL stores some texts that start with "$" in an encoding, which no pattern would match.
 * It also needs the bound on the deployment for each table, to start both scans there. */
#define MATCHING_EVENTS                                                                            \
  "deployments d CROSS JOIN events t WHERE d.stack_id = ?1 AND t.deployment_id = d.id "            \
  "AND (t.path LIKE ?6 ESCAPE '!' AND t.path NOT LIKE ?7 ESCAPE '!' OR t.path LIKE '$%') "         \
  "AND t.status LIKE ?8 ESCAPE '!' "

/* ?1 is the id and ?2 the text; the rest are numbered as in QueryArguments. The table is called
 * `t`. */
static const struct {
  Table table;
  const char *from;
} queries[QUERY_COUNT] = {
    [QUERY_ROOTS] = {TABLE_STACKS,
                     "stacks t INDEXED BY roots_by_name WHERE owner_id IS NULL ORDER BY name"},
    [QUERY_ROOT_NAMED] = {TABLE_STACKS,
                          "stacks t INDEXED BY roots_by_name WHERE owner_id IS NULL AND name = ?2"},
    [QUERY_STACK] = {TABLE_STACKS, "stacks t WHERE id = ?1"},
    [QUERY_STACK_CALLED] = {TABLE_STACKS, "stacks t WHERE uuid = ?2 OR name = ?2 ORDER BY id"},
    [QUERY_STACK_OF_OWNER] = {TABLE_STACKS, "stacks t WHERE owner_id = ?1"},
    [QUERY_RESOURCE] = {TABLE_RESOURCES, "resources t WHERE id = ?1"},
    [QUERY_RESOURCE_NAMED] = {TABLE_RESOURCES,
                              "resources t WHERE stack_id = ?1 AND name = ?2 AND retired = 0"},
    [QUERY_RESOURCES_OF_STACK] = {TABLE_RESOURCES,
                                  "resources t WHERE stack_id = ?1 ORDER BY name, id"},
    [QUERY_OTHER_HOLDERS] =
        {TABLE_RESOURCES,
         "resources t CROSS JOIN stacks s WHERE s.id = t.stack_id AND t.physical_id = ?2 "
         "AND t.token IS NOT NULL AND s.root_id <> ?1"},
    [QUERY_STACK_REFERENCES] = {TABLE_RESOURCES,
                                "resources t WHERE implementation = '" STACK_REFERENCE_TYPE "' "
                                "AND reference = '\"' || ?2 || '\"' AND retired = 0 ORDER BY id"},
    [QUERY_DEPLOYMENTS] = {TABLE_DEPLOYMENTS, "deployments t WHERE stack_id = ?1 ORDER BY id"},
    [QUERY_LAST_DEPLOYMENT] = {TABLE_DEPLOYMENTS,
                               "deployments t WHERE stack_id = ?1 ORDER BY id DESC LIMIT 1"},
    [QUERY_EVENTS] = {TABLE_EVENTS, "deployments d JOIN events t ON t.deployment_id = d.id "
                                    "WHERE d.stack_id = ?1 ORDER BY d.id, t.number"},
    [QUERY_STEPS] = {TABLE_EVENTS,
                     "deployments o JOIN deployments d ON d.stack_id = o.stack_id AND d.id >= o.id "
                     "JOIN events t ON t.deployment_id = d.id "
                     "WHERE o.id = ?1 AND t.action IS NOT NULL ORDER BY d.id, t.number"},
    [QUERY_FIRST_DEPLOYMENT] = {TABLE_DEPLOYMENTS,
                                "deployments t WHERE stack_id = ?1 ORDER BY id LIMIT 1"},
    [QUERY_DEPENDENTS] = {TABLE_RESOURCES, "resources t WHERE stack_id = ?1 AND retired = 0 AND "
                                           "replace(replace(dependencies, '[', ','), ']', ',') "
                                           "LIKE '%,' || ?3 || ',%' ORDER BY name"},
    [QUERY_STACKS_AFTER] = {TABLE_STACKS, "stacks t WHERE id > ?3 ORDER BY id LIMIT ?5"},
    [QUERY_STACKS_BEFORE] = {TABLE_STACKS, "stacks t WHERE id < ?3 ORDER BY id DESC LIMIT ?5"},
    [QUERY_ROOTS_AFTER] = {TABLE_STACKS,
                           "stacks t WHERE owner_id IS NULL AND id > ?3 ORDER BY id LIMIT ?5"},
    [QUERY_ROOTS_BEFORE] =
        {TABLE_STACKS, "stacks t WHERE owner_id IS NULL AND id < ?3 ORDER BY id DESC LIMIT ?5"},
    [QUERY_ROOTS_AFTER_NAME] = {TABLE_STACKS,
                                "stacks t INDEXED BY roots_by_name WHERE owner_id IS NULL "
                                "AND name > ?2 ORDER BY name LIMIT ?5"},
    [QUERY_ROOTS_BEFORE_NAME] = {TABLE_STACKS,
                                 "stacks t INDEXED BY roots_by_name WHERE owner_id IS NULL "
                                 "AND name < ?2 ORDER BY name DESC LIMIT ?5"},
    [QUERY_EVENTS_AFTER] = {TABLE_EVENTS,
                            MATCHING_EVENTS "AND d.id >= ?3 AND t.deployment_id >= ?3 "
                                            "AND t.number > CASE WHEN d.id = ?3 THEN ?4 ELSE 0 END "
                                            "ORDER BY d.id, t.number LIMIT ?5"},
    [QUERY_EVENTS_BEFORE] = {TABLE_EVENTS, MATCHING_EVENTS
                             "AND d.id <= ?3 AND t.deployment_id <= ?3 AND t.number < "
                             "CASE WHEN d.id = ?3 THEN ?4 ELSE 9223372036854775807 END "
                             "ORDER BY d.id DESC, t.number DESC LIMIT ?5"},
};

typedef union {
  StackRow stack;
  ResourceRow resource;
  DeploymentRow deployment;
  EventRow event;
} AnyRow;

static const char *compose_select(const TableLayout *layout, const char *from) {
  g_autoptr(GString) sql = g_string_new("SELECT");
  for (size_t i = 0; i < layout->count; i++)
    g_string_append_printf(sql, "%s t.%s", i ? "," : "", layout->columns[i].name);
  g_string_append_printf(sql, " FROM %s", from);
  return g_intern_string(sql->str);
}

/* Column i is parameter i + 1. */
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
  g_string_printf(
      sql, inserts ? "INSERT INTO %s (%s) VALUES (%s)" : "UPDATE %s SET (%s) = (%s) WHERE id = ?1",
      layout->name, names->str, slots->str);
  return g_intern_string(sql->str);
}

static Cell cell_of_field(Store *store, ColumnKind kind, const void *field) {
  if (kind == COLUMN_STATUS)
    return cell_of_text(status_name(*(const Status *)field));
  if (kind < COLUMN_TEXT) {
    int64_t integer = *(const int64_t *)field;
    return (Cell){CELL_INTEGER, .is_null = kind == COLUMN_OPTIONAL && !integer, .integer = integer};
  }
  const Value *value = *(Value *const *)field;
  if (!value || kind < COLUMN_DATA)
    return (kind == COLUMN_TEXT ? cell_of_string : cell_of_value)(store, value);
  codec_encode_large(&store->codec, g_string_truncate(store->scratch, 0), value);
  if (kind == COLUMN_PRIVATE)
    codec_seal(&store->codec, store->scratch, 0);
  return cell_of_scratch(store, CELL_TEXT);
}

/* Takes the scratch text out of use until the next row, so that the driver need not copy it. */
static void keep_scratch(Store *store, int column, Cell *cell) {
  GString *spare = store->row_texts[column];
  store->row_texts[column] = store->scratch;
  store->scratch = spare ? spare : g_string_new(NULL);
  cell->is_fleeting = false;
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
    if (column->is_apart)
      continue;
    Cell cell = cell_of_field(store, column->kind, column_in(row, column));
    if (cell.is_fleeting)
      keep_scratch(store, i, &cell);
    sql_bind(cursor, i, &cell);
  }
  return sql_finish(store, cursor, error) && blobs_settle(store, *(const int64_t *)row, error);
}

bool store_insert(Store *store, Table table, const void *row, GError **error) {
  return write_row(store, table, row, true, error);
}

bool store_update(Store *store, Table table, const void *row, GError **error) {
  /* The blobs that are held under a deployment's id are those of its events. */
  return (table == TABLE_DEPLOYMENTS || blobs_release(store, *(const int64_t *)row, error)) &&
         write_row(store, table, row, false, error);
}

static bool run_on(Store *store, const char *sql, int64_t id, GError **error) {
  return sql_finish(store, sql_open(store, sql, "i", id), error);
}

static bool delete_history(Store *store, int64_t root_id, GError **error) {
  return blobs_release_events(store, root_id, error) &&
         run_on(store,
                "DELETE FROM events WHERE deployment_id IN (SELECT id FROM deployments WHERE "
                "stack_id = ?)",
                root_id, error) &&
         run_on(store, "DELETE FROM deployments WHERE stack_id = ?", root_id, error) &&
         store_prune_inputs(store, root_id, error);
}

bool store_delete(Store *store, Table table, const void *row, GError **error) {
  int64_t id = *(const int64_t *)row;
  if (!blobs_release(store, id, error))
    return false;
  if (table == TABLE_RESOURCES)
    return run_on(store, "DELETE FROM resources WHERE id = ?", id, error);
  g_assert(table == TABLE_STACKS);
  return blobs_release_resources(store, id, error) &&
         run_on(store, "DELETE FROM resources WHERE stack_id = ?", id, error) &&
         run_on(store, "DELETE FROM stacks WHERE id = ?", id, error) &&
         (((const StackRow *)row)->owner_id || delete_history(store, id, error));
}

/* `above` is the same field of the row before, which often holds the same text. */
static Value *read_value(Store *store, const Cell *cell, ColumnKind kind, const Value *above,
                         GError **error) {
  if (kind != COLUMN_TEXT)
    return cell_to_value(store, cell, error);
  if (cell->kind == CELL_TEXT && value_is(above, VALUE_STRING) && !value_is_secret(above) &&
      above->length == cell->length && !memcmp(value_text(above), cell->bytes, cell->length))
    return value_ref(above);
  return cell_to_string(store, cell, error);
}

/* `above` keeps the latest text of each column. */
static bool read_row(Store *store, Cursor *cursor, const TableLayout *layout, AnyRow *row,
                     AnyRow *above, GError **error) {
  for (int i = 0; i < (int)layout->count; i++) {
    const Column *column = &layout->columns[i];
    void *field = column_in(row, column);
    bool is_integer = column->kind < COLUMN_STATUS;
    Cell cell = sql_column(cursor, i, is_integer ? CELL_INTEGER : CELL_TEXT);
    if (is_integer) {
      *(int64_t *)field = cell.integer;
    } else if (column->kind == COLUMN_STATUS) {
      if (!status_parse(cell.bytes, field))
        return sql_corrupt(store, "a row has no valid status", error);
    } else if (cell.is_null) {
      if (column->is_required)
        return sql_corrupt(store, "a row lacks a column that every row has", error);
    } else {
      Value **latest = column_in(above, column);
      Value *value = *(Value **)field = read_value(store, &cell, column->kind, *latest, error);
      if (!value)
        return false;
      if (!column_may_hold(column, value))
        return sql_corrupt(store, "a column holds the wrong kind of value", error);
      if (column->kind == COLUMN_TEXT && value != *latest)
        value_replace(latest, value_ref(value));
    }
  }
  return true;
}

typedef struct {
  Table table;
  RowVisitor *visit; /* nullable */
  void *data;
} Visit;

static bool visit_rows(Store *store, Cursor *cursor, void *data, GError **error) {
  const Visit *visit = data;
  AnyRow row;
  AnyRow above;
  memset(&row, 0, sizeof row);
  memset(&above, 0, sizeof above);
  int result;
  while ((result = sql_step(store, cursor, error)) > 0 &&
         read_row(store, cursor, &table_layouts[visit->table], &row, &above, error)) {
    if (visit->visit)
      visit->visit(&row, visit->data);
    row_clear(visit->table, &row);
  }
  row_clear(visit->table, &row);
  row_clear(visit->table, &above);
  return result == 0;
}

static const char *sql_of_query(Store *store, Query query) {
  const char **sql = &store->queries[query];
  if (!*sql)
    *sql = compose_select(&table_layouts[queries[query].table], queries[query].from);
  return *sql;
}

static Cursor *open_query(Store *store, Query query, int64_t id, const Value *text) {
  return sql_open(store, sql_of_query(store, query), "is", id, text);
}

bool store_select(Store *store, Query query, const QueryArguments *arguments, RowVisitor *visit,
                  void *data, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, sql_of_query(store, query), "isiiittt", arguments->owner_id, arguments->name,
               arguments->id, arguments->number, arguments->limit, arguments->path,
               arguments->excluded_path, arguments->status);
  return visit_rows(store, cursor, &(Visit){queries[query].table, visit, data}, error);
}

bool store_count_roots(Store *store, int64_t *count, GError **error) {
  return sql_integer(store,
                     sql_open(store, "SELECT count(*) FROM stacks WHERE owner_id IS NULL", ""),
                     count, error);
}

bool store_each(Store *store, Query query, int64_t id, const Value *text, RowVisitor *visit,
                void *data, GError **error) {
  if (!store_renew(store, error))
    return false;
  g_autoptr(Cursor) cursor = open_query(store, query, id, text);
  store->readings++;
  bool ok = visit_rows(store, cursor, &(Visit){queries[query].table, visit, data}, error);
  store->readings--;
  return ok;
}

bool store_each_later(Store *store, Query query, int64_t id, RowVisitor *visit, void *data,
                      GError **error) {
  return sql_defer(store, open_query(store, query, id, NULL), visit_rows,
                   &(Visit){queries[query].table, visit, data}, sizeof(Visit), error);
}

typedef struct {
  Table table;
  void *row;
} Capture;

static void capture_row(void *row, void *data) {
  const Capture *capture = data;
  row_clear(capture->table, capture->row);
  memcpy(capture->row, row, table_layouts[capture->table].row_size);
  memset(row, 0, table_layouts[capture->table].row_size);
}

bool store_one(Store *store, Query query, int64_t id, const Value *text, void *row,
               GError **error) {
  return store_each(store, query, id, text, capture_row, &(Capture){queries[query].table, row},
                    error);
}

bool table_scan(Store *store, Table table, GError **error) {
  g_autofree char *from = g_strconcat(table_layouts[table].name, " t", NULL);
  g_autoptr(Cursor) cursor = sql_open(store, compose_select(&table_layouts[table], from), "");
  return visit_rows(store, cursor, &(Visit){.table = table}, error);
}

Value *store_read_metadata(Store *store, int64_t resource_id, GError **error) {
  g_autoptr(Cursor) cursor = sql_open(
      store, "SELECT coalesce(metadata_override, metadata, '{}') FROM resources WHERE id = ?", "i",
      resource_id);
  int found = sql_step(store, cursor, error);
  if (found == 0)
    fail(error, ERROR_NOT_FOUND, "the resource is not stored");
  return found > 0 ? sql_column_value(store, cursor, 0, error) : NULL;
}

bool store_override_metadata(Store *store, int64_t resource_id, const Value *metadata,
                             GError **error) {
  Cursor *update = sql_open(store,
                            "UPDATE resources SET metadata_override = ?2 "
                            "WHERE id = ?1 AND coalesce(metadata_override, '') <> coalesce(?2, '')",
                            "ij", resource_id, metadata);
  return sql_finish(store, update, error);
}

bool store_advance_revision(Store *store, int64_t root_id, GError **error) {
  return run_on(store, "UPDATE stacks SET revision = revision + 1 WHERE id = ?", root_id, error);
}

bool store_request_cancel(Store *store, int64_t root_id, GError **error) {
  return run_on(store, "UPDATE stacks SET cancellations = cancellations + 1 WHERE id = ?", root_id,
                error);
}

bool store_count_cancellations(Store *store, int64_t root_id, int64_t *count, GError **error) {
  return sql_integer(store,
                     sql_open(store, "SELECT cancellations FROM stacks WHERE id = ?", "i", root_id),
                     count, error);
}
