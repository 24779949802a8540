/* Finding, opening and vetting plugins. */
#include "core/host/host.h"

#include "base/error.h"
#include "base/suggest.h"
#include "core/host/allow.h"
#include "core/host/call.h"
#include "core/host/file_digest.h"
#include "core/host/library.h"
#include "core/host/pins.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define ENTRY_POINT "hearth_plugin_init"
#define THROUGH(Struct, field) (offsetof(Struct, field) + sizeof(((Struct *)NULL)->field))
#define NEWER "needs a newer hearth"

enum { KNOWN_FUNCTION_FLAGS = 31, KNOWN_FORMATS = 7, KNOWN_TYPE_FLAGS = 511 };

/* A shorter descriptor is from an older header. A longer one is fine if it uses nothing new. */
static bool copy_descriptor(void *out, size_t known, size_t least, const void *descriptor,
                            GError **error) {
  uint32_t size = *(const uint32_t *)descriptor;
  if (size < least)
    return fail(error, ERROR_PLUGIN,
                "a descriptor gives its size as %u, which is too small; set it with sizeof", size);
  for (size_t i = known; i < size; i++)
    if (((const char *)descriptor)[i])
      return fail(error, ERROR_PLUGIN,
                  "it " NEWER ": a descriptor has fields that this one does not know");
  memcpy(out, descriptor, MIN(size, known));
  return true;
}

static void *add_entry(GPtrArray *entries, size_t size) {
  g_ptr_array_add(entries, g_malloc0(size));
  return entries->pdata[entries->len - 1];
}

static bool check_name(const char *kind, const char *name, const Plugin *rival, GError **error) {
  if (!name || !*name || !g_utf8_validate(name, -1, NULL))
    return fail(error, ERROR_PLUGIN, "a %s has no name", kind);
  return !rival || fail(error, ERROR_PLUGIN, "its %s \"%s\" clashes with the one of %s", kind, name,
                        rival->path ? rival->path : "hearth itself");
}

/* Whether the newest of `entries` has the name of an earlier one. */
static bool check_distinct(const GPtrArray *entries, size_t name_offset, GError **error) {
  const char *name = G_STRUCT_MEMBER(const char *, entries->pdata[entries->len - 1], name_offset);
  for (guint i = 0; i + 1 < entries->len; i++)
    if (!g_strcmp0(name, G_STRUCT_MEMBER(const char *, entries->pdata[i], name_offset)))
      return fail(error, ERROR_PLUGIN, "it offers \"%s\" twice", name);
  return true;
}

static bool take_function(const Host *host, Plugin *plugin, const HearthFunction *given,
                          GError **error) {
  Function *function = add_entry(plugin->functions, sizeof *function);
  const HearthFunction *api = &function->api;
  function->plugin = plugin;
  if (!copy_descriptor(&function->api, sizeof *api, THROUGH(HearthFunction, evaluate), given,
                       error))
    return false;
  const Function *rival = api->name ? g_hash_table_lookup(host->functions, api->name) : NULL;
  if (!check_name("function", api->name, rival ? rival->plugin : NULL, error))
    return false;
  if ((api->flags & ~KNOWN_FUNCTION_FLAGS) || (api->formats & ~KNOWN_FORMATS) || api->reserved)
    return fail(error, ERROR_PLUGIN, "the function \"%s\" " NEWER, api->name);
  return api->evaluate ||
         fail(error, ERROR_PLUGIN, "the function \"%s\" has no evaluate callback", api->name);
}

static bool check_notifier(const HearthType *type, GError **error) {
  HearthNotifier notifier = {0};
  if (!copy_descriptor(&notifier, sizeof notifier, THROUGH(HearthNotifier, release), type->notifier,
                       error))
    return false;
  if (notifier.reserved)
    return fail(error, ERROR_PLUGIN, "the notifier of \"%s\" " NEWER, type->name);
  return (notifier.listen && notifier.drain && notifier.release && type->read) ||
         fail(error, ERROR_PLUGIN, "the notifier of \"%s\" needs listen, drain, release and read",
              type->name);
}

