#include "core/takeover/inherit.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/uuid.h"
#include "core/guests/inherit.h"
#include "core/host/guest_names.h"
#include "core/state/state.h"

static const char *const handle_types[] = {"OS::Heat::WaitConditionHandle",
                                           "OS::Heat::SwiftSignalHandle", NULL};
static const char *const aws_handle_types[] = {"AWS::CloudFormation::WaitConditionHandle",
                                               "OS::Heat::UpdateWaitConditionHandle", NULL};
static const char *const condition_types[] = {"OS::Heat::WaitCondition", "OS::Heat::SwiftSignal",
                                              "AWS::CloudFormation::WaitCondition", NULL};
#define DEPLOYED_SERVER_TYPE "OS::Heat::DeployedServer"
#define RANDOM_STRING_TYPE "OS::Heat::RandomString"
#define REMOVED_MEMBERS "removed_rsrc_list"

/* One resource that is being taken over. */
typedef struct {
  const HeatStack *heat;
  const HeatResource *resource;
  const Goal *goal;
  ResourceRow row; /* the goal's, plus what has been read from Heat */
} Import;

static char *path_of(const Import *import, const char *rest) {
  return heat_path(import->resource->stack, value_get(import->resource->listed, "resource_name"),
                   rest);
}

/* `declared` is a map of their names. Heat shows some only if it is asked for them. */
static bool read_attributes(Import *import, const Value *declared, bool are_secret,
                            GError **error) {
  g_autoptr(GString) query = g_string_new(NULL);
  for (size_t i = 0; i < value_count(declared); i++)
    g_string_append_uri_escaped(g_string_append(query, i ? "&with_attr=" : "?with_attr="),
                                value_text(value_key(declared, i)), NULL, false);
  if (!query->len)
    return true;
  g_autoptr(Value) shown =
      heat_get(&import->heat->api, path_of(import, query->str), "resource", error);
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; i < declared->length; i++) {
    const Value *value = value_lookup(value_get(shown, "attributes"), value_key(declared, i));
    bool is_secret = are_secret || value_is_true(value_get(value_item(declared, i), "secret"));
    builder_put(&attributes, value_key(declared, i),
                value_is_absent(value) ? value_null() : value_with_secrecy(value, is_secret));
  }
  import->row.attributes = builder_map(&attributes);
  return shown;
}

static Value *secret_attributes(const Type *type) {
  g_auto(Builder) secret = {0};
  for (size_t i = 0; i < value_count(type->attributes); i++)
    if (value_is_true(value_get(value_item(type->attributes, i), "secret")))
      builder_put(&secret, value_key(type->attributes, i),
                  value_ref(value_item(type->attributes, i)));
  return builder_map(&secret);
}

static bool inherit_server(Import *import, GError **error) {
  g_autoptr(Value) metadata =
      heat_get(&import->heat->api, path_of(import, "/metadata"), "metadata", error);
  if (metadata)
    guest_inherit_server(&import->row, metadata);
  return metadata;
}

static bool inherit_object(Import *import, GError **error) {
  g_autoptr(Value) secret = secret_attributes(import->goal->type);
  return read_attributes(import, secret, true, error) &&
         (!value_is_text(value_get(import->row.properties, "user_data_format"),
                         "SOFTWARE_CONFIG") ||
          inherit_server(import, error));
}

static bool inherit_container(Import *import, GError **error) {
  const Value *child = import->resource->child;
  g_autofree char *path = heat_path(child, NULL, NULL);
  if (import->goal->container == CONTAINER_SCALING)
    import->row.reference = value_ref(value_get(child, "name"));
  else
    import->row.reference = value_string_take(g_strdup_printf(
        "arn:openstack:heat::%s:%s", text_at_key(import->heat->api.binding, "project"), path));
  g_autoptr(Value) declared = value_map_of(REMOVED_MEMBERS, NULL, NULL);
  return import->goal->container != CONTAINER_GROUP ||
         read_attributes(import, declared, false, error);
}

const Value *heat_removed_members(const HeatResource *group) {
  return value_get(group->inherited.attributes, REMOVED_MEMBERS);
}

/* Null if there is no id. */
static Value *get_by_id(const Import *import, const char *noun, const Value *id, GError **error) {
  if (!value_is(id, VALUE_STRING) || !id->length)
    return value_null();
  g_autofree char *word = g_uri_escape_string(value_text(id), NULL, false);
  return heat_get(&import->heat->api, g_strconcat(noun, "s/", word, NULL), noun, error);
}

static bool inherit_deployment(Import *import, bool reads_secret, GError **error) {
  ResourceRow *row = &import->row;
  g_autoptr(Value) source =
      get_by_id(import, "software_config", value_get(row->properties, "config"), error);
  g_autoptr(Value) deployment =
      source ? get_by_id(import, "software_deployment",
                         value_get(import->resource->listed, "physical_resource_id"), error)
             : NULL;
  g_autoptr(Value) derived =
      deployment ? get_by_id(import, "software_config", value_get(deployment, "config_id"), error)
                 : NULL;
  if (!derived)
    return false;
  const Value *declared = import->goal->type->attributes, *outputs = value_get(source, "outputs");
  const Value *results = value_get(deployment, "output_values");
  bool is_secret = reads_secret || value_has_secret(row->properties);
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; i < declared->length + value_count(outputs); i++) {
    const char *name = i < declared->length
                           ? value_text(value_key(declared, i))
                           : text_at_key(value_item(outputs, i - declared->length), "name");
    const Value *result = value_get(results, name);
    builder_set(&attributes, name, result ? value_with_secrecy(result, is_secret) : NULL);
  }
  row->attributes = builder_map(&attributes);
  guest_inherit_deployment(row, value_count(source) ? source : NULL, deployment,
                           value_count(derived) ? derived : NULL);
  return true;
}

