/* The JSON Schemas of values: function calls, and what templates/coerce.c takes for each type. */
#pragma once

#include "base/builder.h"
#include "core/host/host.h"

G_BEGIN_DECLS

/* Adds a definition named after each DataType, and these:
 *   is_call, call   a function call; the first only tests for one, and suggests nothing
 *   literal_number  a number where there are no calls
 *   condition       accepts everything, and suggests the functions of conditions
 *   truth           a value of the section `conditions`
 * `functions` maps names to summaries. */
void json_schema_define_values(Builder *definitions, const Host *host, const Value *functions);

/* Of a map with these fields, or a call.
 * `supplied` (nullable) names a field that hearth fills in, so a template need not. */
Value *json_schema_of_fields(const Schema *schema, const char *supplied);
/* Whether that schema refuses the empty map. */
bool json_schema_needs_fields(const Schema *schema, const char *supplied);

G_END_DECLS
