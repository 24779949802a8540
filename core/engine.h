/* What every command works with: plugins, limits, the database, and the problems found so far. */
#pragma once

#include "core/host/call.h"
#include "db/builds.h"

G_BEGIN_DECLS

typedef struct {
  const char *database;
  const char *key_file;              /* nullable, like the lists, which end in NULL */
  const char *const *plugin_folders; /* the last holds the bundled plugins */
  PluginInit *const *built_ins;
  const PrefixOwner *bundled;
  const char *cloud_plugin; /* if a cloud is chosen: the plugin that knows its project */
  bool reads_without_key;   /* as in a StoreConfig */
  CallSettings settings;
} EngineConfig;

typedef struct {
  EngineConfig config; /* borrows what it points to */
  Host *host;          /* the one in use */
  GHashTable *hosts;   /* by their bundle's folder; "" is the plugin path */
  BuildStamp stamp;
  Diagnostics *diagnostics;
  Budget budget; /* the limits point to it */
  Stats stats;
  Cipher *cipher;
  Store *store;
} Engine;

/* Opens no file yet. */
Engine *engine_new(const EngineConfig *config);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

static inline const Limits *engine_limits(const Engine *engine) {
  return &engine->config.settings.limits;
}

/* Starts the budget of a new run, and returns the previous one. */
Budget engine_start_budget(Engine *engine, const gint *cancel, gint64 deadline);

/* Fills `engine->cipher` if there is a key file. */
bool engine_load_key(Engine *engine, GError **error);
/* Borrowed. It stays open in the mode of the first call that succeeded. */
Store *engine_store(Engine *engine, StoreMode mode, GError **error);

/* Call between operations. Plugins then come from this build of the open store, or from the plugin
 * path if it is NULL. Plugins that are already loaded stay valid. */
bool engine_use_build(Engine *engine, const Build *build, GError **error);
/* Likewise with the build that build_choose() gives. */
bool engine_use_build_of(Engine *engine, const StackRow *root, const char *wanted, GError **error);

G_END_DECLS