static char *find_url(const Value *properties, const Value *resource) {
  g_autofree char *word = g_uri_escape_string(value_text(resource), NULL, false);
  g_autofree char *name = g_regex_escape_string(word, -1);
  g_autofree char *pattern =
      g_strdup_printf("(https?://[!#-&(-\\[\\]-~]+resources(?:/|%%2F)%s\\?[\\w%%&=.~+-]+)", name);
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, properties, JSON_COMPACT);
  g_auto(GStrv) parts = g_regex_split_simple(pattern, text->str, 0, 0);
  return parts[0] ? g_strdup(parts[1]) : NULL;
}

/* Heat shows an AWS handle's URL only in the properties of the resources that use it. */
static bool inherit_aws_handle(Import *import, GError **error) {
  const HeatResource *handle = import->resource;
  const Value *users = value_get(handle->listed, "required_by");
  const char *outer = text_at_key(handle->stack, "path");
  guest_inherit_handle(&import->row, engine_limits(import->heat->api.engine));
  for (size_t i = 0; i < value_count(users); i++) {
    g_autoptr(Value) name = text_plain(value_item(users, i));
    g_autofree char *path = path_join(*outer ? outer : NULL, name);
    const HeatResource *user = heat_resource(import->heat, path);
    g_autoptr(Value) properties =
        user ? heat_stored_properties(&import->heat->api, user->stack, user->listed, error)
             : value_null();
    if (!properties)
      return false;
    g_autofree char *found = find_url(properties, import->row.name);
    g_autoptr(Value) url = value_string_if(found);
    if (url) {
      import->row.reference = value_with_secrecy(url, true);
      return true;
    }
  }
  return !value_count(users) || fail(error, ERROR_REFUSED,
                                     "Heat shows its URL only in the events of the resources that "
                                     "use it, and has purged those");
}

static bool inherit_built_in(Import *import, bool reads_secret, GError **error) {
  ResourceRow *row = &import->row;
  const Value *type = row->implementation;
  const Limits *limits = engine_limits(import->heat->api.engine);
  if (is_deployment_type(type))
    return inherit_deployment(import, reads_secret, error);
  if (text_index(aws_handle_types, type) >= 0)
    return inherit_aws_handle(import, error);
  bool is_handle = text_index(handle_types, type) >= 0,
       is_server = value_is_text(type, DEPLOYED_SERVER_TYPE);
  bool has_credential = is_handle || is_server || value_is_text(type, SCALING_POLICY_TYPE);
  if (!read_attributes(import, import->goal->type->attributes,
                       has_credential || reads_secret || value_has_secret(row->properties), error))
    return false;
  if (is_handle)
    guest_inherit_handle(row, limits);
  if (text_index(condition_types, type) >= 0)
    guest_inherit_condition(row, limits);
  if (value_is_text(type, "OS::Heat::SwiftSignalHandle"))
    row->reference = value_ref(value_get(row->attributes, "endpoint"));
  if (value_is_text(type, RANDOM_STRING_TYPE))
    row->reference = value_ref(value_get(row->attributes, "value"));
  if (import->goal->type->api.nature == HEARTH_GENERATING &&
      value_is_absent(value_item(row->attributes, 0)))
    return fail(error, ERROR_REFUSED, "Heat does not show the value that it has generated");
  return !is_server || inherit_server(import, error);
}

static bool read_from_heat(Import *import, bool reads_secret, GError **error) {
  const Goal *goal = import->goal;
  const Value *id = value_get(import->resource->listed, "physical_resource_id");
  bool has_id = value_is(id, VALUE_STRING) && id->length;
  if (!goal->container != !import->resource->child)
    return fail(error, ERROR_REFUSED, "it holds a nested stack %s",
                goal->container ? "here, but not in Heat" : "in Heat, but not here");
  import->row.physical_id = has_id ? value_ref(id) : uuid_new();
  if (goal->container)
    return inherit_container(import, error);
  if (type_has_effects(goal->type) && goal->type->api.read)
    return inherit_object(import, error);
  if (!has_id) /* as get_resource has it in Heat */
    import->row.reference = value_ref(import->row.name);
  if (type_is_pure(goal->type))
    return true;
  return goal->row.plugin
             ? fail(error, ERROR_REFUSED, "its type cannot read an object that exists already")
             : inherit_built_in(import, reads_secret, error);
}

bool heat_inherit(HeatStack *heat, HeatResource *resource, Goal *goal, bool reads_secret,
                  GError **error) {
  const ResourceRow *known = &resource->inherited;
  if (!known->physical_id) {
    Import import = {heat, resource, goal, goal->row};
    row_retain(TABLE_RESOURCES, &import.row);
    if (!read_from_heat(&import, reads_secret, error)) {
      resource_row_clear(&import.row);
      return false;
    }
    resource->inherited = import.row;
  }
  goal->row.physical_id = value_ref(known->physical_id);
  goal->row.reference = value_ref(known->reference);
  goal->row.attributes = goal->container ? NULL : value_ref(known->attributes);
  goal->row.guest = value_ref(known->guest);
  return true;
}
