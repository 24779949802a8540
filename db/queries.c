/* Reading rows, by their tables' layouts. */
#include "db/connection.h"
#include "db/history.h"

#include "base/error.h"

#include <string.h>

/* Paths that start with "$" always pass, since PostgreSQL may store them encoded. Metadata commands
 * are left out: one can run during a deployment, and a client that pages past it would miss that
 * deployment's later events. Each query bounds the deployment id on both tables, so that PostgreSQL
 * starts both scans there. */
#define MATCHING_EVENTS                                                                            \
  "deployments d CROSS JOIN events t WHERE d.stack_id = ?1 AND t.deployment_id = d.id "            \
  "AND (t.path LIKE ?6 ESCAPE '!' AND t.path NOT LIKE ?7 ESCAPE '!' OR t.path LIKE '$%') "         \
  "AND t.status LIKE ?8 ESCAPE '!' AND d.command <> '" METADATA_COMMAND "' "

/* Without the hint, SQLite uses the primary key, and reads the root's whole history for each
 * stack. */
#define PAST_OF_ROOT "INDEXED BY past_stacks_by_owner WHERE root_id = ?4"
#define DELETED_ROOTS "past_stacks t INDEXED BY deleted_stacks WHERE until = " FOR_EVER_TEXT

#define LATER_EVENTS "events t WHERE deployment_id = ?3 AND number > ?4 ORDER BY number"
#define BRIEF_COLUMNS " id stack_id name type status status_reason retired "

/* ?1 is the id and ?2 the text. The rest are numbered as in QueryArguments; or else ?3 is the
 * deployment that is looked at, and ?4 its root. The table is called `t`. */
