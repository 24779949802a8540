/* The properties of a resource type: their declarations, and checking values against them. */
#pragma once

#include "templates/constraint.h"

G_BEGIN_DECLS

typedef enum { UPDATE_REPLACE, UPDATE_IN_PLACE, UPDATE_NEVER, UPDATE_DESTRUCTIVE } UpdateRule;

/* Borrows the value that it was read from. */
typedef struct Schema {
  DataType type;
  UpdateRule update;
  bool required, secret;
  bool as_written;       /* null and scalars are checked, but not converted */
  const Value *fallback; /* the default; nullable */
  GArray *constraints;
  const Value *names;    /* for a map with fixed keys: a map whose keys they are */
  struct Schema *fields; /* one for each of `names` */
  struct Schema *items;  /* for a list; nullable */
} Schema;

/* `declarations` maps names to declarations; NULL declares none. */
Schema *schema_read(const Value *declarations, GError **error);
void schema_free(Schema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schema, schema_free)

const Schema *schema_field(const Schema *schema, const Value *name);

/* The value converted and with its defaults, or NULL after reporting every problem in it.
 * `place` is where it is written, and `label` what messages call it. */
Value *schema_apply(const Schema *schema, const Value *value, Place place, const char *label,
                    const Checker *checker);

/* Whether `map` has a key that is not among `names`, and is a misspelling of `name`. */
bool misspells(const Value *map, const Value *names, const Value *name);

/* The written part of `place` under `key`, or else `place` itself. */
Place place_of_entry(Place place, const Value *key);
Place place_of_key(Place place, const Value *key);

G_END_DECLS
