/* Looking types and constraints up among the loaded plugins. */
#include "core/host/host.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/yaml.h"
#include "core/host/allow.h"
#include "core/host/pins.h"
#include "core/host/precedence.h"
#include "core/host/vocabulary.h"

#include <string.h>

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
  host->vocabulary = host_vocabulary(host);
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
  while (owner && owner->prefix &&
         (owner->is_of_functions || !g_str_has_prefix(name, owner->prefix)))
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

static void *refuse_ambiguous(const Choice *choice, const char *name, GError **error) {
  return fail_null(error, ERROR_PLUGIN,
                   "%s is in both %s and %s; list only one of these plugins in this file", name,
                   choice->plugin->about.name, choice->rival->about.name);
}

static Choice choose_type(const Host *host, const char *name, const Value *listed) {
  Choice choice = {.listed = listed};
  for (const Type *type = g_hash_table_lookup(host->types, name); type; type = type->next_overload)
    choice_consider(&choice, type->plugin, type);
  return choice;
}

/* For a name that no loaded plugin has declared. NULL without an error if there is no such type. */
static Type *search_for_type(Host *host, const char *name, const Value *listed, GError **error) {
  if (!host_allows_type(host, name, NULL, error) || !load_owner(host, name, error))
    return NULL;
  Type *type = (Type *)choose_type(host, name, listed).candidate;
  for (guint i = 0; !type && !*error && i < host->plugins->len; i++)
    if (plugin_is_visible(host->plugins->pdata[i], listed))
      type = host_find_type(host, host->plugins->pdata[i], name, error);
  return type;
}

const Type *host_type(Host *host, const char *name, const Value *listed, GError **error) {
  g_autoptr(GError) cause = NULL;
  Choice choice = choose_type(host, name, listed);
  if (choice.rival)
    return refuse_ambiguous(&choice, name, error);
  Type *type =
      choice.candidate ? (Type *)choice.candidate : search_for_type(host, name, listed, &cause);
  if (cause)
    return fail_null(error, cause->code, "%s", cause->message);
  if (!type)
    return fail_null(error, ERROR_NOT_FOUND, "there is no resource type %s", name);
  return host_allows_type(host, name, type->plugin, error) && type_read_schema(type, error) ? type
                                                                                            : NULL;
}

const Type *host_declared_type(Host *host, const char *name) {
  if (!g_hash_table_contains(host->types, name) && host_allows_type(host, name, NULL, NULL))
    load_owner(host, name, NULL);
  return g_hash_table_lookup(host->types, name);
}

const Type *host_loaded_type(const Host *host, const Value *plugin, const Value *name) {
  const Type *type = g_hash_table_lookup(host->types, value_text(name));
  while (type && !value_equal(type_stored_plugin(type), plugin, LIKENESS_TYPED))
    type = type->next_overload;
  return type;
}

const Type *host_stored_type(Host *host, const Value *plugin, const Value *name, GError **error) {
  g_autoptr(Value) listed = value_list((Value *[]){value_ref(plugin)}, plugin ? 1 : 0);
  const Type *type = !plugin || host_load(host, value_text(plugin), error)
                         ? host_type(host, value_text(name), listed, error)
                         : NULL;
  /* Another plugin's type of that name would not know the object. */
  if (type && plugin && !value_equal(type_stored_plugin(type), plugin, LIKENESS_TYPED))
    return fail_null(error, ERROR_NOT_FOUND, "the plugin %s no longer has the type %s",
                     value_text(plugin), value_text(name));
  return type;
}

static Choice choose_constraint(const Host *host, const char *name, const Value *listed) {
  Choice choice = {.listed = listed};
  for (const CustomConstraint *constraint = g_hash_table_lookup(host->constraints, name);
       constraint; constraint = constraint->next_overload)
    choice_consider(&choice, constraint->plugin, constraint);
  return choice;
}

const CustomConstraint *host_constraint(Host *host, const char *name, const Value *listed,
                                        GError **error) {
  if (!choose_constraint(host, name, listed).candidate && !load_owner(host, name, error))
    return NULL;
  Choice choice = choose_constraint(host, name, listed);
  if (choice.candidate)
    return choice.rival ? refuse_ambiguous(&choice, name, error) : choice.candidate;
  g_autofree const char **names =
      (const char **)g_hash_table_get_keys_as_array(host->constraints, NULL);
  g_autofree char *guess = suggest_among(name, names);
  return fail_null(error, ERROR_NOT_FOUND, "there is no custom constraint \"%s\"%s", name, guess);
}
