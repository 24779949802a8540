#include "plugins/terraform/catalog.h"

#include "plugins/terraform/binary.h"
#include "plugins/terraform/declare.h"

#define DATA_PREFIX TYPE_PREFIX "Data::"
#define SETTINGS_PREFIX TYPE_PREFIX "Provider::"

/* All are keyed by key_of(), since the stacks on one worker may pin different versions. */
static GHashTable *types, *functions, *providers;
static GMutex mutex;

static void make_tables(void) {
  if (providers)
    return;
  types = g_hash_table_new(g_str_hash, g_str_equal);
  functions = g_hash_table_new(g_str_hash, g_str_equal);
  providers = g_hash_table_new(g_str_hash, g_str_equal);
}

static const char *split_name(const char *name, Role *role) {
  static const char *const prefixes[] = {[ROLE_RESOURCE] = TYPE_PREFIX,
                                         [ROLE_DATA_SOURCE] = DATA_PREFIX,
                                         [ROLE_SETTINGS] = SETTINGS_PREFIX};
  *role = g_str_has_prefix(name, DATA_PREFIX)       ? ROLE_DATA_SOURCE
          : g_str_has_prefix(name, SETTINGS_PREFIX) ? ROLE_SETTINGS
                                                    : ROLE_RESOURCE;
  return name + strlen(prefixes[*role]);
}

/* The name becomes part of a file path, so it is restricted. */
static bool is_well_formed(const char *name, Role role) {
  return g_ascii_isalnum(*name) && !(role == ROLE_SETTINGS && strchr(name, '_')) &&
         !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")];
}

/* A type's first word names its provider. */
static char *provider_name_of(const char *type_name) {
  Role role;
  const char *bare = split_name(type_name, &role);
  return g_strndup(bare, strcspn(bare, "_"));
}

/* The table key of a provider, type or function. The provider's pin must have been checked. */
static char *key_of(HearthCall *call, const char *provider, const char *name) {
  return g_strconcat(name, " ", host->pinned_version(call, provider), NULL);
}

/* Checks the program against this run's lock file, even if an earlier run loaded it. */
static Provider *provider_of(HearthCall *call, const char *name, GError **error) {
  g_autofree char *version = NULL;
  g_autofree char *path = binary_find(name, host->pinned_version(call, name), &version, error);
  if (!path)
    return NULL;
  g_autofree char *fingerprint = binary_fingerprint(path);
  if (!host->check_pin(call, name, version, path))
    return refuse(error, "%s is not the pinned program", path);
  g_autofree char *key = key_of(call, name, name);
  Provider *provider = g_hash_table_lookup(providers, key);
  if (provider && !g_str_equal(provider->fingerprint, fingerprint))
    return refuse(error, "%s has changed since its schemas were read; start hearth again",
                  provider->program);
  if (!provider &&
      (provider = provider_load(call, &(Program){name, path, .fingerprint = fingerprint}, error)))
    g_hash_table_insert(providers, g_steal_pointer(&key), provider);
  return provider;
}

static Type *make_type(Provider *provider, const char *name, const HearthType *const *prototypes,
                       GError **error) {
  g_autofree char *own_name = g_strdup(name);
  Type type = {.provider = provider};
  type.name = split_name(own_name, &type.role);
  if (!provider_describe(&type, error))
    return NULL;
  type.api = *prototypes[type.role];
  type.api.name = g_steal_pointer(&own_name);
  if (type.role != ROLE_SETTINGS)
    type.api.provider = g_strconcat(SETTINGS_PREFIX, type.provider->name, NULL);
  type.api.summary = declare_summary(&type);
  type.api.schema = declare_schema(&type);
  return g_memdup2(&type, sizeof type);
}

const Type *catalog_add(HearthCall *call, const char *name, const HearthType *const *prototypes,
                        GError **error) {
  Role role;
  const char *bare = split_name(name, &role);
  if (!is_well_formed(bare, role))
    return refuse(error,
                  "%s is none of " TYPE_PREFIX "RESOURCE, " DATA_PREFIX
                  "SOURCE and " SETTINGS_PREFIX "PROVIDER",
                  name);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  make_tables();
  g_autofree char *provider_name = provider_name_of(name);
  Provider *provider = provider_of(call, provider_name, error);
  if (!provider)
    return NULL;
  g_autofree char *key = key_of(call, provider_name, name);
  Type *type = g_hash_table_lookup(types, key);
  if (!type && (type = make_type(provider, name, prototypes, error)))
    g_hash_table_insert(types, g_steal_pointer(&key), type);
  return type;
}

const Type *catalog_get(HearthCall *call, const char *name) {
  g_autofree char *provider_name = provider_name_of(name);
  g_autofree char *key = key_of(call, provider_name, name);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  return g_hash_table_lookup(types, key);
}

/* NAME and FUNCTION, if it has the form provider::NAME::FUNCTION. */
static GStrv split_function_name(const char *name) {
  return g_strsplit(name + strlen(FUNCTION_PREFIX), "::", 0);
}

static Function *make_function(Provider *provider, const char *name,
                               const HearthFunction *prototype, GError **error) {
  size_t lead = strrchr(name, ':') + 1 - name;
  Signature *signature = provider_signature(provider, name + lead, error);
  if (!signature)
    return NULL;
  Function function = {*prototype, provider, .signature = signature};
  function.api.name = g_strdup(name);
  function.api.summary = signature->summary;
  function.api.signature = signature->usage;
  function.name = function.api.name + lead;
  return g_memdup2(&function, sizeof function);
}

const Function *catalog_add_function(HearthCall *call, const char *name,
                                     const HearthFunction *prototype, GError **error) {
  g_auto(GStrv) parts = split_function_name(name);
  if (g_strv_length(parts) != 2 || !is_well_formed(parts[0], ROLE_SETTINGS) ||
      !is_well_formed(parts[1], ROLE_RESOURCE))
    return refuse(error, "its name must have the form " FUNCTION_PREFIX "NAME::FUNCTION");
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  make_tables();
  Provider *provider = provider_of(call, parts[0], error);
  if (!provider)
    return NULL;
  g_autofree char *key = key_of(call, parts[0], name);
  Function *function = g_hash_table_lookup(functions, key);
  if (!function && (function = make_function(provider, name, prototype, error)))
    g_hash_table_insert(functions, g_steal_pointer(&key), function);
  return function;
}

const Function *catalog_get_function(HearthCall *call, const char *name) {
  g_auto(GStrv) parts = split_function_name(name);
  g_autofree char *key = key_of(call, parts[0], name);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  return g_hash_table_lookup(functions, key);
}

void catalog_end_processes(void) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  g_autoptr(GList) all = providers ? g_hash_table_get_values(providers) : NULL;
  for (const GList *each = all; each; each = each->next)
    pool_empty(((Provider *)each->data)->pool);
}
