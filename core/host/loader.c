/* Finding and opening plugins, and registering what they provide. */
#include "core/host/host.h"

#include "base/error.h"
#include "base/suggest.h"
#include "core/host/allow.h"
#include "core/host/call_guard.h"
#include "core/host/descriptors.h"
#include "core/host/file_digest.h"
#include "core/host/library.h"
#include "core/host/pins.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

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

static void publish_function(Host *host, Function *function) {
  function->next_overload = g_hash_table_lookup(host->functions, function->api.name);
  g_hash_table_insert(host->functions, (gpointer)function->api.name, function);
}

static void publish_type(Host *host, Type *type) {
  Type *first = g_hash_table_lookup(host->types, type->api.name);
  if (first) {
    type->next_overload = first->next_overload;
    first->next_overload = type;
  } else {
    g_hash_table_insert(host->types, (gpointer)type->api.name, type);
  }
}

static void publish(Host *host, Plugin *plugin) {
  for (guint i = 0; i < plugin->functions->len; i++)
    publish_function(host, plugin->functions->pdata[i]);
  for (guint i = 0; i < plugin->types->len; i++)
    publish_type(host, plugin->types->pdata[i]);
  for (guint i = 0; i < plugin->constraints->len; i++) {
    CustomConstraint *constraint = plugin->constraints->pdata[i];
    constraint->next_overload = g_hash_table_lookup(host->constraints, constraint->api.name);
    g_hash_table_insert(host->constraints, (gpointer)constraint->api.name, constraint);
  }
  for (const PrefixOwner *owner = host->owners; owner && owner->prefix; owner++)
    plugin->needs_no_listing |=
        !owner->is_of_functions && value_is_text(plugin->name, owner->plugin);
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

/* The descriptor that the callback gives. NULL without an error if it has none of that name. */
static const void *ask_finder(Plugin *plugin, const Callback *finder, GError **error) {
  CallSettings settings = {.limits = default_limits};
  g_auto(HearthCall) call;
  call_init(&call, &settings, plugin, PROBLEM_PLUGIN);
  const void *given = call_run(&call, finder);
  return call.failure ? fail_null(error, ERROR_INVALID, "%s", call.failure) : given;
}

/* Gives the last of `entries` if it `is_taken` and has the name that was asked for; else drops it.
 */
static void *keep_found(const Plugin *plugin, GPtrArray *entries, bool is_taken, size_t name_offset,
                        const char *wanted, GError **error) {
  void *entry = entries->pdata[entries->len - 1];
  const char *name = G_STRUCT_MEMBER(const char *, entry, name_offset);
  if (is_taken && !strcmp(name, wanted))
    return entry;
  if (is_taken)
    fail(error, ERROR_PLUGIN, "it was asked for %s, and gave %s", wanted, name);
  g_prefix_error(error, "%s: ", plugin->path);
  g_ptr_array_remove_index(entries, entries->len - 1);
  return NULL;
}

Type *host_find_type(Host *host, Plugin *plugin, const char *name, GError **error) {
  Callback finder = {.find_type = plugin->about.find_type, .name = name};
  const HearthType *given = finder.find_type ? ask_finder(plugin, &finder, error) : NULL;
  Type *type = given ? keep_found(plugin, plugin->types, take_type(host, plugin, given, error),
                                  offsetof(HearthType, name), name, error)
                     : NULL;
  if (type)
    publish_type(host, type);
  return type;
}

Function *host_find_function(Host *host, Plugin *plugin, const char *name, GError **error) {
  Callback finder = {.find_function = plugin->about.find_function, .name = name};
  if (!finder.find_function || !host_allows_function(host, name, error))
    return NULL;
  const HearthFunction *given = ask_finder(plugin, &finder, error);
  Function *function =
      given ? keep_found(plugin, plugin->functions, take_function(plugin, given, error),
                         offsetof(HearthFunction, name), name, error)
            : NULL;
  if (function)
    publish_function(host, function);
  return function;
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

static Plugin *open_plugin(Host *host, const char *name, const char *path, GError **error) {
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

/* A file on the plugin path wins over a built-in plugin, whose name may be newer than it. */
static Plugin *find_loaded(const Host *host, const char *name) {
  for (guint i = host->plugins->len; i--;) {
    Plugin *plugin = host->plugins->pdata[i];
    if (strcmp(plugin->about.name, name) != 0)
      continue;
    g_autofree char *file = plugin->path ? NULL : locate(host, name, NULL);
    return file ? NULL : plugin;
  }
  return NULL;
}

static bool check_plugin_name(const char *name, GError **error) {
  return is_plugin_name(name, strlen(name)) ||
         fail(error, ERROR_PLUGIN,
              "\"%s\" cannot be a plugin's name, which has only a-z, 0-9, _ and -", name);
}

bool host_check_new_name(const Host *host, const char *name, GError **error) {
  bool is_ours = g_str_equal(name, "hearth");
  for (const PrefixOwner *owner = host->owners; owner && owner->prefix; owner++)
    is_ours |= g_str_equal(owner->plugin, name);
  for (guint i = 0; i < host->plugins->len; i++)
    is_ours |= value_is_text(((const Plugin *)host->plugins->pdata[i])->name, name);
  if (is_ours)
    return fail(error, ERROR_REFUSED, "\"%s\" is the name of one of hearth's own plugins", name);
  return check_plugin_name(name, error) &&
         (g_ascii_isalnum(name[0]) ||
          fail(error, ERROR_INVALID, "a plugin's name starts with a letter or a digit"));
}

Plugin *host_load(Host *host, const char *name, GError **error) {
  Plugin *plugin = find_loaded(host, name);
  if (plugin)
    return plugin;
  if (!check_plugin_name(name, error))
    return NULL;
  g_autofree char *path = host_allows_plugin(host, name, error) ? locate(host, name, error) : NULL;
  bool is_ours = path && is_bundled(host, name, path);
  if (!path || !(is_ours || pins_admit(host->pins, PIN_PLUGIN, name, "", path, error)))
    return NULL;
  CallGuard loading;
  call_guard_begin(&loading, path, NULL);
  plugin = open_plugin(host, name, path, error);
  call_guard_end(&loading);
  if (plugin)
    plugin->is_bundled = is_ours;
  return plugin;
}
