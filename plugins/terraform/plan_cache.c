#include "plugins/terraform/plan_cache.h"

/* A plan may depend on remote state that changes, and a preview may never be applied. So the whole
 * cache is cleared this long after its first plan. */
enum { FRESH_SECONDS = 30 };

/* Field numbers of the protobuf messages that hold a cached plan and its key. */
enum { CACHED_OBJECT = 1, CACHED_PRIVATE, CACHED_IDENTITY };
enum { KEY_TYPE = 1, KEY_FOLDER, KEY_SETTINGS, KEY_CONFIG };

static GHashTable *plans; /* GBytes to GBytes */
static gint64 expiry;
static GMutex mutex;

static void put_whole(GByteArray *message, unsigned field, GBytes *bytes) {
  proto_put_bytes(message, field, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static GBytes *make_key(const Session *session, Object config) {
  g_autoptr(GBytes) packed = object_pack(config);
  GByteArray *key = g_byte_array_new();
  proto_put_string(key, KEY_TYPE, session->type->name);
  proto_put_string(key, KEY_FOLDER, session->server->folder);
  put_whole(key, KEY_SETTINGS, session->server->settings);
  put_whole(key, KEY_CONFIG, packed);
  return g_byte_array_free_to_bytes(key);
}

static GHashTable *fresh_plans(void) {
  const GDestroyNotify unref = (GDestroyNotify)g_bytes_unref;
  gint64 now = g_get_monotonic_time();
  if (!plans)
    plans = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, unref, unref);
  if (now > expiry) {
    g_hash_table_remove_all(plans);
    expiry = now + FRESH_SECONDS * G_TIME_SPAN_SECOND;
  }
  return plans;
}

void plan_cache_put(Session *session, Object config, const State *planned) {
  GByteArray *cached = g_byte_array_new();
  proto_put_bytes(cached, CACHED_OBJECT, planned->packed.data, planned->packed.size);
  proto_put_bytes(cached, CACHED_PRIVATE, planned->private_data.data, planned->private_data.size);
  proto_put_bytes(cached, CACHED_IDENTITY, planned->identity.data, planned->identity.size);
  GBytes *key = make_key(session, config);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  g_hash_table_replace(fresh_plans(), key, g_byte_array_free_to_bytes(cached));
}

static GBytes *take_cached(GBytes *key) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  g_autoptr(GBytes) own_key = NULL;
  GBytes *cached = NULL;
  g_hash_table_steal_extended(fresh_plans(), key, (gpointer *)&own_key, (gpointer *)&cached);
  return cached;
}

bool plan_cache_take(Session *session, Object config, State *planned) {
  g_autoptr(GBytes) key = make_key(session, config);
  GBytes *bytes = take_cached(key);
  if (!bytes)
    return false;
  Proto cached = session_keep(session, bytes);
  *planned = (State){.packed = proto_get(cached, CACHED_OBJECT),
                     .private_data = proto_get(cached, CACHED_PRIVATE),
                     .identity = proto_get(cached, CACHED_IDENTITY)};
  return state_unpack(session, planned);
}