static const struct {
  Table table;
  const char *from;
  const char *in_past; /* filter on the history table; NULL if --at does not apply */
  const char *columns; /* the only ones that it reads, each between blanks; NULL for all */
} queries[QUERY_COUNT] = {
    [QUERY_ROOTS] = {TABLE_STACKS,
                     "stacks t INDEXED BY roots_by_name WHERE owner_id IS NULL ORDER BY name"},
    [QUERY_ROOT_NAMED] = {TABLE_STACKS,
                          "stacks t INDEXED BY roots_by_name WHERE owner_id IS NULL AND name = ?2"},
    [QUERY_ROOT] = {TABLE_STACKS, "stacks t WHERE id = ?1 LIMIT 1",
                    PAST_OF_ROOT " AND owner_id IS NULL"},
    [QUERY_STACK] = {TABLE_STACKS, "stacks t WHERE id = ?1"},
    [QUERY_STACK_CALLED] = {TABLE_STACKS, "stacks t WHERE uuid = ?2 OR name = ?2 ORDER BY id"},
    [QUERY_STACK_OF_OWNER] = {TABLE_STACKS, "stacks t WHERE owner_id = ?1 LIMIT 1", PAST_OF_ROOT},
    [QUERY_STACK_ON_THE_WAY] = {TABLE_STACKS, "stacks t WHERE owner_id = ?1 LIMIT 1",
                                .columns = " id root_id owner_id name uuid "},
    [QUERY_RESOURCE] = {TABLE_RESOURCES, "resources t WHERE id = ?1"},
    [QUERY_RESOURCE_NAMED] =
        {TABLE_RESOURCES, "resources t WHERE stack_id = ?1 AND name = ?2 AND retired = 0 LIMIT 1",
         "WHERE TRUE"},
    [QUERY_RESOURCES_OF_STACK] = {TABLE_RESOURCES,
                                  "resources t WHERE stack_id = ?1 ORDER BY name, id",
                                  "WHERE TRUE"},
    [QUERY_BRIEF_OF_STACK] = {TABLE_RESOURCES, "resources t WHERE stack_id = ?1", "WHERE TRUE",
                              BRIEF_COLUMNS "implementation dependencies "},
    [QUERY_BRIEF_UNFINISHED] = {TABLE_RESOURCES,
                                "resources t WHERE stack_id = ?1 AND status NOT LIKE '%COMPLETE'",
                                "WHERE TRUE",
                                BRIEF_COLUMNS "implementation created_at updated_at "},
    [QUERY_BRIEF_ALL_RESOURCES] = {TABLE_RESOURCES, "resources t", NULL,
                                   BRIEF_COLUMNS "physical_id "},
    [QUERY_OTHER_HOLDERS] =
        {TABLE_RESOURCES,
         "resources t CROSS JOIN stacks s WHERE s.id = t.stack_id AND t.physical_id = ?2 "
         "AND t.token IS NOT NULL AND s.root_id <> ?1"},
    [QUERY_STACK_REFERENCES] = {TABLE_RESOURCES,
                                "resources t WHERE implementation = '" STACK_REFERENCE_TYPE "' "
                                "AND reference = '\"' || ?2 || '\"' AND retired = 0 ORDER BY id"},
    [QUERY_DEPLOYMENTS] = {TABLE_DEPLOYMENTS, "deployments t WHERE stack_id = ?1 ORDER BY id"},
    [QUERY_LAST_DEPLOYMENT] = {TABLE_DEPLOYMENTS,
                               "deployments t WHERE stack_id = ?1 AND id <= ?3 AND " GIVES_STATUS
                               " ORDER BY id DESC LIMIT 1"},
    [QUERY_NEWEST_DEPLOYMENT] = {TABLE_DEPLOYMENTS,
                                 "deployments t WHERE stack_id = ?1 ORDER BY id DESC LIMIT 1"},
    [QUERY_DEPLOYMENT_OF_INPUT] =
        {TABLE_DEPLOYMENTS,
         "deployments t WHERE stack_id = (SELECT stack_id FROM inputs WHERE id = ?1) "
         "AND input_id = ?1 ORDER BY id DESC LIMIT 1"},
    [QUERY_STEPS] = {TABLE_EVENTS,
                     "events t WHERE deployment_id = ?1 AND action IS NOT NULL ORDER BY number"},
    [QUERY_STEPS_SINCE] =
        {TABLE_EVENTS,
         "deployments o JOIN deployments d ON d.stack_id = o.stack_id AND d.id >= o.id "
         "JOIN events t ON t.deployment_id = d.id "
         "WHERE o.id = ?1 AND t.action IS NOT NULL ORDER BY d.id, t.number"},
    [QUERY_LAST_FULL_DEPLOY] =
        {TABLE_EVENTS,
         "events t WHERE deployment_id = (SELECT id FROM deployments WHERE stack_id = ?1 AND "
         "command = 'deploy' AND status IN ('CREATE_COMPLETE', 'UPDATE_COMPLETE') "
         "AND details IS NULL ORDER BY id DESC LIMIT 1) ORDER BY number DESC LIMIT 1"},
    [QUERY_ALL_RESOURCES] = {TABLE_RESOURCES, "resources t"},
    [QUERY_RESOURCES_WITH_ID] = {TABLE_RESOURCES, "resources t WHERE physical_id = ?2"},
    [QUERY_RESOURCES_OF_TYPE] = {TABLE_RESOURCES,
                                 "resources t WHERE implementation = ?2 ORDER BY id"},
    [QUERY_DELETED_ROOTS] = {TABLE_STACKS, DELETED_ROOTS " ORDER BY name, id"},
    [QUERY_DELETED_NAMED] = {TABLE_STACKS, DELETED_ROOTS " AND name = ?2 ORDER BY id"},
    [QUERY_DELETED_WITH_UUID] = {TABLE_STACKS, DELETED_ROOTS " AND uuid = ?2"},
    [QUERY_DEPLOYMENT_NUMBERED] = {TABLE_DEPLOYMENTS,
                                   "deployments t WHERE stack_id = ?1 AND number = ?4"},
    [QUERY_DEPLOYMENT_AT_TIME] = {TABLE_DEPLOYMENTS, "deployments t WHERE stack_id = ?1 AND "
                                                     "started_at <= ?4 ORDER BY id DESC LIMIT 1"},
    [QUERY_DEPLOYMENTS_FROM] = {TABLE_DEPLOYMENTS,
                                "deployments t WHERE stack_id = ?1 AND id >= ?3 ORDER BY id"},
    [QUERY_EVENTS_OF_DEPLOYMENT] = {TABLE_EVENTS, LATER_EVENTS},
    [QUERY_BRIEF_EVENTS] =
        {TABLE_EVENTS, LATER_EVENTS, NULL,
         " deployment_id number time path status reason build bundle physical_id details "},
    [QUERY_DEPENDENTS] = {TABLE_RESOURCES, "resources t WHERE stack_id = ?1 AND retired = 0 AND "
                                           "replace(replace(dependencies, '[', ','), ']', ',') "
                                           "LIKE '%,' || ?3 || ',%' ORDER BY name"},
    [QUERY_BRIEF_WRITTEN_FROM] = {TABLE_RESOURCES,
                                  "stacks s CROSS JOIN resources t WHERE s.root_id = ?1 "
                                  "AND t.stack_id = s.id AND t.since >= ?3 LIMIT ?5",
                                  NULL, BRIEF_COLUMNS},
    [QUERY_BRIEF_OUTDATED_FROM] = {TABLE_RESOURCES,
                                   "past_resources t WHERE root_id = ?1 AND until >= ?3 LIMIT ?5",
                                   NULL, BRIEF_COLUMNS},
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

static gpointer make_layouts(G_GNUC_UNUSED gpointer data) {
  static TableLayout layouts[QUERY_COUNT];
  for (Query query = 0; query < QUERY_COUNT; query++) {
    TableLayout *layout = &layouts[query];
    *layout = table_layouts[queries[query].table];
    if (!queries[query].columns)
      continue;
    Column *chosen = g_new(Column, layout->count);
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++) {
      g_autofree char *word = g_strdup_printf(" %s ", layout->columns[i].name);
      if (strstr(queries[query].columns, word))
        chosen[count++] = layout->columns[i];
    }
    layout->columns = chosen;
    layout->count = count;
  }
  return layouts;
}

