#include "core/engine.h"

#include "base/error.h"
#include "core/eval/function_call.h"
#include "core/host/builds.h"
#include "core/host/containers.h"
#include "core/host/pins.h"
#include "core/host/references.h"
#include "core/host/resource_call.h"

static gpointer assemble_api(gpointer table) {
  HearthHost *api = table;
  call_api_fill(api);
  value_api_fill(api);
  function_api_fill(api);
  resource_api_fill(api);
  pin_api_fill(api);
  return api;
}

static Plugin *add_built_in(Host *host, PluginInit *init) {
  g_autoptr(GError) error = NULL;
  Plugin *plugin = host_add(host, init, NULL, NULL, &error);
  if (!plugin)
    g_error("%s", error->message);
  return plugin;
}

static Host *start_host(const EngineConfig *config, const char *const *folders) {
  static HearthHost api = {.size = sizeof api, .abi_major = HEARTH_ABI_MAJOR};
  static GOnce assembled = G_ONCE_INIT;
  Host *host = host_new(g_once(&assembled, assemble_api, &api), folders, config->bundled);
  add_built_in(host, containers_init)->is_structural = true;
  add_built_in(host, references_init)->is_structural = true;
  for (PluginInit *const *init = config->built_ins; init && *init; init++)
    add_built_in(host, *init);
  return host;
}

Engine *engine_new(const EngineConfig *config) {
  Engine *engine = g_new0(Engine, 1);
  engine->config = *config;
  engine->config.settings.limits.budget = &engine->budget;
  engine_start_budget(engine, NULL, 0);
  engine->diagnostics = diagnostics_new();
  engine->host = start_host(config, config->plugin_folders);
  engine->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)host_free);
  g_hash_table_insert(engine->hosts, g_strdup(""), engine->host);
  return engine;
}

static void set_stamp(BuildStamp *stamp, const Build *build) {
  value_replace(&stamp->set, build ? value_string(build->set->id) : NULL);
  value_replace(&stamp->build, build ? value_string(build->id) : NULL);
  value_replace(&stamp->bundle, build ? value_string(build->digest) : NULL);
}

void engine_free(Engine *engine) {
  g_clear_pointer(&engine->store, store_close);
  g_clear_pointer(&engine->cipher, cipher_free);
  diagnostics_free(engine->diagnostics);
  g_hash_table_unref(engine->hosts);
  set_stamp(&engine->stamp, NULL);
  g_free(engine);
}

Budget engine_start_budget(Engine *engine, const gint *cancel, gint64 deadline) {
  Budget earlier = engine->budget;
  engine->budget = budget_start(cancel, deadline, engine_limits(engine)->memory);
  return earlier;
}

bool engine_load_key(Engine *engine, GError **error) {
  return engine->cipher || !engine->config.key_file ||
         (engine->cipher = cipher_from_file(engine->config.key_file, error));
}

Store *engine_store(Engine *engine, StoreMode mode, GError **error) {
  if (engine->store)
    return engine->store;
  g_autoptr(GError) key_error = NULL;
  if (!engine_load_key(engine, &key_error)) /* not ERROR_NOT_FOUND, which means "no database yet" */
    return fail_null(error, ERROR_REFUSED, "%s", key_error->message);
  StoreConfig config = {.location = engine->config.database,
                        .cipher = engine->cipher,
                        .stats = &engine->stats,
                        .reads_without_key = engine->config.reads_without_key,
                        .should_give_up = budget_should_give_up,
                        .data = &engine->budget};
  return engine->store = store_open(&config, mode, error);
}

static const char *bundled_folder(const EngineConfig *config) {
  const char *last = NULL;
  for (const char *const *folder = config->plugin_folders; folder && *folder; folder++)
    last = *folder;
  return last;
}

bool engine_use_build(Engine *engine, const Build *build, GError **error) {
  g_autofree char *folder = build ? bundle_fetch(engine->store, build, error) : g_strdup("");
  if (!folder)
    return false;
  const Value *allowed = engine->host->allowed;
  engine->host = g_hash_table_lookup(engine->hosts, folder);
  if (!engine->host) {
    const char *const folders[] = {folder, bundled_folder(&engine->config), NULL};
    engine->host = start_host(&engine->config, folders);
    engine->host->is_on_build = true;
    engine->host->allowed = allowed;
    g_hash_table_insert(engine->hosts, g_strdup(folder), engine->host);
  }
  set_stamp(&engine->stamp, build);
  return true;
}

bool engine_use_build_of(Engine *engine, const StackRow *root, const char *wanted, GError **error) {
  bool may_have_build = engine->store && (wanted || root->build_set || !root->id);
  g_autoptr(GPtrArray) sets =
      may_have_build ? store_read_build_sets(engine->store, error) : g_ptr_array_new();
  const Build *build;
  return sets && build_choose(sets, root, wanted, &build, error) &&
         engine_use_build(engine, build, error);
}
