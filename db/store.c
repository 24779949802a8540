/* A store's connection. */
#include "db/blobs.h"
#include "db/postgresql/driver.h"
#include "db/sqlite/sqlite.h"

#include "base/error.h"

Store *store_connect(const StoreConfig *config, StoreMode mode, GError **error) {
  const Driver *driver = store_is_url(config->location) ? &postgresql_driver : &sqlite_driver;
  if (!location_check(config->location, error))
    return NULL;
  if (!driver)
    return fail_null(error, ERROR_REFUSED, "this program was built without PostgreSQL");
  Session *session = driver->connect(config, mode, error);
  if (!session)
    return NULL;
  Store *store = g_new0(Store, 1);
  store->session = session;
  store->config = *config;
  store->config.location =
      g_strdup(store_is_url(config->location) ? config->location : session->name);
  store->config.formats = (const char *const *)g_strdupv((char **)config->formats);
  store->codec.cipher = config->cipher;
  store->scratch = g_string_new(NULL);
  blobs_attach(store);
  return store;
}

void store_close(Store *store) {
  sql_drop_deferred(store);
  store->session->driver->disconnect(store->session);
  if (store->original)
    store->original->driver->disconnect(store->original);
  blobs_detach(store);
  for (size_t i = 0; i < G_N_ELEMENTS(store->recent); i++) {
    value_unref(store->recent[i].text);
    value_unref(store->recent[i].value);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(store->row_texts); i++)
    if (store->row_texts[i])
      g_string_free(store->row_texts[i], true);
  g_string_free(store->scratch, true);
  g_free((char *)store->config.location);
  g_strfreev((char **)store->config.formats);
  g_free(store);
}

const char *store_path(const Store *store) { return store->session->name; }
bool store_is_new(const Store *store) { return store->is_new; }

void store_rest(Store *store) {
  if (store->session->driver->rest)
    store->session->driver->rest(store->session);
}

bool store_compact(Store *store, GError **error) {
  return !store->session->driver->compact || store->session->driver->compact(store->session, error);
}