static bool take_type(const Host *host, Plugin *plugin, const HearthType *given, GError **error) {
  Type *type = add_entry(plugin->types, sizeof *type);
  const HearthType *api = &type->api;
  type->plugin = plugin;
  if (!copy_descriptor(&type->api, sizeof *api, THROUGH(HearthType, schema), given, error))
    return false;
  const Type *rival = api->name ? g_hash_table_lookup(host->types, api->name) : NULL;
  if (!check_name("type", api->name, rival ? rival->plugin : NULL, error) ||
      !check_distinct(plugin->types, offsetof(HearthType, name), error))
    return false;
  if (!g_strrstr(api->name, "::") || g_str_has_prefix(api->name, "/"))
    return fail(error, ERROR_PLUGIN, "the type \"%s\" needs a name such as Acme::Thing", api->name);
  if (api->notifier && !check_notifier(api, error))
    return false;
  type->name = value_string(api->name);
  return (!(api->flags & ~KNOWN_TYPE_FLAGS) && api->nature <= HEARTH_PURE && !api->reserved) ||
         fail(error, ERROR_PLUGIN, "the type \"%s\" " NEWER, api->name);
}

static bool take_constraint(const Host *host, Plugin *plugin, const HearthConstraint *given,
                            GError **error) {
  CustomConstraint *constraint = add_entry(plugin->constraints, sizeof *constraint);
  const HearthConstraint *api = &constraint->api;
  constraint->plugin = plugin;
  if (!copy_descriptor(&constraint->api, sizeof *api, THROUGH(HearthConstraint, check), given,
                       error))
    return false;
  const CustomConstraint *rival =
      api->name ? g_hash_table_lookup(host->constraints, api->name) : NULL;
  if (!check_name("constraint", api->name, rival ? rival->plugin : NULL, error) ||
      !check_distinct(plugin->constraints, offsetof(HearthConstraint, name), error))
    return false;
  if (api->flags & ~HEARTH_CONSTRAINT_ONLINE)
    return fail(error, ERROR_PLUGIN, "the constraint \"%s\" " NEWER, api->name);
  return api->check ||
         fail(error, ERROR_PLUGIN, "the constraint \"%s\" has no check callback", api->name);
}

static bool take_policy(Plugin *plugin, const HearthPolicy *given, GError **error) {
  Policy *policy = add_entry(plugin->policies, sizeof *policy);
  policy->plugin = plugin;
  return copy_descriptor(&policy->api, sizeof policy->api, THROUGH(HearthPolicy, resource), given,
                         error) &&
         check_name("policy", policy->api.name, NULL, error) &&
         (!policy->api.reserved ||
          fail(error, ERROR_PLUGIN, "the policy \"%s\" " NEWER, policy->api.name));
}

static bool take_offers(const Host *host, Plugin *plugin, GError **error) {
  const HearthPlugin *about = &plugin->about;
  bool ok = true;
  for (size_t i = 0; ok && about->functions && about->functions[i]; i++)
    ok = take_function(host, plugin, about->functions[i], error);
  for (size_t i = 0; ok && about->types && about->types[i]; i++)
    ok = take_type(host, plugin, about->types[i], error);
  for (size_t i = 0; ok && about->constraints && about->constraints[i]; i++)
    ok = take_constraint(host, plugin, about->constraints[i], error);
  for (size_t i = 0; ok && about->policies && about->policies[i]; i++)
    ok = take_policy(plugin, about->policies[i], error);
  return ok;
}

static bool take_plugin(const Host *host, Plugin *plugin, const HearthPlugin *given,
                        const char *name, GError **error) {
  if (!given)
    return fail(error, ERROR_PLUGIN, ENTRY_POINT " returned NULL");
  if (given->size >= THROUGH(HearthPlugin, abi_major) && given->abi_major != HEARTH_ABI_MAJOR)
    return fail(error, ERROR_PLUGIN, "it is built for plugin ABI %u, and this hearth has ABI %d%s",
                given->abi_major, HEARTH_ABI_MAJOR,
                given->abi_major > HEARTH_ABI_MAJOR ? "; it " NEWER : "");
  const HearthPlugin *about = &plugin->about;
  if (!copy_descriptor(&plugin->about, sizeof *about, THROUGH(HearthPlugin, functions), given,
                       error) ||
      !check_name("plugin", about->name, NULL, error))
    return false;
  if (about->threading > HEARTH_PARALLEL || about->reserved)
    return fail(error, ERROR_PLUGIN, "it " NEWER);
  plugin->name = value_string(about->name);
  return take_offers(host, plugin, error) &&
         (!name || !strcmp(name, about->name) ||
          fail(error, ERROR_PLUGIN, "it calls itself \"%s\", so its file must be %s.so",
               about->name, about->name));
}

