/* What can be said of a type's properties with no cloud at hand. */
#pragma once

#include "plugins/openstack/kind.h"

/* No type has this property. A reading adds it to have the resource replaced. */
#define BAD_STATUS "status"

char *schema_text(const Kind *kind);
/* Also rewrites older spellings, so that nothing else has to know them. */
void check_properties(Job *job);

const Field *field_named(const Field *fields, const char *name); /* or NULL */

/* Rules for a type's own check. */
void reject(Job *job, Value *culprit, const char *words);
void at_most_one(Job *job, Value *map, const char *const *keys);
void at_least_one(Job *job, Value *map, const char *const *keys);
/* `cause` names what needs or excludes the key, such as "a PRIMARY zone". */
void needs(Job *job, Value *map, const char *key, const char *cause);
void excludes(Job *job, Value *map, const char *key, const char *cause);
