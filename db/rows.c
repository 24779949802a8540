#include "db/tables.h"

#include <stddef.h>
#include <string.h>

#define PHASES(verb)                                                                               \
  { verb "_IN_PROGRESS", verb "_COMPLETE", verb "_FAILED" }

static const char *const status_names[][3] = {PHASES("CREATE"), PHASES("UPDATE"),
                                              PHASES("DELETE"), PHASES("ROLLBACK"),
                                              PHASES("ADOPT"),  PHASES("CHECK")};

const char *status_name(Status status) { return status_names[status.verb][status.phase]; }

bool status_parse(const char *name, Status *status) {
  for (status->verb = 0; status->verb < G_N_ELEMENTS(status_names); status->verb++)
    for (status->phase = 0; status->phase <= PHASE_FAILED; status->phase++)
      if (!g_strcmp0(name, status_name(*status)))
        return true;
  return false;
}

#define COLUMN(Row, field, kind)                                                                   \
  { #field, offsetof(Row, field), COLUMN_##kind, false }
#define APART(Row, field, kind)                                                                    \
  { #field, offsetof(Row, field), COLUMN_##kind, true }

static const Column stacks[] = {
    COLUMN(StackRow, id, INTEGER),         COLUMN(StackRow, root_id, INTEGER),
    COLUMN(StackRow, owner_id, OPTIONAL),  COLUMN(StackRow, name, TEXT),
    COLUMN(StackRow, uuid, TEXT),          COLUMN(StackRow, template_path, TEXT),
    COLUMN(StackRow, version, TEXT),       COLUMN(StackRow, plugins, JSON),
    COLUMN(StackRow, parameters, DATA),    COLUMN(StackRow, conditions, JSON),
    COLUMN(StackRow, mappings, PRIVATE),   COLUMN(StackRow, outputs, DATA),
    COLUMN(StackRow, output_errors, JSON), COLUMN(StackRow, folder, TEXT),
    COLUMN(StackRow, input_id, OPTIONAL),  COLUMN(StackRow, settled_input_id, OPTIONAL),
    APART(StackRow, revision, INTEGER),    APART(StackRow, cancellations, INTEGER),
};

static const Column resources[] = {
    COLUMN(ResourceRow, id, INTEGER),
    COLUMN(ResourceRow, stack_id, INTEGER),
    COLUMN(ResourceRow, name, TEXT),
    COLUMN(ResourceRow, type, TEXT),
    COLUMN(ResourceRow, implementation, TEXT),
    COLUMN(ResourceRow, plugin, TEXT),
    COLUMN(ResourceRow, status, STATUS),
    COLUMN(ResourceRow, status_reason, TEXT),
    COLUMN(ResourceRow, retired, INTEGER),
    COLUMN(ResourceRow, external, INTEGER),
    COLUMN(ResourceRow, physical_id, TEXT),
    COLUMN(ResourceRow, reference, JSON),
    COLUMN(ResourceRow, token, TEXT),
    COLUMN(ResourceRow, properties, DATA),
    COLUMN(ResourceRow, attributes, DATA),
    COLUMN(ResourceRow, state, PRIVATE),
    COLUMN(ResourceRow, metadata, JSON),
    APART(ResourceRow, metadata_override, JSON),
    COLUMN(ResourceRow, deletion_policy, TEXT),
    COLUMN(ResourceRow, update_policy, JSON),
    COLUMN(ResourceRow, lifecycle, JSON),
    COLUMN(ResourceRow, dependencies, JSON),
    COLUMN(ResourceRow, former_dependencies, JSON),
    COLUMN(ResourceRow, created_at, INTEGER),
    COLUMN(ResourceRow, updated_at, OPTIONAL),
};

static const Column deployments[] = {
    COLUMN(DeploymentRow, id, INTEGER),           COLUMN(DeploymentRow, stack_id, INTEGER),
    COLUMN(DeploymentRow, command, TEXT),         COLUMN(DeploymentRow, status, STATUS),
    COLUMN(DeploymentRow, status_reason, TEXT),   COLUMN(DeploymentRow, counts, JSON),
    COLUMN(DeploymentRow, holder, TEXT),          COLUMN(DeploymentRow, started_at, INTEGER),
    COLUMN(DeploymentRow, finished_at, OPTIONAL),
};

static const Column events[] = {
    COLUMN(EventRow, deployment_id, INTEGER), COLUMN(EventRow, number, INTEGER),
    COLUMN(EventRow, time, INTEGER),          COLUMN(EventRow, path, TEXT),
    COLUMN(EventRow, status, STATUS),         COLUMN(EventRow, reason, TEXT),
};

#define LAYOUT(table, Row)                                                                         \
  { #table, table, G_N_ELEMENTS(table), sizeof(Row) }

const TableLayout table_layouts[] = {
    [TABLE_STACKS] = LAYOUT(stacks, StackRow),
    [TABLE_RESOURCES] = LAYOUT(resources, ResourceRow),
    [TABLE_DEPLOYMENTS] = LAYOUT(deployments, DeploymentRow),
    [TABLE_EVENTS] = LAYOUT(events, EventRow),
};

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
