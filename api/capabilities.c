/* The server's capabilities: API versions, resource types, template versions and functions. */
#include "api/handlers.h"

#include "api/links.h"
#include "api/shapes.h"
#include "base/pattern.h"
#include "core/host/allow.h"
#include "core/inspect/capabilities.h"

#include <string.h>

static Value *api_version(const Exchange *exchange) {
  g_autofree char *url = g_strconcat(exchange->request->origin, "/v1/", NULL);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_string("v1.0"));
  builder_set(&fields, "status", value_string("CURRENT"));
  builder_set(&fields, "links", value_list((Value *[]){link_to("self", url)}, 1));
  return builder_map(&fields);
}

bool list_api_versions(Exchange *exchange, G_GNUC_UNUSED GError **error) {
  return reply(exchange, 300,
               value_map_of("versions", value_list((Value *[]){api_version(exchange)}, 1), NULL));
}

/* Heat has nothing here, but without a service catalog this is where openstacksdk asks. */
bool show_api_version(Exchange *exchange, G_GNUC_UNUSED GError **error) {
  return reply_with(exchange, "version", api_version(exchange));
}

bool show_build(Exchange *exchange, G_GNUC_UNUSED GError **error) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "api",
              value_map_of("revision", value_string("hearth " PACKAGE_VERSION), NULL));
  builder_set(&fields, "engine",
              value_map_of("revision", value_string("hearth " PACKAGE_VERSION), NULL));
  return reply(exchange, 200, builder_map(&fields));
}

bool list_types(Exchange *exchange, GError **error) {
  const Value *name = query_get(exchange, "name");
  const Value *support = query_get(exchange, "support_status");
  bool has_descriptions = false;
  if (!query_flag(exchange, "with_description", &has_descriptions, error))
    return false;
  g_autoptr(GError) cause = NULL;
  g_autoptr(Pattern) pattern =
      pattern_compile(name ? value_text(name) : "", PCRE2_ANCHORED, &cause);
  if (!pattern)
    return refuse(error, FAULT_BAD_REQUEST, "name is no regular expression: %s", cause->message);
  /* Every type counts as supported, and none records the version that introduced it. */
  bool may_match =
      (!support || value_is_text(support, "SUPPORTED")) && !query_get(exchange, "version");
  g_autoptr(Value) types = may_match ? capabilities_types(exchange->engine) : NULL;
  g_auto(Builder) list = {0};
  for (size_t i = 0; i < value_count(types); i++) {
    const Value *type = value_get(value_item(types, i), "name");
    const Type *first = g_hash_table_lookup(exchange->engine->host->types, value_text(type));
    if (!host_allows_type(exchange->engine->host, value_text(type), first->plugin, NULL) ||
        pattern_match(pattern, value_text(type), type->length, 0, 0,
                      engine_limits(exchange->engine)->steps, NULL) != PATTERN_MATCH)
      continue;
    g_auto(Builder) fields = {0};
    builder_set(&fields, "resource_type", value_ref(type));
    builder_set(&fields, "description", text_or(value_get(value_item(types, i), "summary"), ""));
    builder_add(&list, has_descriptions ? builder_map(&fields) : value_ref(type));
  }
  return reply_with(exchange, "resource_types", builder_list(&list));
}

static Value *describe_properties(const Value *declarations);

static Value *describe_property(const Value *declaration) {
  static const char *const same_in_both[] = {"description", "default", "constraints"};
  const Value *update = value_get(declaration, "update");
  g_auto(Builder) fields = {0};
  builder_set(&fields, "type", text_or(value_get(declaration, "type"), "any"));
  for (size_t i = 0; i < G_N_ELEMENTS(same_in_both); i++)
    if (value_get(declaration, same_in_both[i]))
      builder_set(&fields, same_in_both[i], value_ref(value_get(declaration, same_in_both[i])));
  builder_set(&fields, "required",
              value_boolean(value_is_true(value_get(declaration, "required"))));
  builder_set(&fields, "update_allowed", value_boolean(value_is_text(update, "in_place")));
  builder_set(&fields, "immutable", value_boolean(value_is_text(update, "never")));
  if (value_get(declaration, "fields"))
    builder_set(&fields, "schema", describe_properties(value_get(declaration, "fields")));
  if (value_get(declaration, "items"))
    builder_set(&fields, "schema",
                value_map_of("*", describe_property(value_get(declaration, "items")), NULL));
  return builder_map(&fields);
}

