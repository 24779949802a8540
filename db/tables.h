/* How each row struct lies in its table. Private to db/. */
#pragma once

#include "db/rows.h"

typedef enum {
  COLUMN_INTEGER,
  COLUMN_OPTIONAL, /* an integer whose 0 is stored as NULL */
  COLUMN_STATUS,
  /* The rest are values: */
  COLUMN_TEXT,    /* a string, as itself unless it is secret */
  COLUMN_JSON,    /* always inside its row */
  COLUMN_DATA,    /* JSON whose large parts are stored by content */
  COLUMN_PRIVATE, /* the same, and all of it encrypted if there is a key */
} ColumnKind;

typedef struct {
  const char *name;
  size_t offset;
  ColumnKind kind;
  ValueKind holds;  /* of a value; VALUE_NULL for any */
  bool is_apart;    /* has a statement of its own, so that writing the row cannot undo it */
  bool is_required; /* NOT NULL in the schema, which only damage gets around */
  bool holds_ids;   /* a list of integers */
} Column;

typedef struct {
  const char *name;
  const Column *columns; /* the first is the id, in a table that has one */
  size_t count, row_size;
} TableLayout;

extern const TableLayout table_layouts[];

static inline void *column_in(const void *row, const Column *column) {
  return (char *)row + column->offset;
}

/* With --target, a map that depends on a resource that was left out is stored as unknown. */
static inline bool column_may_hold(const Column *column, const Value *value) {
  for (size_t i = 0; column->holds_ids && i < value_count(value); i++)
    if (value_item(value, i)->kind != VALUE_INTEGER)
      return false;
  return !column->holds || value->kind == column->holds ||
         (value->kind == VALUE_UNKNOWN && column->holds == VALUE_MAP);
}
