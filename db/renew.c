/* Keeping a reader up to date when it works on a copy or a snapshot of the database. */
#include "db/connection.h"

#include "base/error.h"

static bool is_outdated(const Store *store) {
  Session *original = store->original;
  if (!original)
    return store->session->is_snapshot && store->session->driver->has_changed(store->session);
  if (original->driver->has_changed)
    return original->driver->has_changed(original);
  int64_t version; /* the first writer migrates it */
  return !original->driver->read_format(original, INT64_MAX, &version, NULL) ||
         version != store->original_format;
}

static void swap_sessions(Session **a, Session **b) {
  Session *former = *a;
  *a = *b;
  *b = former;
}

bool store_renew(Store *store, GError **error) {
  if (store->readings || !is_outdated(store))
    return true;
  g_autoptr(Store) fresh = store_open(&store->config, STORE_READ, error);
  if (!fresh && error && (*error)->code == ERROR_NOT_FOUND) /* which would mean "no such stack" */
    (*error)->code = ERROR_DATABASE;
  if (!fresh)
    return false;
  swap_sessions(&store->session, &fresh->session);
  swap_sessions(&store->original, &fresh->original);
  store->original_format = fresh->original_format;
  store->codec.cipher = fresh->codec.cipher;
  store->codec.lacks_key = fresh->codec.lacks_key;
  return true;
}
