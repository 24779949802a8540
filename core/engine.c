#include "core/engine.h"

#include "base/error.h"
#include "core/eval/function_call.h"
#include "core/host/containers.h"
#include "core/host/resource_call.h"

static gpointer assemble_api(gpointer table) {
  HearthHost *api = table;
  call_api_fill(api);
  value_api_fill(api);
  function_api_fill(api);
  resource_api_fill(api);
  return api;
}

static void add_built_in(Host *host, PluginInit *init) {
  g_autoptr(GError) error = NULL;
  if (!host_add(host, init, NULL, NULL, &error))
    g_error("%s", error->message);
}

Engine *engine_new(const EngineConfig *config) {
  static HearthHost api = {.size = sizeof api, .abi_major = HEARTH_ABI_MAJOR};
  static GOnce assembled = G_ONCE_INIT;
  Engine *engine = g_new0(Engine, 1);
  engine->config = *config;
  engine->diagnostics = diagnostics_new();
  engine->host =
      host_new(g_once(&assembled, assemble_api, &api), config->plugin_folders, config->bundled);
  add_built_in(engine->host, containers_init);
  for (PluginInit *const *init = config->built_ins; init && *init; init++)
    add_built_in(engine->host, *init);
  return engine;
}

void engine_free(Engine *engine) {
  g_clear_pointer(&engine->store, store_close);
  g_clear_pointer(&engine->cipher, cipher_free);
  diagnostics_free(engine->diagnostics);
  host_free(engine->host);
  g_free(engine);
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
  StoreConfig config = {engine->config.database, engine->cipher, &engine->stats, NULL};
  return engine->store = store_open(&config, mode, error);
}