/* The layout of the query's table, with only the columns that it reads. */
static const TableLayout *layout_of(Query query) {
  static GOnce once = G_ONCE_INIT;
  if (!queries[query].columns)
    return &table_layouts[queries[query].table];
  return (const TableLayout *)g_once(&once, make_layouts, NULL) + query;
}

static GString *start_select(const TableLayout *layout, bool is_of_past) {
  GString *sql = g_string_new("SELECT");
  for (size_t i = 0; i < layout->count; i++) {
    const Column *column = &layout->columns[i];
    g_string_append_printf(sql, "%s %s%s", i ? "," : "",
                           is_of_past && column->kind == COLUMN_PRIVATE ? "NULL AS " : "t.",
                           column->name);
  }
  return g_string_append(sql, " FROM ");
}

static const char *compose_select(const TableLayout *layout, const char *from) {
  GString *sql = start_select(layout, layout->past && g_str_has_prefix(from, layout->past));
  return sql_static(g_string_free(g_string_append(sql, from), false));
}

/* Replaces the table with a subquery of its rows as of the deployment that is looked at. */
static const char *compose_past_select(const TableLayout *layout, const char *from,
                                       const char *condition) {
  g_autoptr(GString) present = start_select(layout, false);
  g_autoptr(GString) past = start_select(layout, true);
  return sql_static(g_strdup_printf("SELECT * FROM (%s%s t WHERE since <= ?3 UNION ALL %s%s t "
                                    "%s AND since <= ?3 AND until > ?3)%s",
                                    present->str, layout->name, past->str, layout->past, condition,
                                    from + strlen(layout->name)));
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
      Value **value = field;
      if (!(*value = read_value(store, &cell, column->kind, *latest, error)))
        return false;
      if (!column_admit(column, value))
        return sql_corrupt(store, "a column holds the wrong kind of value", error);
      if (column->kind == COLUMN_TEXT && *value != *latest)
        value_replace(latest, value_ref(*value));
    }
  }
  return true;
}