static void type_free(gpointer data) {
  Type *type = data;
  g_clear_pointer(&type->properties, schema_free);
  g_clear_pointer(&type->update_policy, schema_free);
  value_unref(type->document);
  value_unref(type->name);
  g_free(type);
}

void plugin_free(Plugin *plugin) {
  g_ptr_array_unref(plugin->functions);
  g_ptr_array_unref(plugin->types);
  g_ptr_array_unref(plugin->constraints);
  g_ptr_array_unref(plugin->policies);
  value_unref(plugin->name);
  g_free(plugin->path);
  g_free(plugin);
}

static void publish(Host *host, Plugin *plugin) {
  for (guint i = 0; i < plugin->functions->len; i++) {
    Function *function = plugin->functions->pdata[i];
    function->next_overload = g_hash_table_lookup(host->functions, function->api.name);
    g_hash_table_insert(host->functions, (gpointer)function->api.name, function);
  }
  for (guint i = 0; i < plugin->types->len; i++) {
    Type *type = plugin->types->pdata[i];
    g_hash_table_insert(host->types, (gpointer)type->api.name, type);
  }
  for (guint i = 0; i < plugin->constraints->len; i++) {
    CustomConstraint *constraint = plugin->constraints->pdata[i];
    g_hash_table_insert(host->constraints, (gpointer)constraint->api.name, constraint);
  }
  for (const PrefixOwner *owner = host->owners; owner && owner->prefix; owner++)
    plugin->needs_no_listing |= value_is_text(plugin->name, owner->plugin);
  g_ptr_array_add(host->plugins, plugin);
}

/* What all the hosts in a process share of a plugin. */
typedef struct Library {
  PluginInit *init;
  const HearthPlugin *about;
  GRecMutex serial;
  struct Library *next;
} Library;

static Library *library_start(PluginInit *init, const HearthHost *api) {
  static GMutex mutex;
  static Library *started;
  g_mutex_lock(&mutex);
  Library *library = started;
  while (library && library->init != init)
    library = library->next;
  if (!library) {
    library = g_new(Library, 1);
    *library = (Library){.init = init, .about = init(api), .next = started};
    started = library;
  }
  g_mutex_unlock(&mutex);
  return library;
}

Plugin *host_add(Host *host, PluginInit *init, const char *name, const char *path, GError **error) {
  Plugin *plugin = g_new0(Plugin, 1);
  plugin->path = g_strdup(path);
  plugin->needs_no_listing = !path;
  plugin->pins = host->pins;
  plugin->functions = g_ptr_array_new_with_free_func(g_free);
  plugin->types = g_ptr_array_new_with_free_func(type_free);
  plugin->constraints = g_ptr_array_new_with_free_func(g_free);
  plugin->policies = g_ptr_array_new_with_free_func(g_free);
  Library *library = library_start(init, host->api);
  plugin->serial = &library->serial;
  if (!take_plugin(host, plugin, library->about, name, error)) {
    g_prefix_error(error, "%s: ", path ? path : "a built-in plugin");
    plugin_free(plugin);
    return NULL;
  }
  publish(host, plugin);
  return plugin;
}

