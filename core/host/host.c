/* Looking names up among the loaded plugins. */
#include "core/host/host.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/yaml.h"
#include "core/host/allow.h"
#include "core/host/pins.h"

#include <string.h>

static bool is_visible(const Plugin *plugin, const Value *listed) {
  return plugin->needs_no_listing || value_holds(listed, plugin->name);
}

static bool has_arrived(const HearthFunction *function, const Dialect *dialect) {
  return (!function->formats || (function->formats & dialect->format)) &&
         (dialect->format != FORMAT_HOT || dialect_is_hot_since(dialect, function->since));
}

/* Only names such as get_attr and Fn::Join count. Data may well have keys like "filters". */
static const char *find_similar(const Host *host, const Dialect *dialect, const Value *name) {
  const size_t shortest = 6, most_slips = 2;
  Suggestion guess = {.wanted = value_text(name)};
  if (name->length < shortest)
    return NULL;
  for (guint i = 0; i < host->plugins->len; i++) {
    const Plugin *plugin = host->plugins->pdata[i];
    for (guint j = 0; j < plugin->functions->len; j++) {
      const HearthFunction *api = plugin->functions->pdata[j];
      if (g_ascii_tolower(*api->name) == g_ascii_tolower(*guess.wanted) &&
          strpbrk(api->name, "_:") && has_arrived(api, dialect) &&
          is_visible(plugin, dialect->plugins))
        suggestion_offer(&guess, api->name);
    }
  }
  return guess.distance <= MIN(most_slips, name->length / shortest) ? guess.best : NULL;
}

static Meaning find_function(void *data, const Dialect *dialect, const Value *name,
                             bool in_condition) {
  const Host *host = data;
  const unsigned conditional = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_ONLY_CONDITIONS;
  Meaning meaning = {0};
  const Function *function = g_hash_table_lookup(host->functions, value_text(name));
  if (!function)
    return (Meaning){.resembles = find_similar(host, dialect, name)};
  for (; function && value_is_text(name, function->api.name); function = function->next_overload) {
    const HearthFunction *api = &function->api;
    if (!has_arrived(api, dialect) ||
        (!in_condition && (api->flags & HEARTH_FUNCTION_ONLY_CONDITIONS)))
      continue;
    if (!is_visible(function->plugin, dialect->plugins))
      return (Meaning){.unlisted_plugin = function->plugin->about.name};
    if (api->until && dialect_is_hot_since(dialect, api->until))
      meaning.refusal = meaning.refusal ? meaning.refusal : "is not part of this template version";
    else if (in_condition && !(api->flags & conditional))
      meaning.refusal = "cannot be used in a condition";
    else
      return (Meaning){function, .takes_condition = api->flags & HEARTH_FUNCTION_TAKES_CONDITION};
  }
  return meaning;
}

static bool load_plugin(void *host, const char *name, GError **error) {
  return host_load(host, name, error);
}

Host *host_new(const HearthHost *api, const char *const *folders, const PrefixOwner *owners) {
  Host *host = g_new0(Host, 1);
  host->api = api;
  host->owners = owners;
  host->folders = g_ptr_array_new_with_free_func(g_free);
  for (; folders && *folders; folders++)
    if (**folders) /* an empty entry must not mean the current folder */
      g_ptr_array_add(host->folders, g_canonicalize_filename(*folders, NULL));
  host->pins = pins_new();
  host->plugins = g_ptr_array_new_with_free_func((GDestroyNotify)plugin_free);
  host->functions = g_hash_table_new(g_str_hash, g_str_equal);
  host->types = g_hash_table_new(g_str_hash, g_str_equal);
  host->constraints = g_hash_table_new(g_str_hash, g_str_equal);
  host->vocabulary = (Vocabulary){host, load_plugin, find_function};
  return host;
}

void host_free(Host *host) {
  g_hash_table_unref(host->functions);
  g_hash_table_unref(host->types);
  g_hash_table_unref(host->constraints);
  g_ptr_array_unref(host->plugins);
  g_ptr_array_unref(host->folders);
  pins_free(host->pins);
  g_free(host);
}

/* A misspelt `secret` must not pass in silence. */
static bool check_attribute(const Value *name, const Value *declaration, GError **error) {
  bool ok = declaration->kind == VALUE_MAP || declaration->kind == VALUE_NULL;
  for (size_t i = 0; ok && i < value_count(declaration); i++) {
    const Value *key = value_key(declaration, i);
    bool is_flag = value_is_text(key, "secret") || value_is_text(key, "stable") ||
                   value_is_text(key, "volatile");
    ok = is_flag ? value_item(declaration, i)->kind == VALUE_BOOLEAN
                 : value_is_text(key, "description");
  }
  return ok || fail(error, ERROR_PLUGIN,
                    "the attribute \"%s\" must be a map of description and the booleans secret, "
                    "stable and volatile",
                    value_text(name));
}

