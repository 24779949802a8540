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

/* One resource on its way over. */
typedef struct {
  const HeatStack *heat;
  const HeatResource *resource;
  const Goal *goal;
  ResourceRow row; /* the goal's, with what has been learnt so far */
} Heir;

static char *path_of(const Heir *heir, const char *rest) {
  return heat_path(heir->resource->stack, value_get(heir->resource->listed, "resource_name"), rest);
}

/* `declared` is a map of their names. Heat shows some only if it is asked for them. */
static bool read_attributes(Heir *heir, const Value *declared, bool are_secret, GError **error) {
  g_autoptr(GString) query = g_string_new(NULL);
  for (size_t i = 0; i < value_count(declared); i++)
    g_string_append_uri_escaped(g_string_append(query, i ? "&with_attr=" : "?with_attr="),
                                value_text(value_key(declared, i)), NULL, false);
  if (!query->len)
    return true;
  g_autoptr(Value) shown = heat_get(&heir->heat->api, path_of(heir, query->str), "resource", error);
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; i < declared->length; i++) {
    const Value *value = value_lookup(value_get(shown, "attributes"), value_key(declared, i));
    bool is_secret = are_secret || value_is_true(value_get(value_item(declared, i), "secret"));
    builder_put(&attributes, value_key(declared, i),
                value_is_absent(value) ? value_null() : value_with_secrecy(value, is_secret));
  }
  heir->row.attributes = builder_map(&attributes);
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

static bool inherit_server(Heir *heir, GError **error) {
  g_autoptr(Value) metadata =
      heat_get(&heir->heat->api, path_of(heir, "/metadata"), "metadata", error);
  if (metadata)
    guest_inherit_server(&heir->row, metadata);
  return metadata;
}

static bool inherit_object(Heir *heir, GError **error) {
  g_autoptr(Value) secret = secret_attributes(heir->goal->type);
  return read_attributes(heir, secret, true, error) &&
         (!value_is_text(value_get(heir->row.properties, "user_data_format"), "SOFTWARE_CONFIG") ||
          inherit_server(heir, error));
}

static bool inherit_container(Heir *heir, GError **error) {
  const Value *child = heir->resource->child;
  g_autofree char *path = heat_path(child, NULL, NULL);
  if (heir->goal->container == CONTAINER_SCALING)
    heir->row.reference = value_ref(value_get(child, "name"));
  else
    heir->row.reference = value_string_take(g_strdup_printf(
        "arn:openstack:heat::%s:%s", text_at_key(heir->heat->api.binding, "project"), path));
  g_autoptr(Value) declared = value_map_of(REMOVED_MEMBERS, NULL, NULL);
  return heir->goal->container != CONTAINER_GROUP || read_attributes(heir, declared, false, error);
}

const Value *heat_removed_members(const HeatResource *group) {
  return value_get(group->inherited.attributes, REMOVED_MEMBERS);
}

/* Null if there is no id. */
static Value *get_by_id(const Heir *heir, const char *noun, const Value *id, GError **error) {
  if (!value_is(id, VALUE_STRING) || !id->length)
    return value_null();
  g_autofree char *word = g_uri_escape_string(value_text(id), NULL, false);
  return heat_get(&heir->heat->api, g_strconcat(noun, "s/", word, NULL), noun, error);
}

