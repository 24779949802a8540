#include "plugins/terraform/pool.h"

#include "plugins/terraform/binary.h"

/* A process that has been idle for longer may hold expired credentials, or obsolete settings. */
enum { IDLE_SECONDS = 60 };

struct Pool {
  Program program;
  GMutex mutex;
  GPtrArray *servers; /* the reusable ones; any other is freed by its last user */
};

static Server *add_server(Pool *pool, Client *client, const char *folder) {
  Server *server = g_new(Server, 1);
  *server = (Server){client, .folder = g_strdup(folder), .last_used = g_get_monotonic_time()};
  g_mutex_init(&server->configuring);
  g_ptr_array_add(pool->servers, server);
  return server;
}

static void server_free(Server *server) {
  client_close(server->client);
  g_mutex_clear(&server->configuring);
  g_free(server->folder);
  g_bytes_unref(server->settings);
  g_free(server);
}

Pool *pool_new(const Program *program, Client *spare) {
  Pool *pool = g_new(Pool, 1);
  *pool = (Pool){*program, .servers = g_ptr_array_new()};
  g_mutex_init(&pool->mutex);
  g_autofree char *here = g_get_current_dir();
  if (spare)
    add_server(pool, spare, here);
  return pool;
}

/* Removes the servers that are dead, or have been idle since before `time`. */
static void evict(Pool *pool, gint64 time) {
  for (guint i = pool->servers->len; i-- > 0;) {
    Server *server = pool->servers->pdata[i];
    if (client_is_usable(server->client) && (server->users || server->last_used > time))
      continue;
    g_ptr_array_remove_index(pool->servers, i);
    if (!server->users)
      server_free(server);
  }
}

static Server *find_server(Pool *pool, GBytes *settings, const char *folder) {
  Server *unclaimed = NULL;
  for (guint i = 0; i < pool->servers->len; i++) {
    Server *server = pool->servers->pdata[i];
    if (folder && !g_str_equal(server->folder, folder))
      continue;
    if (!settings || (server->settings && g_bytes_equal(server->settings, settings)))
      return server;
    if (!server->settings)
      unclaimed = server;
  }
  return unclaimed;
}

static Server *start_server(Pool *pool, HearthCall *call, const char *folder, GError **error) {
  const Program *program = &pool->program;
  g_autofree char *fingerprint = binary_fingerprint(program->path);
  if (!g_str_equal(fingerprint, program->fingerprint))
    return refuse(error, "%s has changed since its schemas were read; start hearth again",
                  program->path);
  g_autoptr(Client) client = client_open(program->provider, program->path, folder, error);
  if (client && program->needs_schema_call) {
    g_autoptr(GBytes) schemas = client_call(client, call, RPC_GET_SCHEMA, NULL, error);
    if (!schemas)
      return NULL;
  }
  return client ? add_server(pool, g_steal_pointer(&client), folder) : NULL;
}

Server *pool_take(Pool *pool, HearthCall *call, GBytes *settings, const char *folder,
                  GError **error) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  g_autofree char *here = folder ? NULL : g_get_current_dir();
  const char *home = folder ? folder : here;
  evict(pool, g_get_monotonic_time() - IDLE_SECONDS * G_TIME_SPAN_SECOND);
  Server *server = find_server(pool, settings, settings ? home : folder);
  if (!server && !(server = start_server(pool, call, home, error)))
    return NULL;
  if (settings && !server->settings)
    server->settings = g_bytes_ref(settings);
  server->users++;
  return server;
}

void pool_return(Pool *pool, Server *server, bool discards) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  server->last_used = g_get_monotonic_time();
  if (discards)
    g_ptr_array_remove(pool->servers, server);
  if (!--server->users && !g_ptr_array_find(pool->servers, server, NULL))
    server_free(server);
}

void pool_empty(Pool *pool) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  evict(pool, G_MAXINT64);
}
