/* YAML 1.1 to values, typed as Heat types it: `yes` is a boolean, a date is a string. */
#pragma once

#include "base/diagnostic.h"
#include "base/limits.h"

G_BEGIN_DECLS

/* The one document in `source` (null if there is none), or NULL after an error. */
Value *yaml_parse_source(Source *source, const Limits *limits, Diagnostics *diagnostics);
/* The same for a file. `*source` is the caller's, even after an error. Callers cannot find secrets
 * in text that did not parse, or under a duplicate key, so no excerpt shows those. */
Value *yaml_read_file(const char *path, const Limits *limits, Source **source,
                      Diagnostics *diagnostics);
/* The same with one error in place of diagnostics. `name` starts its message. */
Value *yaml_parse_bytes(const char *name, const char *bytes, size_t length, const Limits *limits,
                        GError **error);
/* For text that the program or a plugin carries. */
Value *yaml_parse_text(const char *name, const char *text, GError **error);

/* What an unquoted scalar means. `text` is NUL-terminated. */
Value *yaml_plain_scalar(const char *text, size_t length);
/* A scalar with an explicit tag such as "int"; NULL if the tag is unknown or does not fit. */
Value *yaml_tagged_scalar(const char *tag, const char *text, size_t length);

/* value_map(), with a warning for each repeated key if there are `diagnostics`. */
Value *yaml_map_of_pairs(Value *const *pairs, size_t count, Source *source,
                         Diagnostics *diagnostics);

G_END_DECLS
