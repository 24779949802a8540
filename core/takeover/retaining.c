#include "core/takeover/retaining.h"

#include "base/error.h"
#include "base/text.h"

#define DESCRIPTION "hearth has taken this stack over. Every resource is retained."
/* A parameter carries the values that Heat might take for function calls. */
#define STORED "hearth_stored_values"

/* These exist only in Heat's database, and an update would make some of them wait again. */
static const char *const droppable_types[] = {"AWS::CloudFormation::WaitCondition",
                                              "OS::Heat::CloudConfig",
                                              "OS::Heat::MultipartMime",
                                              "OS::Heat::None",
                                              "OS::Heat::RandomString",
                                              "OS::Heat::SoftwareComponent",
                                              "OS::Heat::SoftwareConfig",
                                              "OS::Heat::StructuredConfig",
                                              "OS::Heat::SwiftSignal",
                                              "OS::Heat::UpdateWaitConditionHandle",
                                              "OS::Heat::Value",
                                              "OS::Heat::WaitCondition",
                                              NULL};

bool is_retaining_template(const Value *document) {
  return value_is_text(value_get(document, "description"), DESCRIPTION);
}

bool retains_all(const Value *document, const Value *resources) {
  for (size_t i = 0; i < value_count(resources); i++) {
    const Value *resource = value_item(resources, i);
    const Value *definition =
        value_get(value_get(document, "resources"), text_at_key(resource, "resource_name"));
    if (!value_is_text(value_get(definition, "deletion_policy"), "Retain") ||
        !heat_status_is(resource, "resource_status", "_COMPLETE"))
      return false;
  }
  return is_retaining_template(document);
}

bool heat_mark(const HeatApi *api, const Value *stack, const Value *name, bool is_unhealthy,
               GError **error) {
  g_autoptr(Value) answer = heat_send(api, "PATCH", heat_path(stack, name, NULL),
                                      value_map_of("mark_unhealthy", value_boolean(is_unhealthy),
                                                   "resource_status_reason",
                                                   value_string("hearth is taking it over"), NULL),
                                      error);
  return answer;
}

static bool holds_stack(const Value *resource) {
  const Value *links = value_get(resource, "links");
  for (size_t i = 0; i < value_count(links); i++)
    if (value_is_text(value_get(value_item(links, i), "rel"), "nested"))
      return true;
  return false;
}

static bool is_remapped(const Value *registry, const Value *type) {
  for (size_t i = 0; value_is(registry, VALUE_MAP) && i < registry->length; i++) {
    const Value *entry = value_item(registry, i);
    if (entry->kind == VALUE_STRING
            ? g_pattern_match_simple(value_text(value_key(registry, i)), value_text(type))
            : is_remapped(entry, type))
      return true;
  }
  return false;
}

static bool is_dropped(const Value *resource, const Value *registry) {
  const Value *type = value_get(resource, "resource_type");
  return holds_stack(resource) ||
         (text_index(droppable_types, type) >= 0 && !is_remapped(registry, type));
}

/* If its events are gone or it has failed, mark it unhealthy and then healthy. That creates an
 * event with its properties, and keeps Heat from replacing it. */
static Value *read_properties(const HeatApi *api, const Value *stack, const Value *resource,
                              bool may_mark, GError **error) {
  const Value *name = value_get(resource, "resource_name");
  Value *properties = heat_stored_properties(api, stack, resource, error);
  bool is_sound =
      value_is(properties, VALUE_MAP) && heat_status_is(resource, "resource_status", "_COMPLETE");
  if (!properties || is_sound)
    return properties;
  value_unref(properties);
  if (!may_mark)
    return value_null();
  if (!heat_mark(api, stack, name, true, error) || !heat_mark(api, stack, name, false, error))
    return NULL;
  properties = heat_stored_properties(api, stack, resource, error);
  return value_is(properties, VALUE_NULL)
             ? fail_null(error, ERROR_REFUSED,
                         "Heat keeps no events, so the properties of %s cannot be seen",
                         text_at_key(resource, "resource_name"))
             : properties;
}

/* Any update runs a deployment again, unless it has neither that action nor a component. */
static Value *disarm_deployment(const HeatApi *api, const Value *resource, const Value *properties,
                                GError **error) {
  if (!value_get(properties, "server"))
    return value_ref(properties);
  g_autofree char *id =
      g_uri_escape_string(text_at_key(resource, "physical_resource_id"), NULL, false);
  g_autoptr(Value) found =
      *id ? heat_send(api, "GET", g_strconcat("software_deployments/", id, NULL), NULL, error)
          : value_empty_map();
  if (!value_is(found, VALUE_MAP))
    return found ? value_ref(properties) : NULL;
  g_autoptr(Value) rest = value_map_without(properties, (const char *const[]){"config", NULL});
  return value_map_set(rest, "actions", value_empty_list());
}

