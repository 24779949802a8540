#include "core/inspect/json_schema_types.h"

#include "core/host/containers.h"
#include "core/inspect/json_schema_fragment.h"
#include "core/inspect/json_schema_values.h"
#include "core/plan/goal.h"

static bool takes_anything(const Type *type) { return type->api.flags & HEARTH_TYPE_PLACEHOLDER; }

static const char *supplied_property(const Type *type) {
  return type->api.provider ? PROVIDER_PROPERTY : NULL;
}

static Value *of_type_name(const GPtrArray *types) {
  g_auto(Builder) names = {0};
  for (guint i = 0; i < types->len; i++) {
    const Type *type = types->pdata[i];
    const char *summary = type->api.summary;
    builder_add(&names,
                FRAGMENT("{const: _, description: _}", value_ref(type->name),
                         summary ? value_string_take(g_utf8_make_valid(summary, -1)) : NULL));
  }
  builder_add(&names, fragment("type: string"));
  return FRAGMENT("anyOf: _", builder_list(&names));
}

/* A member's properties are only suggested: the index may stand in any string, and a group may
 * have no members. */
static Value *with_member(Value *group) {
  return FRAGMENT("allOf: [_, properties: {resource_def: _}]", group,
                  fragment_suggesting(fragment("properties: {type: {$ref: type_name}}\n"
                                               "allOf: [$ref: hot.properties_by_type]\n")));
}

void json_schema_define_types(Builder *definitions, const GPtrArray *types) {
  builder_set(definitions, "type_name", of_type_name(types));
  for (guint i = 0; i < types->len; i++) {
    const Type *type = types->pdata[i];
    if (takes_anything(type))
      continue;
    Value *properties = json_schema_of_fields(type->properties, supplied_property(type));
    if (container_of(type->name) == CONTAINER_GROUP) {
      properties = with_member(properties);
      builder_set(definitions, "batches", json_schema_of_fields(type->update_policy, NULL));
    }
    builder_put(definitions, type->name, properties);
  }
}

/* Takes `schema`, and applies it to the value of `key`. */
static Value *entry(const char *key, Value *schema, bool is_required) {
  g_auto(Builder) entries = {0};
  builder_set(&entries, key, schema);
  return FRAGMENT("{properties: _, required: _}", builder_map(&entries),
                  is_required ? FRAGMENT("[_]", value_string(key)) : NULL);
}

/* Takes both values. */
static Value *when_type_is(const ResourceKeys *keys, Value *names, Value *rule) {
  return FRAGMENT("{if: _, then: _}", entry(keys->type, FRAGMENT("enum: _", names), true), rule);
}

Value *json_schema_properties_by_type(const GPtrArray *types, const ResourceKeys *keys) {
  g_auto(Builder) rules = {0};
  g_auto(Builder) described = {0};
  for (guint i = 0; i < types->len; i++) {
    const Type *type = types->pdata[i];
    if (takes_anything(type))
      continue;
    Value *rule = entry(keys->properties, FRAGMENT("$ref: _", value_ref(type->name)),
                        json_schema_needs_fields(type->properties, supplied_property(type)));
    builder_add(&rules, when_type_is(keys, FRAGMENT("[_]", value_ref(type->name)), rule));
    builder_add(&described, value_ref(type->name));
  }
  Value *is_described = entry(keys->type, FRAGMENT("enum: _", builder_list(&described)), true);
  Value *open = entry(keys->properties, fragment("additionalProperties: {$ref: any}"), false);
  builder_add(&rules, FRAGMENT("{if: _, else: _}", is_described, open));
  return FRAGMENT("allOf: _", builder_list(&rules));
}

Value *json_schema_update_policy_by_type(const GPtrArray *types, const ResourceKeys *keys) {
  g_auto(Builder) rules = {0};
  g_auto(Builder) without_policy = {0};
  for (guint i = 0; i < types->len; i++) {
    const Type *type = types->pdata[i];
    if (takes_anything(type))
      continue;
    if (!type->update_policy->names->length) {
      builder_add(&without_policy, value_ref(type->name));
      continue;
    }
    Value *rule =
        entry(keys->update_policy, json_schema_of_fields(type->update_policy, NULL), false);
    builder_add(&rules, when_type_is(keys, FRAGMENT("[_]", value_ref(type->name)), rule));
  }
  Value *nothing = fragment("{if: {$ref: is_call}, else: {additionalProperties: false}}");
  builder_add(&rules, when_type_is(keys, builder_list(&without_policy),
                                   entry(keys->update_policy, nothing, false)));
  return FRAGMENT("allOf: _", builder_list(&rules));
}
