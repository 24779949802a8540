/* Between a resource's properties and the JSON of an API, as its fields describe. */
#pragma once

#include "plugins/openstack/kind.h"

/* The fields of `map` that are sent, in the API's form, with their names looked up afresh. */
Value *encode(Job *job, const Field *fields, Value *map);
/* The same, with each name standing for what it did before. */
Value *encode_as_before(Job *job, const Field *fields, Value *map);
/* Any value of the field, likewise. */
Value *encode_field(Job *job, const Field *field, Value *value);
/* One property in the API's form, or what clears it if it has been taken away; else NULL. */
Value *encode_property(Job *job, const char *name);
/* What an update must send to turn `object` into job->wanted. */
Value *changes_for(Job *job, Value *object);
/* job->wanted, with the object's own values where they differ. What only a create can set cannot
 * drift, and is left alone unless `is_whole`. */
Value *observe(Job *job, Value *object, bool is_whole);
Value *attributes_of(Job *job, Value *object);

const char *read_key(const Field *field);

/* For a resource that has no name. It is the same each time. */
Value *default_name(Job *job);
/* STACK-RESOURCE and the suffix, cut to so many characters; 0 is the usual 255. */
const char *generated_name(Job *job, const char *suffix, size_t longest);

Value *encode_project(Job *job, Value *project);
Value *encode_even_empty(Job *job, Value *text);
Value *encode_metadata(Job *job, Value *metadata);
Value *observe_metadata(Job *job, Value *wanted, Value *object);
