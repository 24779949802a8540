#include "templates/merged.h"

#include "base/builder.h"
#include "templates/registry.h"
#include "templates/request_input.h"

#include <string.h>

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(value_text(a), value_text(b));
}

static GList *sorted_names(GHashTable *table) {
  return g_list_sort(g_hash_table_get_keys(table), compare_names);
}

typedef struct {
  const Catalog *catalog;
  bool hides_undeclared;
} Secrecy;

static void put_setting(Builder *section, const Secrecy *secrecy, const Value *name,
                        const Value *value) {
  bool is_secret = catalog_hides(secrecy->catalog, name) ||
                   (secrecy->hides_undeclared && !catalog_declares(secrecy->catalog, name));
  builder_put(section, name, value_with_secrecy(value ? value : value_null(), is_secret));
}

/* `given` is a map that has the last word; nullable. */
static Value *settings_of(const Secrecy *secrecy, GHashTable *settings, const Value *given) {
  g_autoptr(GList) names = sorted_names(settings);
  g_auto(Builder) section = {0};
  for (const GList *name = names; name; name = name->next) {
    const Setting *setting = g_hash_table_lookup(settings, name->data);
    put_setting(&section, secrecy, name->data, setting->value);
  }
  for (size_t i = 0; i < value_count(given); i++)
    put_setting(&section, secrecy, value_key(given, i), value_item(given, i));
  return builder_map(&section);
}

static Value *with_keys(const Value *entry) {
  if (entry->kind != VALUE_MAP)
    return entry->kind == VALUE_STRING && registry_is_path(entry) ? input_key_of(value_text(entry))
                                                                  : value_ref(entry);
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < entry->length; i++)
    builder_put(&entries, value_key(entry, i), with_keys(value_item(entry, i)));
  return builder_map(&entries);
}

static Value *registry_of(const Environment *environment) {
  g_auto(Builder) entries = {0};
  builder_extend(&entries, environment->types);
  builder_set(&entries, "resources", value_ref(environment->resources));
  g_autoptr(Value) registry = builder_map(&entries);
  return with_keys(registry);
}

static Value *encrypted_names(const Environment *environment) {
  g_autoptr(GList) names = sorted_names(environment->hidden);
  g_auto(Builder) list = {0};
  for (const GList *name = names; name; name = name->next)
    builder_add(&list, value_ref(name->data));
  return builder_list(&list);
}

static bool load_nothing(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *name,
                         G_GNUC_UNUSED const char *requirement, G_GNUC_UNUSED GError **error) {
  return true;
}

Value *merged_environment(Input *input, const Limits *limits, bool hides_undeclared) {
  static const Vocabulary unused = {.load_plugin = load_nothing};
  Stats stats = {0};
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  g_autoptr(Catalog) catalog = catalog_new(input, &unused, limits, &stats, ignored);
  const Environment *environment = catalog_environment(catalog);
  if (!environment)
    return value_empty_map();
  Secrecy secrecy = {catalog, hides_undeclared};
  g_auto(Builder) sections = {0};
  builder_set(&sections, "parameters",
              settings_of(&secrecy, environment->parameters, input->parameters));
  builder_set(&sections, "parameter_defaults", settings_of(&secrecy, environment->defaults, NULL));
  builder_set(&sections, "resource_registry", registry_of(environment));
  builder_set(&sections, "encrypted_param_names", encrypted_names(environment));
  builder_set(&sections, "event_sinks", value_empty_list());
  return builder_map(&sections);
}
