/* The JSON Schemas that depend on a resource's type. In all of these, `types` is an array of Type
 * whose schemas have been read. A type that is not among them may be a template, a name that a
 * registry maps, or one that a plugin finds on demand, so nothing is asked of its resources. */
#pragma once

#include "base/builder.h"
#include "core/host/host.h"

G_BEGIN_DECLS

/* How a format spells three keys of a resource. */
typedef struct {
  const char *type, *properties, *update_policy;
} ResourceKeys;

/* Adds `type_name`, `batches` (a group's update_policy), and a definition of each type's properties
 * under the type's name. A group's refers to `hot.properties_by_type`, which the caller adds. */
void json_schema_define_types(Builder *definitions, const GPtrArray *types);

/* These two apply to a whole resource. */
Value *json_schema_properties_by_type(const GPtrArray *types, const ResourceKeys *keys);
Value *json_schema_update_policy_by_type(const GPtrArray *types, const ResourceKeys *keys);

G_END_DECLS
