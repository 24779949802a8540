/* Constraints on parameters and on properties. */
#pragma once

#include "base/pattern.h"
#include "templates/coerce.h"
#include "templates/dialect.h"

G_BEGIN_DECLS

/* In the order in which Heat looks for them. */
typedef enum {
  CONSTRAINT_MODULO,
  CONSTRAINT_RANGE,
  CONSTRAINT_LENGTH,
  CONSTRAINT_ALLOWED_VALUES,
  CONSTRAINT_ALLOWED_PATTERN,
  CONSTRAINT_CUSTOM,
} ConstraintKind;

typedef struct {
  ConstraintKind kind;
  const Value *argument;    /* as written */
  const Value *description; /* nullable */
  Value *first, *second;    /* min and max, each nullable; or step and offset */
  Pattern *pattern;
} Constraint;

/* The context for checking a value. */
typedef struct {
  const Limits *limits;
  Diagnostics *diagnostics;
  /* Runs the custom constraint `name`. Nullable: they are then skipped. */
  bool (*custom)(void *data, const Value *name, const Value *value, GError **error);
  void *data;
} Checker;

/* Reads the constraints of one declaration. */
typedef struct {
  const Dialect *dialect;
  Source *source;
  const Limits *limits;
  Diagnostics *diagnostics;
  DataType type;
  GArray *constraints; /* Constraint; NULL until there is one. The caller takes it over. */
} ConstraintReader;

/* HOT's `constraints` list; nullable. */
void constraints_read_list(ConstraintReader *reader, const Value *list);
/* One of each kind; `first` and `second` are the two numbers, or the one argument and NULL. */
void constraints_read_one(ConstraintReader *reader, ConstraintKind kind, const Value *place,
                          const Value *first, const Value *second, const Value *description);

/* Whether one of them (nullable) looks at the characters of a string. */
bool constraints_need_text(const GArray *constraints);
/* `constraints` is nullable. A value that is not wholly known passes. */
bool constraints_check(const GArray *constraints, DataType type, const Value *value,
                       const Checker *checker, GError **error);

G_END_DECLS
