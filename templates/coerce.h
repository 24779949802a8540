/* Heat's conversions to a declared type. Its rules for properties and for parameters differ. */
#pragma once

#include "base/limits.h"

G_BEGIN_DECLS

typedef enum {
  TYPE_ANY,
  TYPE_STRING,
  TYPE_INTEGER,
  TYPE_NUMBER,
  TYPE_BOOLEAN,
  TYPE_LIST,
  TYPE_MAP,
} DataType;

/* Each keeps secrets secret, lets unknowns through, and words its error as "must be ...". */
Value *coerce_property(DataType type, const Value *value, GError **error);
Value *coerce_parameter(DataType type, const Value *value, const Limits *limits, GError **error);
/* Converts a nested stack's property to the parameter that it sets. */
Value *coerce_nested(DataType type, const Value *value, const Limits *limits, GError **error);

G_END_DECLS
