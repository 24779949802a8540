#include "db/tables.h"

#include "base/builder.h"

#include <stddef.h>
#include <string.h>

#define PHASES(verb)                                                                               \
  { verb "_IN_PROGRESS", verb "_COMPLETE", verb "_FAILED" }

static const char *const status_names[][3] = {
    PHASES("CREATE"), PHASES("UPDATE"),  PHASES("DELETE"), PHASES("ROLLBACK"), PHASES("ADOPT"),
    PHASES("CHECK"),  PHASES("SUSPEND"), PHASES("RESUME"), PHASES("INIT")};

const char *status_name(Status status) { return status_names[status.verb][status.phase]; }

bool status_parse(const char *name, Status *status) {
  for (status->verb = 0; status->verb < G_N_ELEMENTS(status_names); status->verb++)
    for (status->phase = 0; status->phase <= PHASE_FAILED; status->phase++)
      if (!g_strcmp0(name, status_name(*status)))
        return true;
  return false;
}

#define DEFINE(Row, field, its_kind, ...)                                                          \
  { .name = #field, .offset = offsetof(Row, field), .kind = COLUMN_##its_kind, __VA_ARGS__ }
#define COLUMN(Row, field, kind) DEFINE(Row, field, kind, .holds = VALUE_NULL)
#define TEXT(Row, field) DEFINE(Row, field, TEXT, .holds = VALUE_STRING)
#define REQUIRED_TEXT(Row, field)                                                                  \
  DEFINE(Row, field, TEXT, .holds = VALUE_STRING, .is_required = true)
#define MAP(Row, field, kind) DEFINE(Row, field, kind, .holds = VALUE_MAP)
#define LIST(Row, field) DEFINE(Row, field, JSON, .holds = VALUE_LIST)
#define IDS(Row, field) DEFINE(Row, field, JSON, .holds = VALUE_LIST, .holds_ids = true)
#define COUNTER(Row, field) DEFINE(Row, field, INTEGER, .is_apart = true)

static const Column stacks[] = {
    COLUMN(StackRow, id, INTEGER),
    COLUMN(StackRow, root_id, INTEGER),
    COLUMN(StackRow, owner_id, OPTIONAL),
    REQUIRED_TEXT(StackRow, name),
    REQUIRED_TEXT(StackRow, uuid),
    TEXT(StackRow, template_path),
    TEXT(StackRow, version),
    LIST(StackRow, plugins),
    MAP(StackRow, parameters, DATA),
    MAP(StackRow, conditions, JSON),
    MAP(StackRow, mappings, PRIVATE),
    MAP(StackRow, outputs, DATA),
    MAP(StackRow, output_errors, JSON),
    TEXT(StackRow, folder),
    MAP(StackRow, bindings, JSON),
    TEXT(StackRow, build_set),
    COLUMN(StackRow, input_id, OPTIONAL),
    COLUMN(StackRow, settled_input_id, OPTIONAL),
    COUNTER(StackRow, revision),
    COUNTER(StackRow, cancellations),
    COLUMN(StackRow, never_complete, OPTIONAL),
    COLUMN(StackRow, created_at, OPTIONAL),
    MAP(StackRow, footprint, PRIVATE),
};

static const Column resources[] = {
    COLUMN(ResourceRow, id, INTEGER),
    COLUMN(ResourceRow, stack_id, INTEGER),
    REQUIRED_TEXT(ResourceRow, name),
    REQUIRED_TEXT(ResourceRow, type),
    REQUIRED_TEXT(ResourceRow, implementation),
    TEXT(ResourceRow, plugin),
    COLUMN(ResourceRow, status, STATUS),
    TEXT(ResourceRow, status_reason),
    COLUMN(ResourceRow, retired, INTEGER),
    COLUMN(ResourceRow, external, INTEGER),
    TEXT(ResourceRow, physical_id),
    COLUMN(ResourceRow, reference, JSON),
    TEXT(ResourceRow, token),
    MAP(ResourceRow, properties, DATA),
    MAP(ResourceRow, attributes, DATA),
    COLUMN(ResourceRow, state, PRIVATE),
    MAP(ResourceRow, metadata, JSON),
    DEFINE(ResourceRow, metadata_override, JSON, .holds = VALUE_MAP, .is_apart = true),
    TEXT(ResourceRow, deletion_policy),
    MAP(ResourceRow, update_policy, JSON),
    MAP(ResourceRow, lifecycle, JSON),
    IDS(ResourceRow, dependencies),
    IDS(ResourceRow, former_dependencies),
    COLUMN(ResourceRow, created_at, INTEGER),
    COLUMN(ResourceRow, updated_at, OPTIONAL),
    COUNTER(ResourceRow, contended_until),
    COLUMN(ResourceRow, adopted, OPTIONAL),
    COLUMN(ResourceRow, unverified, OPTIONAL),
    LIST(ResourceRow, former_references),
    MAP(ResourceRow, guest, PRIVATE),
};

static const Column deployments[] = {
    COLUMN(DeploymentRow, id, INTEGER),
    COLUMN(DeploymentRow, stack_id, INTEGER),
    REQUIRED_TEXT(DeploymentRow, command),
    COLUMN(DeploymentRow, status, STATUS),
    TEXT(DeploymentRow, status_reason),
    MAP(DeploymentRow, counts, JSON),
    REQUIRED_TEXT(DeploymentRow, holder),
    COLUMN(DeploymentRow, started_at, INTEGER),
    COLUMN(DeploymentRow, finished_at, OPTIONAL),
    COLUMN(DeploymentRow, origin_id, OPTIONAL),
    COLUMN(DeploymentRow, input_id, OPTIONAL),
    COLUMN(DeploymentRow, previous_input_id, OPTIONAL),
    MAP(DeploymentRow, details, JSON),
    COLUMN(DeploymentRow, number, INTEGER),
    TEXT(DeploymentRow, actor),
    TEXT(DeploymentRow, message),
    TEXT(DeploymentRow, git_commit),
    COLUMN(DeploymentRow, git_dirty, OPTIONAL),
    TEXT(DeploymentRow, fingerprint),
};

static const Column events[] = {
    COLUMN(EventRow, deployment_id, INTEGER),
    COLUMN(EventRow, number, INTEGER),
    COLUMN(EventRow, time, INTEGER),
    REQUIRED_TEXT(EventRow, path),
    COLUMN(EventRow, status, STATUS),
    TEXT(EventRow, reason),
    TEXT(EventRow, build),
    TEXT(EventRow, bundle),
    TEXT(EventRow, action),
    COLUMN(EventRow, resource_id, OPTIONAL),
    TEXT(EventRow, type),
    TEXT(EventRow, physical_id),
    MAP(EventRow, details, JSON),
    LIST(EventRow, reasons),
    MAP(EventRow, new_properties, DATA),
    MAP(EventRow, old_properties, DATA),
    MAP(EventRow, old_attributes, DATA),
    MAP(EventRow, old_row, DATA),
};

#define LAYOUT(table, Row, past)                                                                   \
  { #table, table, G_N_ELEMENTS(table), sizeof(Row), past }

const TableLayout table_layouts[] = {
    [TABLE_STACKS] = LAYOUT(stacks, StackRow, "past_stacks"),
    [TABLE_RESOURCES] = LAYOUT(resources, ResourceRow, "past_resources"),
    [TABLE_DEPLOYMENTS] = LAYOUT(deployments, DeploymentRow, NULL),
    [TABLE_EVENTS] = LAYOUT(events, EventRow, NULL),
};

bool column_admit(const Column *column, Value **slot) {
  const Value *value = *slot;
  if (value_is_secret(value) && value->kind == VALUE_STRING && !column->holds_ids &&
      (column->holds == VALUE_MAP || column->holds == VALUE_LIST)) {
    value_replace(slot,
                  value_with_secrecy(
                      column->holds == VALUE_MAP ? value_empty_map() : value_empty_list(), true));
    return true;
  }
  for (size_t i = 0; column->holds_ids && i < value_count(value); i++)
    if (value_item(value, i)->kind != VALUE_INTEGER)
      return false;
  /* With --target, a map that depends on a resource that was left out is stored as unknown. */
  return !column->holds || value->kind == column->holds ||
         (value->kind == VALUE_UNKNOWN && column->holds == VALUE_MAP);
}

void row_clear(Table table, void *row) {
  const TableLayout *layout = &table_layouts[table];
  for (size_t i = 0; i < layout->count; i++)
    if (layout->columns[i].kind >= COLUMN_TEXT)
      value_unref(*(Value **)column_in(row, &layout->columns[i]));
  memset(row, 0, layout->row_size);
}

void row_retain(Table table, void *row) {
  const TableLayout *layout = &table_layouts[table];
  for (size_t i = 0; i < layout->count; i++)
    if (layout->columns[i].kind >= COLUMN_TEXT)
      value_ref(*(Value **)column_in(row, &layout->columns[i]));
}

static bool column_equal(ColumnKind kind, const void *a, const void *b) {
  if (kind == COLUMN_STATUS)
    return status_is(*(const Status *)a, ((const Status *)b)->verb, ((const Status *)b)->phase);
  if (kind < COLUMN_TEXT)
    return *(const int64_t *)a == *(const int64_t *)b;
  return value_equal(*(Value *const *)a, *(Value *const *)b, LIKENESS_EXACT);
}

bool row_equal(Table table, const void *a, const void *b) {
  const TableLayout *layout = &table_layouts[table];
  for (const Column *column = layout->columns; column < layout->columns + layout->count; column++)
    if (!column->is_apart &&
        !column_equal(column->kind, column_in(a, column), column_in(b, column)))
      return false;
  return true;
}

static Value *pack_column(ColumnKind kind, const void *field) {
  if (kind == COLUMN_STATUS)
    return value_string(status_name(*(const Status *)field));
  if (kind >= COLUMN_TEXT)
    return value_ref(*(Value *const *)field);
  return *(const int64_t *)field ? value_integer(*(const int64_t *)field) : NULL;
}

Value *row_pack(Table table, const void *row) {
  const TableLayout *layout = &table_layouts[table];
  g_auto(Builder) entries = {0};
  for (const Column *column = layout->columns; column < layout->columns + layout->count; column++) {
    Value *value = pack_column(column->kind, column_in(row, column));
    if (value)
      builder_set(&entries, column->name, value);
  }
  return builder_map(&entries);
}

static bool unpack_column(const Column *column, void *field, const Value *value) {
  if (column->kind == COLUMN_STATUS)
    return value->kind == VALUE_STRING && status_parse(value_text(value), field);
  if (column->kind >= COLUMN_TEXT) {
    *(Value **)field = value_ref(value);
    return column_admit(column, field);
  }
  if (value->kind == VALUE_INTEGER)
    *(int64_t *)field = value->as.integer;
  return value->kind == VALUE_INTEGER;
}

bool row_unpack(Table table, void *row, const Value *map) {
  const TableLayout *layout = &table_layouts[table];
  for (const Column *column = layout->columns; column < layout->columns + layout->count; column++) {
    const Value *value = value_get(map, column->name);
    if (value && !unpack_column(column, column_in(row, column), value))
      return false;
  }
  return true;
}

GArray *rows_new(Table table) {
  static const GDestroyNotify clears[] = {[TABLE_STACKS] = (GDestroyNotify)stack_row_clear,
                                          [TABLE_RESOURCES] = (GDestroyNotify)resource_row_clear,
                                          [TABLE_DEPLOYMENTS] =
                                              (GDestroyNotify)deployment_row_clear,
                                          [TABLE_EVENTS] = (GDestroyNotify)event_row_clear};
  GArray *rows = g_array_new(false, false, table_layouts[table].row_size);
  g_array_set_clear_func(rows, clears[table]);
  return rows;
}

void rows_take(void *row, void *rows) {
  g_array_append_vals(rows, row, 1);
  memset(row, 0, g_array_get_element_size(rows));
}
