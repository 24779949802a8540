/* A store's connection, and its transactions. */
#include "db/connection.h"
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
  g_free(store);
}

const char *store_path(const Store *store) { return store->session->name; }
bool store_is_new(const Store *store) { return store->is_new; }

void store_rest(Store *store) {
  if (store->session->driver->rest)
    store->session->driver->rest(store->session);
}

void store_set_fence(Store *store, StoreFence *fence, void *data) {
  store->fence = fence;
  store->fence_data = data;
}

bool store_begin(Store *store, bool writes, GError **error) {
  store->is_writing = writes;
  if (!store->session->driver->begin(store->session, writes, error))
    return false;
  return !writes || !store->fence || store->fence(store, store->fence_data, error) ||
         store_end(store, false, error);
}

bool store_end(Store *store, bool ok, GError **error) {
  ok = blobs_sweep(store, ok && store_catch_up(store, error), error);
  sql_drop_deferred(store);
  ok = store->session->driver->end(store->session, ok, error);
  store->session->stats->commits += ok && store->is_writing;
  return ok;
}

int64_t store_reserve_ids(Store *store, int64_t count, GError **error) {
  int64_t next = 0;
  Cursor *advance =
      sql_open(store, "UPDATE settings SET next_id = next_id + ? RETURNING next_id", "i", count);
  if (!sql_integer(store, advance, &next, error))
    return 0;
  return next > count ? next - count : sql_corrupt(store, "its settings are missing", error);
}
