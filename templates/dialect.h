/* The template formats and versions, and how each spells its keys. */
#pragma once

#include "base/diagnostic.h"

G_BEGIN_DECLS

typedef enum { FORMAT_HOT = 1, FORMAT_HEAT_CFN = 2, FORMAT_AWS_CFN = 4 } Format;

/* What decides which functions a template has. */
typedef struct {
  Format format;
  const char *version;  /* a date; static */
  const Value *plugins; /* the names that it lists; nullable */
} Dialect;

bool dialect_is_declared(const Value *document);
bool dialect_read(Dialect *dialect, Source *source, const Value *document,
                  Diagnostics *diagnostics);
/* A version date belongs to only one format, so it identifies the dialect. */
bool dialect_from_version(Dialect *dialect, const char *version);
/* For listing them all: gives the key that declares one, or NULL past the last. */
const char *dialect_at(size_t index, Dialect *dialect, const char **alias);
bool dialect_is_hot_since(const Dialect *dialect, const char *version);
bool dialect_has_pseudo_parameter(const Dialect *dialect, const Value *name);

/* One key of a map in a template. A table of them ends with an empty one. */
typedef struct {
  const char *hot, *cfn; /* NULL where the format lacks it */
  const char *since;     /* the first HOT version with it; nullable */
  bool aws_only;         /* of the two CloudFormation formats */
} Keyword;

/* Sorts the entries of `map.node` into `found`, by their position in `keywords`, and reports the
 * others. A misspelt key stands for the one that was meant, so that it causes no second error.
 * False if it is no map. `owner` and `name` (nullable) say what it is, for messages. */
bool dialect_read_keys(const Dialect *dialect, const Keyword *keywords, Place map,
                       const char *owner, const Value *name, const Value **found,
                       Diagnostics *diagnostics);
/* The same, for maps in which Heat ignores unknown keys: those only cause a warning. */
bool dialect_read_known_keys(const Dialect *dialect, const Keyword *keywords, Place map,
                             const char *owner, const Value *name, const Value **found,
                             Diagnostics *diagnostics);

/* An entry of a template under its name in either format; NULL if there is none. */
static inline const Value *either_key(const Value *map, const char *hot, const char *cfn) {
  return value_get(map, hot) ? value_get(map, hot) : value_get(map, cfn);
}

G_END_DECLS