typedef struct {
  Table table;
  const TableLayout *layout;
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
         read_row(store, cursor, visit->layout, &row, &above, error)) {
    if (visit->visit)
      visit->visit(&row, visit->data);
    row_clear(visit->table, &row);
  }
  row_clear(visit->table, &row);
  row_clear(visit->table, &above);
  return result == 0;
}

void store_look_at(Store *store, int64_t root_id, int64_t deployment_id) {
  store->looking_at.root_id = root_id;
  store->looking_at.deployment_id = deployment_id;
}

static const char *sql_of_query(Store *store, Query query) {
  const TableLayout *layout = layout_of(query);
  const char *in_past = store->looking_at.deployment_id ? queries[query].in_past : NULL;
  const char **sql = in_past ? &store->past_queries[query] : &store->queries[query];
  if (!*sql)
    *sql = in_past ? compose_past_select(layout, queries[query].from, in_past)
                   : compose_select(layout, queries[query].from);
  return *sql;
}

static Cursor *open_query(Store *store, Query query, int64_t id, const Value *text) {
  int64_t at = store->looking_at.deployment_id;
  return sql_open(store, sql_of_query(store, query), "isii", id, text, at ? at : FOR_EVER,
                  store->looking_at.root_id);
}

bool store_select(Store *store, Query query, const QueryArguments *arguments, RowVisitor *visit,
                  void *data, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, sql_of_query(store, query), "isiiittt", arguments->owner_id, arguments->name,
               arguments->id, arguments->number, arguments->limit, arguments->path,
               arguments->excluded_path, arguments->status);
  return visit_rows(store, cursor, &(Visit){queries[query].table, layout_of(query), visit, data},
                    error);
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
  bool ok = visit_rows(store, cursor, &(Visit){queries[query].table, layout_of(query), visit, data},
                       error);
  store->readings--;
  return ok;
}

bool store_each_later(Store *store, Query query, int64_t id, RowVisitor *visit, void *data,
                      GError **error) {
  return sql_defer(store, open_query(store, query, id, NULL), visit_rows,
                   &(Visit){queries[query].table, layout_of(query), visit, data}, sizeof(Visit),
                   error);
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

bool store_select_one(Store *store, Query query, const QueryArguments *arguments, void *row,
                      GError **error) {
  return store_select(store, query, arguments, capture_row, &(Capture){queries[query].table, row},
                      error);
}

static bool scan(Store *store, Table table, const char *name, GError **error) {
  g_autofree char *from = g_strconcat(name, " t", NULL);
  g_autoptr(Cursor) cursor = sql_open(store, compose_select(&table_layouts[table], from), "");
  return visit_rows(store, cursor, &(Visit){.table = table, .layout = &table_layouts[table]},
                    error);
}

bool table_scan(Store *store, Table table, GError **error) {
  const TableLayout *layout = &table_layouts[table];
  return scan(store, table, layout->name, error) &&
         (!layout->past || scan(store, table, layout->past, error));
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

bool store_count_cancellations(Store *store, int64_t root_id, int64_t *count, GError **error) {
  return sql_integer(store,
                     sql_open(store, "SELECT cancellations FROM stacks WHERE id = ?", "i", root_id),
                     count, error);
}

bool store_read_place(Store *store, int64_t resource_id, Value **name, int64_t *owner_id,
                      GError **error) {
  g_autoptr(Cursor) cursor = sql_open(store,
                                      "SELECT r.name, coalesce(s.owner_id, 0) FROM resources r "
                                      "JOIN stacks s ON s.id = r.stack_id WHERE r.id = ?",
                                      "i", resource_id);
  int found = sql_step(store, cursor, error);
  if (found <= 0)
    return found == 0;
  *owner_id = sql_column_integer(cursor, 1);
  Cell cell = sql_column(cursor, 0, CELL_TEXT);
  return cell.is_null || (*name = cell_to_string(store, &cell, error));
}
