#include "core/watch/cache.h"

typedef struct {
  char *path;
  Value *version;  /* from the last write, or the last reading that was believed */
  GQueue unechoed; /* Value: the versions of own writes, oldest first */
  GQueue held;     /* Value */
  gint64 deadline; /* of the last write's echo */
  bool is_writing;
  bool is_behind;   /* the last notification was the echo of an earlier write */
  bool has_doubted; /* a reading */
} Entry;

struct Cache {
  Clock *clock;
  CacheDelivery *deliver;
  void *data;
  GHashTable *entries; /* by path */
  GHashTable *waiting; /* the set of those with something unechoed */
};

static void entry_free(gpointer data) {
  Entry *entry = data;
  g_queue_clear_full(&entry->unechoed, (GDestroyNotify)value_unref);
  g_queue_clear_full(&entry->held, (GDestroyNotify)value_unref);
  value_unref(entry->version);
  g_free(entry->path);
  g_free(entry);
}

Cache *cache_new(Clock *clock, CacheDelivery *deliver, void *data) {
  Cache *cache = g_new(Cache, 1);
  *cache = (Cache){clock, deliver, data,
                   g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free),
                   g_hash_table_new(NULL, NULL)};
  return cache;
}

void cache_free(Cache *cache) {
  g_hash_table_unref(cache->waiting);
  g_hash_table_unref(cache->entries);
  g_free(cache);
}

static Entry *entry_at(Cache *cache, const char *path) {
  Entry *entry = g_hash_table_lookup(cache->entries, path);
  if (!entry) {
    entry = g_new0(Entry, 1);
    entry->path = g_strdup(path);
    g_hash_table_insert(cache->entries, entry->path, entry);
  }
  return entry;
}

static bool is_same(const Value *version, const Value *other) {
  return version && value_equal(version, other, LIKENESS_TYPED);
}

static bool is_unechoed(const Entry *entry, const Value *version) {
  for (const GList *own = entry->unechoed.head; own; own = own->next)
    if (is_same(version, own->data))
      return true;
  return false;
}

static void stop_waiting(Cache *cache, Entry *entry) {
  g_queue_clear_full(&entry->unechoed, (GDestroyNotify)value_unref);
  if (entry->is_behind || entry->has_doubted)
    cache->deliver(cache->data, entry->path);
  entry->is_behind = entry->has_doubted = false;
}

void cache_notify(Cache *cache, const char *path, const Value *version) {
  Entry *entry = entry_at(cache, path);
  if (entry->is_writing) {
    g_queue_push_tail(&entry->held, value_ref(version));
  } else if (is_same(version, entry->version)) {
    entry->is_behind = false;
    g_hash_table_remove(cache->waiting, entry);
    stop_waiting(cache, entry);
  } else if (is_unechoed(entry, version)) {
    entry->is_behind = true;
  } else {
    cache->deliver(cache->data, path);
  }
}

void cache_begin_write(Cache *cache, const char *path) { entry_at(cache, path)->is_writing = true; }

void cache_end_write(Cache *cache, const char *path, const Value *version) {
  Entry *entry = entry_at(cache, path);
  entry->is_writing = false;
  entry->deadline = cache->clock() + CACHE_TIMEOUT;
  value_replace(&entry->version, value_ref(version));
  g_queue_push_tail(&entry->unechoed, value_ref(version));
  g_hash_table_add(cache->waiting, entry);
  while (entry->held.length) {
    g_autoptr(Value) held = g_queue_pop_head(&entry->held);
    cache_notify(cache, path, held);
  }
}

Reading cache_read(Cache *cache, const char *path, const Value *version) {
  Entry *entry = entry_at(cache, path);
  if (!entry->is_writing && is_same(version, entry->version))
    return READING_KNOWN;
  if (entry->is_writing || entry->unechoed.length) {
    entry->has_doubted = true;
    return READING_DOUBTED;
  }
  value_replace(&entry->version, value_ref(version));
  return READING_NEW;
}

void cache_forget(Cache *cache, const char *path) {
  g_hash_table_remove(cache->waiting, g_hash_table_lookup(cache->entries, path));
  g_hash_table_remove(cache->entries, path);
}

gint64 cache_expire(Cache *cache) {
  gint64 now = cache->clock();
  gint64 next = NEVER;
  GHashTableIter each;
  Entry *entry;
  g_hash_table_iter_init(&each, cache->waiting);
  while (g_hash_table_iter_next(&each, (gpointer *)&entry, NULL)) {
    if (entry->deadline > now) {
      next = MIN(next, entry->deadline);
    } else if (!entry->is_writing) {
      g_hash_table_iter_remove(&each);
      stop_waiting(cache, entry);
    }
  }
  return next;
}