static bool check_sections(const Value *document, GError **error) {
  static const char *const sections[] = {"properties", "attributes", "update_policy", NULL};
  if (document->kind != VALUE_MAP)
    return fail(error, ERROR_PLUGIN, "it must be a map");
  for (size_t i = 0; i < document->length; i++)
    if (text_index(sections, value_key(document, i)) < 0 ||
        value_item(document, i)->kind != VALUE_MAP)
      return fail(error, ERROR_PLUGIN, "\"%s\" is no section that holds a map",
                  value_text(value_key(document, i)));
  const Value *attributes = value_get(document, "attributes");
  for (size_t i = 0; i < value_count(attributes); i++)
    if (!check_attribute(value_key(attributes, i), value_item(attributes, i), error))
      return false;
  return true;
}

bool type_read_schema(Type *type, GError **error) {
  if (type->document)
    return true;
  g_autoptr(GError) cause = NULL;
  g_autoptr(Value) document =
      yaml_parse_text("schema", type->api.schema ? type->api.schema : "{}", &cause);
  g_autoptr(Schema) properties = document && check_sections(document, &cause)
                                     ? schema_read(value_get(document, "properties"), &cause)
                                     : NULL;
  if (!properties ||
      !(type->update_policy = schema_read(value_get(document, "update_policy"), &cause)))
    return fail(error, ERROR_PLUGIN, "%s: the schema of %s is invalid: %s",
                type->plugin->path ? type->plugin->path : type->plugin->about.name, type->api.name,
                cause->message);
  type->properties = g_steal_pointer(&properties);
  type->attributes =
      value_get(document, "attributes") ? value_get(document, "attributes") : value_empty_map();
  type->document = g_steal_pointer(&document);
  return true;
}

static bool load_owner(Host *host, const char *name, GError **error) {
  const PrefixOwner *owner = host->owners;
  while (owner && owner->prefix && !g_str_has_prefix(name, owner->prefix))
    owner++;
  if (!owner || !owner->prefix || host_load(host, owner->plugin, error))
    return true;
  if (owner->is_built)
    return false;
  g_clear_error(error);
  return fail(error, ERROR_PLUGIN,
              "%s needs a part that this hearth was built without; configure it --with-%s", name,
              owner->plugin);
}

const Type *host_type(Host *host, const char *name, const Value *listed, GError **error) {
  Type *type = g_hash_table_lookup(host->types, name);
  if (!host_allows_type(host, name, error) || (!type && !load_owner(host, name, error)))
    return NULL;
  type = type ? type : g_hash_table_lookup(host->types, name);
  for (guint i = 0; !type && i < host->plugins->len; i++) {
    g_autoptr(GError) cause = NULL;
    if (is_visible(host->plugins->pdata[i], listed))
      type = host_find_type(host, host->plugins->pdata[i], name, &cause);
    if (cause)
      return fail_null(error, cause->code, "%s", cause->message);
  }
  if (!type || !is_visible(type->plugin, listed))
    return fail_null(error, ERROR_NOT_FOUND, "there is no resource type %s", name);
  return type_read_schema(type, error) ? type : NULL;
}

const Type *host_declared_type(Host *host, const char *name) {
  if (host_allows_type(host, name, NULL) && !g_hash_table_contains(host->types, name))
    load_owner(host, name, NULL);
  return g_hash_table_lookup(host->types, name);
}

const Type *host_stored_type(Host *host, const Value *plugin, const Value *name, GError **error) {
  g_autoptr(Value) listed = value_list((Value *[]){value_ref(plugin)}, plugin ? 1 : 0);
  return !plugin || host_load(host, value_text(plugin), error)
             ? host_type(host, value_text(name), listed, error)
             : NULL;
}

const CustomConstraint *host_constraint(Host *host, const char *name, const Value *listed,
                                        GError **error) {
  if (!g_hash_table_contains(host->constraints, name) && !load_owner(host, name, error))
    return NULL;
  const CustomConstraint *constraint = g_hash_table_lookup(host->constraints, name);
  if (constraint && is_visible(constraint->plugin, listed))
    return constraint;
  g_autofree const char **names =
      (const char **)g_hash_table_get_keys_as_array(host->constraints, NULL);
  g_autofree char *guess = suggest_among(name, names);
  return fail_null(error, ERROR_NOT_FOUND, "there is no custom constraint \"%s\"%s", name, guess);
}
