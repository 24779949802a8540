/* Copying rows to the past before they change. It is done in SQL, so nothing is decoded. */
#include "db/connection.h"
#include "db/history.h"

static const struct {
  Table table;
  const char *key;
} kinds[PAST_KINDS] = {[PAST_STACK] = {TABLE_STACKS, "id"},
                       [PAST_RESOURCE] = {TABLE_RESOURCES, "id"},
                       [PAST_RESOURCES_OF_STACK] = {TABLE_RESOURCES, "stack_id"}};

void store_record(Store *store, int64_t root_id, int64_t deployment_id) {
  store->recording.root_id = root_id;
  store->recording.deployment_id = deployment_id;
}

/* In both statements ?1 is the key, ?2 is `until`, and ?3 the root. A stack names its own root. */
static const char *compose_copy(PastKind kind) {
  const TableLayout *layout = &table_layouts[kinds[kind].table];
  bool lacks_root = kinds[kind].table == TABLE_RESOURCES;
  g_autoptr(GString) names = g_string_new("since");
  for (size_t i = 0; i < layout->count; i++)
    if (layout->columns[i].kind != COLUMN_PRIVATE)
      g_string_append_printf(names, ", %s", layout->columns[i].name);
  return sql_static(g_strdup_printf(
      "INSERT INTO %s (until, %s%s) SELECT ?2, %s%s FROM %s WHERE %s = ?1 AND since < ?2",
      layout->past, names->str, lacks_root ? ", root_id" : "", names->str, lacks_root ? ", ?3" : "",
      layout->name, kinds[kind].key));
}

/* A blob that only a private column names is not kept. */
static const char *compose_uses(PastKind kind) {
  const TableLayout *layout = &table_layouts[kinds[kind].table];
  g_autoptr(GString) data = g_string_new("''");
  for (size_t i = 0; i < layout->count; i++)
    if (layout->columns[i].kind == COLUMN_DATA)
      g_string_append_printf(data, " || coalesce(t.%s, '')", layout->columns[i].name);
  return sql_static(
      g_strdup_printf("INSERT INTO blob_uses SELECT -t.id, CAST(?2 AS TEXT), u.digest FROM %s t "
                      "JOIN blob_uses u ON u.owner_id = t.id WHERE t.%s = ?1 AND t.since < ?2 "
                      "AND %s LIKE '%%' || u.digest || '%%'",
                      layout->name, kinds[kind].key, data->str));
}

/* SQLite makes a temporary table to copy uses, so it pays to look first. A server would need a
 * round trip for that. */
static bool may_use_blobs(Store *store, PastKind kind, int64_t id, bool *may, GError **error) {
  static const char first_use[] = "SELECT 1 FROM blob_uses WHERE owner_id = ? LIMIT 1";
  int64_t found = 1;
  bool looks = sql_dialect(store) == DIALECT_SQLITE && kind != PAST_RESOURCES_OF_STACK;
  bool ok = !looks || sql_integer(store, sql_open(store, first_use, "i", id), &found, error);
  *may = found;
  return ok;
}

static bool keep_until(Store *store, PastKind kind, int64_t id, int64_t until, GError **error) {
  if (!store->past_copies[kind]) {
    store->past_copies[kind] = compose_copy(kind);
    store->past_uses[kind] = compose_uses(kind);
  }
  int64_t root_id = store->recording.root_id;
  bool has_uses;
  return sql_finish(store, sql_open(store, store->past_copies[kind], "iii", id, until, root_id),
                    error) &&
         may_use_blobs(store, kind, id, &has_uses, error) &&
         (!has_uses ||
          sql_finish(store, sql_open(store, store->past_uses[kind], "ii", id, until), error));
}

static size_t slot_of(const Store *store, int64_t id) {
  return (uint64_t)id % G_N_ELEMENTS(store->written);
}

void past_note_written(Store *store, int64_t id) {
  store->written[slot_of(store, id)].id = id;
  store->written[slot_of(store, id)].deployment_id = store->recording.deployment_id;
}

bool past_keep(Store *store, PastKind kind, int64_t id, GError **error) {
  int64_t until = store->recording.deployment_id;
  bool is_kept = kind == PAST_RESOURCE && store->written[slot_of(store, id)].id == id &&
                 store->written[slot_of(store, id)].deployment_id == until;
  return !until || is_kept || keep_until(store, kind, id, until, error);
}

bool past_keep_destroyed_root(Store *store, int64_t root_id, GError **error) {
  static const char empty[] =
      "UPDATE stacks SET outputs = NULL, output_errors = NULL, input_id = NULL, "
      "settled_input_id = NULL, build_set = NULL, " ADVANCE_SINCE("?2") " WHERE id = ?1";
  return sql_finish(store, sql_open(store, empty, "ii", root_id, store->recording.deployment_id),
                    error) &&
         keep_until(store, PAST_STACK, root_id, FOR_EVER, error);
}
