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
  const char *past; /* the table of its rows' earlier versions, without private columns; nullable */
} TableLayout;

extern const TableLayout table_layouts[];

static inline void *column_in(const void *row, const Column *column) {
  return (char *)row + column->offset;
}

/* Whether the column may hold the value that was read from it. A secret that was erased or cannot
 * be decrypted reads as a string, and is given the column's kind. */
bool column_admit(const Column *column, Value **slot);

/* The `until` of a destroyed root's last version. */
#define FOR_EVER INT64_MAX
#define FOR_EVER_TEXT "9223372036854775807"

/* Of deployments: those that give their stack its status. */
#define GIVES_STATUS "command NOT IN ('" METADATA_COMMAND "', '" MARK_COMMAND "')"
