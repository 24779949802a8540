/* Transactions, and the sequence of ids. */
#include "db/blobs.h"

#include <string.h>

/* Far more than can ever be used, and far from overflowing. */
#define MOST_IDS (INT64_C(1) << 60)

void store_set_fence(Store *store, StoreFence *fence, void *data) {
  store->fence = fence;
  store->fence_data = data;
}

bool store_begin(Store *store, bool writes, GError **error) {
  store->is_writing = writes;
  if ((!writes && !store_renew(store, error)) ||
      !store->session->driver->begin(store->session, writes, error))
    return false;
  store->readings++;
  return !writes || !store->fence || store->fence(store, store->fence_data, error) ||
         store_end(store, false, error);
}

bool store_end(Store *store, bool ok, GError **error) {
  ok = blobs_sweep(store, ok && store_catch_up(store, error), error);
  sql_drop_deferred(store);
  ok = store->session->driver->end(store->session, ok, error);
  store->readings--;
  if (!ok)
    memset(store->written, 0, sizeof store->written);
  store->recording.deployment_id = store->looking_at.deployment_id = 0;
  store->session->stats->commits += ok && store->is_writing;
  return ok;
}

/* Every write of a secret reserves an id first, so this is where a changed key is detected. */
int64_t store_reserve_ids(Store *store, int64_t count, GError **error) {
  g_autoptr(Cursor) advance = sql_open(
      store, "UPDATE settings SET next_id = next_id + ? RETURNING next_id, key_check", "i", count);
  int64_t next = 0;
  int result;
  while ((result = sql_step(store, advance, error)) > 0) {
    next = sql_column_integer(advance, 0);
    if (!key_require_unchanged(store, sql_column_text(advance, 1), error))
      return 0;
  }
  if (result < 0)
    return 0;
  return next > count && next < MOST_IDS
             ? next - count
             : sql_corrupt(store, "its settings are missing or invalid", error);
}