static bool inherit_deployment(Heir *heir, bool reads_secret, GError **error) {
  ResourceRow *row = &heir->row;
  g_autoptr(Value) source =
      get_by_id(heir, "software_config", value_get(row->properties, "config"), error);
  g_autoptr(Value) deployment =
      source ? get_by_id(heir, "software_deployment",
                         value_get(heir->resource->listed, "physical_resource_id"), error)
             : NULL;
  g_autoptr(Value) derived =
      deployment ? get_by_id(heir, "software_config", value_get(deployment, "config_id"), error)
                 : NULL;
  if (!derived)
    return false;
  const Value *declared = heir->goal->type->attributes, *outputs = value_get(source, "outputs");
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

/* Such a handle shows its URL only in the properties of those that use it. */
static bool inherit_aws_handle(Heir *heir, GError **error) {
  const HeatResource *handle = heir->resource;
  const Value *users = value_get(handle->listed, "required_by");
  const char *outer = text_at_key(handle->stack, "path");
  guest_inherit_handle(&heir->row, engine_limits(heir->heat->api.engine));
  for (size_t i = 0; i < value_count(users); i++) {
    g_autoptr(Value) name = text_plain(value_item(users, i));
    g_autofree char *path = path_join(*outer ? outer : NULL, name);
    const HeatResource *user = heat_resource(heir->heat, path);
    g_autoptr(Value) properties =
        user ? heat_stored_properties(&heir->heat->api, user->stack, user->listed, error)
             : value_null();
    if (!properties)
      return false;
    g_autofree char *found = find_url(properties, heir->row.name);
    g_autoptr(Value) url = value_string_if(found);
    if (url) {
      heir->row.reference = value_with_secrecy(url, true);
      return true;
    }
  }
  return !value_count(users) || fail(error, ERROR_REFUSED,
                                     "Heat shows its URL only in the events of the resources that "
                                     "use it, and has purged those");
}

static bool inherit_built_in(Heir *heir, bool reads_secret, GError **error) {
  ResourceRow *row = &heir->row;
  const Value *type = row->implementation;
  const Limits *limits = engine_limits(heir->heat->api.engine);
  if (is_deployment_type(type))
    return inherit_deployment(heir, reads_secret, error);
  if (text_index(aws_handle_types, type) >= 0)
    return inherit_aws_handle(heir, error);
  bool is_handle = text_index(handle_types, type) >= 0,
       is_server = value_is_text(type, DEPLOYED_SERVER_TYPE);
  bool has_credential = is_handle || is_server || value_is_text(type, SCALING_POLICY_TYPE);
  if (!read_attributes(heir, heir->goal->type->attributes,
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
  if (heir->goal->type->api.nature == HEARTH_GENERATING &&
      value_is_absent(value_item(row->attributes, 0)))
    return fail(error, ERROR_REFUSED, "Heat does not show the value that it has generated");
  return !is_server || inherit_server(heir, error);
}

static bool learn(Heir *heir, bool reads_secret, GError **error) {
  const Goal *goal = heir->goal;
  const Value *id = value_get(heir->resource->listed, "physical_resource_id");
  bool has_id = value_is(id, VALUE_STRING) && id->length;
  if (!goal->container != !heir->resource->child)
    return fail(error, ERROR_REFUSED, "it holds a nested stack %s",
                goal->container ? "here, but not in Heat" : "in Heat, but not here");
  heir->row.physical_id = has_id ? value_ref(id) : uuid_new();
  if (goal->container)
    return inherit_container(heir, error);
  if (type_has_effects(goal->type) && goal->type->api.read)
    return inherit_object(heir, error);
  if (!has_id) /* as get_resource has it in Heat */
    heir->row.reference = value_ref(heir->row.name);
  if (type_is_pure(goal->type))
    return true;
  return goal->row.plugin
             ? fail(error, ERROR_REFUSED, "its type cannot read an object that exists already")
             : inherit_built_in(heir, reads_secret, error);
}

bool heat_inherit(HeatStack *heat, HeatResource *resource, Goal *goal, bool reads_secret,
                  GError **error) {
  const ResourceRow *known = &resource->inherited;
  if (!known->physical_id) {
    Heir heir = {heat, resource, goal, goal->row};
    row_retain(TABLE_RESOURCES, &heir.row);
    if (!learn(&heir, reads_secret, error)) {
      resource_row_clear(&heir.row);
      return false;
    }
    resource->inherited = heir.row;
  }
  goal->row.physical_id = value_ref(known->physical_id);
  goal->row.reference = value_ref(known->reference);
  goal->row.attributes = goal->container ? NULL : value_ref(known->attributes);
  goal->row.guest = value_ref(known->guest);
  return true;
}