static Value *describe_properties(const Value *declarations) {
  g_auto(Builder) properties = {0};
  for (size_t i = 0; i < declarations->length; i++)
    builder_put(&properties, value_key(declarations, i),
                describe_property(value_item(declarations, i)));
  return builder_map(&properties);
}

bool show_type(Exchange *exchange, GError **error) {
  bool has_description = false;
  g_autoptr(Value) type = query_flag(exchange, "with_description", &has_description, error)
                              ? capabilities_type(exchange->engine, exchange->names[0], error)
                              : NULL;
  if (!type)
    return false;
  const Value *declared = value_get(type, "attributes");
  g_auto(Builder) attributes = {0};
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < declared->length; i++)
    builder_put(&attributes, value_key(declared, i),
                value_map_of("description", description_of(value_item(declared, i), ""), NULL));
  builder_set(&fields, "resource_type", value_ref(value_get(type, "name")));
  builder_set(&fields, "properties", describe_properties(value_get(type, "properties")));
  builder_set(&fields, "attributes", builder_map(&attributes));
  builder_set(&fields, "support_status", value_map_of("status", value_string("SUPPORTED"), NULL));
  if (has_description)
    builder_set(&fields, "description", text_or(value_get(type, "summary"), ""));
  return reply(exchange, 200, builder_map(&fields));
}

static Value *version_name(const char *key, const char *version) {
  return value_string_take(g_strconcat(key, ".", version, NULL));
}

bool list_template_versions(Exchange *exchange, G_GNUC_UNUSED GError **error) {
  g_auto(Builder) list = {0};
  Dialect dialect;
  const char *alias;
  for (const char *key; (key = dialect_at(list.count, &dialect, &alias));) {
    g_auto(Builder) fields = {0};
    builder_set(&fields, "version", version_name(key, dialect.version));
    builder_set(&fields, "type", value_string(dialect.format == FORMAT_HOT ? "hot" : "cfn"));
    builder_set(&fields, "aliases",
                alias ? value_list((Value *[]){version_name(key, alias)}, 1) : value_empty_list());
    builder_add(&list, builder_map(&fields));
  }
  return reply_with(exchange, "template_versions", builder_list(&list));
}

static bool find_dialect(const char *name, Dialect *dialect) {
  const char *alias;
  const char *key;
  for (size_t i = 0; (key = dialect_at(i, dialect, &alias)); i++) {
    const char *version = g_str_has_prefix(name, key) ? name + strlen(key) : "";
    if (*version == '.' &&
        (!strcmp(version + 1, dialect->version) || !g_strcmp0(version + 1, alias)))
      return true;
  }
  return false;
}

bool list_functions(Exchange *exchange, GError **error) {
  Host *host = exchange->engine->host;
  bool has_conditions = false;
  Dialect dialect;
  if (!query_flag(exchange, "with_condition_func", &has_conditions, error))
    return false;
  if (!find_dialect(exchange->names[0], &dialect))
    return refuse(error, FAULT_NO_PART, "there is no template version %s", exchange->names[0]);
  g_autoptr(GList) names =
      g_list_sort(g_hash_table_get_keys(host->functions), (GCompareFunc)strcmp);
  g_auto(Builder) list = {0};
  for (const GList *each = names; each; each = each->next) {
    g_autoptr(Value) name = value_string(each->data);
    const Function *function = host->vocabulary.find(host, &dialect, name, false).function;
    if (!function && has_conditions)
      function = host->vocabulary.find(host, &dialect, name, true).function;
    if (!function)
      continue;
    g_auto(Builder) fields = {0};
    builder_set(&fields, "functions", value_ref(name));
    builder_set(&fields, "description",
                value_string(function->api.summary ? function->api.summary : ""));
    builder_add(&list, builder_map(&fields));
  }
  return reply_with(exchange, "template_functions", builder_list(&list));
}