/* A server's guest may act on a change to its metadata. Heat keeps these two keys by itself. */
static Value *read_metadata(const HeatApi *api, const Value *stack, const Value *name,
                            GError **error) {
  g_autoptr(Value) all = heat_get(api, heat_path(stack, name, "/metadata"), "metadata", error);
  return all ? value_map_without(all,
                                 (const char *const[]){"deployments", "os-collect-config", NULL})
             : NULL;
}

static bool may_be_call(const Value *value) {
  for (size_t i = 0; i < value_count(value); i++)
    if (may_be_call(value_item(value, i)))
      return true;
  return value_is(value, VALUE_MAP) && value->length == 1;
}

/* A value that looks like a function call is passed through a parameter. The others are written
 * literally, since Heat accepts no call in some properties. */
static Value *as_written(const Value *values, Builder *stored) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < values->length; i++) {
    Value *value = value_ref(value_item(values, i));
    if (may_be_call(value)) {
      Value *path[] = {value_string(STORED), value_integer((int64_t)stored->count)};
      builder_add(stored, value);
      value = value_map_of("get_param", value_list(path, G_N_ELEMENTS(path)), NULL);
    }
    builder_put(&entries, value_key(values, i), value);
  }
  return builder_map(&entries);
}

typedef struct {
  Builder definitions, stored;
} Retained;

static bool retain(Retained *retained, const HeatApi *api, const Value *stack,
                   const Value *resource, bool may_mark, GError **error) {
  g_autoptr(Value) name = value_string(text_at_key(resource, "resource_name"));
  if (value_holds(value_get(stack, "external"), name)) {
    builder_put(&retained->definitions, name,
                value_map_of("type", value_ref(value_get(resource, "resource_type")),
                             "deletion_policy", value_string("Retain"), "external_id",
                             value_ref(value_get(resource, "physical_resource_id")), NULL));
    return true;
  }
  g_autoptr(Value) found = read_properties(api, stack, resource, may_mark, error);
  if (!value_is(found, VALUE_MAP))
    return found;
  g_autoptr(Value) properties = disarm_deployment(api, resource, found, error);
  g_autoptr(Value) metadata = properties ? read_metadata(api, stack, name, error) : NULL;
  if (!metadata)
    return false;
  builder_put(&retained->definitions, name,
              value_map_of("type", value_ref(value_get(resource, "resource_type")),
                           "deletion_policy", value_string("Retain"), "properties",
                           as_written(properties, &retained->stored), "metadata",
                           as_written(metadata, &retained->stored), NULL));
  return true;
}

/* No hook may pause the update or the delete, and Heat is to fail before it replaces anything. */
static Value *guarding_environment(const Value *registry) {
  const Value *patterns = value_get(registry, "resources");
  g_auto(Builder) settings = {0};
  for (size_t i = 0; value_is(patterns, VALUE_MAP) && i < patterns->length; i++)
    builder_put(
        &settings, value_key(patterns, i),
        value_map_of("hooks", value_empty_list(), "restricted_actions", value_empty_list(), NULL));
  builder_set(&settings, "*",
              value_map_of("hooks", value_empty_list(), "restricted_actions",
                           value_string("replace"), NULL));
  return value_map_of("resource_registry", value_map_of("resources", builder_map(&settings), NULL),
                      NULL);
}

Value *retaining_update(const HeatApi *api, const Value *stack, const Value *resources,
                        bool may_mark, GError **error) {
  g_autoptr(Value) environment = heat_get(api, heat_path(stack, NULL, "/environment"), NULL, error);
  const Value *registry = value_get(environment, "resource_registry");
  Retained retained = {0};
  bool ok = environment;
  for (size_t i = 0; ok && i < value_count(resources); i++)
    ok = is_dropped(value_item(resources, i), registry) ||
         retain(&retained, api, stack, value_item(resources, i), may_mark, error);
  Value *parameter =
      value_map_of("type", value_string("json"), "hidden", value_boolean(true), NULL);
  Value *document =
      value_map_of("heat_template_version", value_string("2016-10-14"), "description",
                   value_string(DESCRIPTION), "parameters", value_map_of(STORED, parameter, NULL),
                   "resources", builder_map(&retained.definitions), NULL);
  /* A rollback would make the nested stacks again. */
  g_autoptr(Value) body =
      value_map_of("template", document, "parameters",
                   value_map_of(STORED, builder_list(&retained.stored), NULL), "environment",
                   guarding_environment(registry), "disable_rollback", value_boolean(true), NULL);
  return ok ? g_steal_pointer(&body) : NULL;
}
