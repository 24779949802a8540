/* Pieces of a JSON Schema, written as YAML with holes. */
#pragma once

#include "base/builder.h"

G_BEGIN_DECLS

/* Each `_` in the YAML takes over the next value, and NULL leaves its entry or item out.
 * `$ref: NAME` refers to the definition of that name. */
#define FRAGMENT(yaml, ...)                                                                        \
  fragment_fill(yaml, (Value *[]){__VA_ARGS__}, sizeof((Value *[]){__VA_ARGS__}) / sizeof(Value *))
Value *fragment_fill(const char *yaml, Value *const *fillers, size_t count);
/* One without holes. */
Value *fragment(const char *yaml);

/* Takes `schema`. An editor completes from the result, which accepts everything. */
Value *fragment_suggesting(Value *schema);
/* For `required` and `enum`: a list of the strings, which end with NULL. */
Value *fragment_words(const char *const *words);
/* For `description`: NULL unless `text` (nullable) is a string. */
Value *fragment_description(const Value *text);
/* For `enum`: the keys of a map. */
Value *fragment_keys(const Value *map);

G_END_DECLS
