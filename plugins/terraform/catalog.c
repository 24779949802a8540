#include "plugins/terraform/catalog.h"

#include "plugins/terraform/declare.h"

#define DATA_PREFIX TYPE_PREFIX "Data::"
#define SETTINGS_PREFIX TYPE_PREFIX "Provider::"

/* Both are by name. */
static GHashTable *types, *providers;
static GMutex mutex;

static const char *split_name(const char *name, Role *role) {
  static const char *const prefixes[] = {[ROLE_RESOURCE] = TYPE_PREFIX,
                                         [ROLE_DATA_SOURCE] = DATA_PREFIX,
                                         [ROLE_SETTINGS] = SETTINGS_PREFIX};
  *role = g_str_has_prefix(name, DATA_PREFIX)       ? ROLE_DATA_SOURCE
          : g_str_has_prefix(name, SETTINGS_PREFIX) ? ROLE_SETTINGS
                                                    : ROLE_RESOURCE;
  return name + strlen(prefixes[*role]);
}

/* It becomes part of a path. */
static bool is_well_formed(const char *name, Role role) {
  return g_ascii_isalnum(*name) && !(role == ROLE_SETTINGS && strchr(name, '_')) &&
         !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")];
}

/* A type's first word names its provider. */
static Provider *provider_of(HearthCall *call, const char *type_name, GError **error) {
  g_autofree char *name = g_strndup(type_name, strcspn(type_name, "_"));
  Provider *provider = g_hash_table_lookup(providers, name);
  if (!provider && (provider = provider_load(call, name, error)))
    g_hash_table_insert(providers, provider->name, provider);
  return provider;
}

static Type *make_type(HearthCall *call, const char *name, const HearthType *const *patterns,
                       GError **error) {
  g_autofree char *own_name = g_strdup(name);
  Type type = {0};
  type.name = split_name(own_name, &type.role);
  if (!is_well_formed(type.name, type.role))
    return refuse(error,
                  "%s is none of " TYPE_PREFIX "RESOURCE, " DATA_PREFIX
                  "SOURCE and " SETTINGS_PREFIX "PROVIDER",
                  name);
  if (!(type.provider = provider_of(call, type.name, error)) || !provider_describe(&type, error))
    return NULL;
  type.api = *patterns[type.role];
  type.api.name = g_steal_pointer(&own_name);
  if (type.role != ROLE_SETTINGS)
    type.api.provider = g_strconcat(SETTINGS_PREFIX, type.provider->name, NULL);
  type.api.summary = declare_summary(&type);
  type.api.schema = declare_schema(&type);
  return g_memdup2(&type, sizeof type);
}

const Type *catalog_add(HearthCall *call, const char *name, const HearthType *const *patterns,
                        GError **error) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  if (!types) {
    types = g_hash_table_new(g_str_hash, g_str_equal);
    providers = g_hash_table_new(g_str_hash, g_str_equal);
  }
  Type *type = g_hash_table_lookup(types, name);
  if (!type && (type = make_type(call, name, patterns, error)))
    g_hash_table_insert(types, (gpointer)type->api.name, type);
  return type;
}

const Type *catalog_get(const char *name) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  return g_hash_table_lookup(types, name);
}

void catalog_end_processes(void) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  g_autoptr(GList) all = providers ? g_hash_table_get_values(providers) : NULL;
  for (const GList *each = all; each; each = each->next)
    pool_empty(((Provider *)each->data)->pool);
}