Type *host_find_type(Host *host, Plugin *plugin, const char *name, GError **error) {
  if (!plugin->about.find_type)
    return NULL;
  CallSettings settings = {.limits = default_limits};
  g_auto(HearthCall) call;
  call_init(&call, &settings, plugin, PROBLEM_UNKNOWN_TYPE);
  const HearthType *given =
      call_run(&call, &(Callback){.find_type = plugin->about.find_type, .name = name});
  if (call.failure || !given)
    return call.failure ? fail_null(error, ERROR_INVALID, "%s", call.failure) : NULL;
  bool ok = take_type(host, plugin, given, error);
  Type *type = plugin->types->pdata[plugin->types->len - 1];
  if (ok && strcmp(type->api.name, name) != 0)
    ok = fail(error, ERROR_PLUGIN, "it was asked for the type %s, and gave %s", name,
              type->api.name);
  if (ok) {
    g_hash_table_insert(host->types, (gpointer)type->api.name, type);
    return type;
  }
  g_prefix_error(error, "%s: ", plugin->path);
  g_ptr_array_remove(plugin->types, type);
  return NULL;
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *host_available(const Host *host) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < host->folders->len; i++) {
    g_autoptr(GDir) folder = g_dir_open(host->folders->pdata[i], 0, NULL);
    for (const char *file; folder && (file = g_dir_read_name(folder));) {
      if (!g_str_has_suffix(file, ".so") || !is_plugin_name(file, strlen(file) - strlen(".so")))
        continue;
      g_autofree char *name = g_strndup(file, strlen(file) - strlen(".so"));
      if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&name));
    }
  }
  g_ptr_array_sort(names, compare_names);
  return names;
}

static char *locate(const Host *host, const char *name, GError **error) {
  g_autoptr(GString) tried = g_string_new(NULL);
  for (guint i = 0; i < host->folders->len; i++) {
    g_autofree char *path = g_strdup_printf("%s/%s.so", (char *)host->folders->pdata[i], name);
    if (access(path, F_OK) == 0)
      return g_steal_pointer(&path);
    g_string_append_printf(tried, "%s%s", i ? ", " : "", (char *)host->folders->pdata[i]);
  }
  g_autoptr(GPtrArray) available = host_available(host);
  g_ptr_array_add(available, NULL);
  g_autofree char *guess = suggest_among(name, (const char *const *)available->pdata);
  if (host->is_on_build)
    return fail_null(error, ERROR_PLUGIN,
                     "%s.so is not in the stack's build; make one that has it, with \"hearth build "
                     "add\"%s",
                     name, guess);
  return fail_null(error, ERROR_PLUGIN,
                   "%s.so was not found on the plugin path (%s); add its folder with --plugin-dir "
                   "or HEARTH_PLUGIN_PATH%s",
                   name, tried->str, guess);
}

/* Another file of a bundled plugin's name, earlier on the path, is a third party's. So is any other
 * plugin in the bundled ones' folder. */
static bool is_bundled(const Host *host, const char *name, const char *path) {
  const PrefixOwner *owner = host->owners;
  while (owner && owner->prefix && strcmp(owner->plugin, name) != 0)
    owner++;
  if (!owner || !owner->prefix)
    return false;
  g_autofree char *own_path =
      g_strdup_printf("%s/%s.so", (char *)host->folders->pdata[host->folders->len - 1], name);
  g_autofree char *own = file_fingerprint(own_path);
  g_autofree char *found = file_fingerprint(path);
  return !g_strcmp0(own, found);
}

Plugin *host_load(Host *host, const char *name, GError **error) {
  for (guint i = 0; i < host->plugins->len; i++) {
    Plugin *plugin = host->plugins->pdata[i];
    if (!strcmp(plugin->about.name, name))
      return plugin;
  }
  if (!is_plugin_name(name, strlen(name)))
    return fail_null(error, ERROR_PLUGIN,
                     "\"%s\" cannot be a plugin's name, which has only a-z, 0-9, _ and -", name);
  g_autofree char *path = host_allows_plugin(host, name, error) ? locate(host, name, error) : NULL;
  if (!path ||
      !(is_bundled(host, name, path) || pins_admit(host->pins, PIN_PLUGIN, name, "", path, error)))
    return NULL;
  void *library = library_open(
      path, host->is_on_build && g_str_has_prefix(path, host->folders->pdata[0]), error);
  if (!library)
    return NULL;
  PluginInit *init;
  *(void **)&init = dlsym(library, ENTRY_POINT);
  if (!init)
    return fail_null(error, ERROR_PLUGIN, "%s has no entry point: it does not export " ENTRY_POINT,
                     path);
  return host_add(host, init, name, path, error);
}
