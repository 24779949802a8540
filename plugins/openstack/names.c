#include "plugins/openstack/names.h"

#include "plugins/openstack/kind.h"

enum { CACHE_SECONDS = 60 };

static Value *with_name(Job *job, const Collection *collection, const char *name) {
  Value *listed = collection->named ? collection->named(job, collection, name)
                                    : api_list(job, collection, "name", name);
  Value *found = NULL;
  for (size_t i = 0; i < count(job, listed); i++) {
    Value *object = item(job, listed, i);
    if (!(collection->traits & OWN_PROJECT) ||
        says(job, object, "tenant_id", text_at(job, session_place(job), "project")))
      found = appended(job, found, object);
  }
  return found;
}

/* The one object with this id or name. A job that only reads gets NULL instead of a failure. */
static Value *look_up(Job *job, const Collection *collection, const char *name) {
  bool may_be_id = g_uuid_string_is_valid(name) || (collection->traits & ANY_ID);
  bool shared_all = job->shares_all; /* NAME{DOMAIN} makes a second lookup inside this one */
  job->shares_all = true;
  Value *object =
      (may_be_id && !strchr(name, '/')) || ((collection->traits & URL_IDS) && strchr(name, '/'))
          ? api_get(job, collection, name)
          : NULL;
  Value *found = object || !*name ? NULL : with_name(job, collection, name);
  job->shares_all = shared_all;
  if (object || count(job, found) == 1)
    return object ? object : item(job, found, 0);
  if (job->is_reading || !is_going(job))
    return NULL;
  if (!found)
    return fail(job, "there is no %s with the name or id \"%s\"", collection->noun, name);
  return fail(job, "more than one %s has the name \"%s\"; give an id, such as %s or %s",
              collection->noun, name, text_at(job, item(job, found, 0), id_key(collection)),
              text_at(job, item(job, found, 1), id_key(collection)));
}

static const char *name_key(Job *job, const Collection *collection, Value *name) {
  return print(job, "%s/%s", collection->path, text_of(job, name));
}

Value *remembered_id(Job *job, const Collection *collection, Value *name) {
  Value *remembered = get(job, job->state, "names");
  return get(job, find_by(job, remembered, "name", name_key(job, collection, name)), "id");
}

void remember_id(Job *job, const Collection *collection, Value *name, Value *id) {
  const char *key = name_key(job, collection, name);
  Value *remembered = get(job, job->state, "names");
  Value *kept = appended(job, NULL, map_of(job, "name", string(job, key), "id", id, NULL));
  for (size_t i = 0; i < count(job, remembered); i++)
    if (!says(job, item(job, remembered, i), "name", key))
      kept = appended(job, kept, item(job, remembered, i));
  job->state = with(job, job->state, "names", kept);
}

/* What has been found lately, for the later walks of the same command. */
static GMutex cache_lock;
static GHashTable *cache;
static gint64 cache_expiry;

static GHashTable *fresh_cache(void) {
  if (g_get_monotonic_time() >= cache_expiry) {
    g_clear_pointer(&cache, g_hash_table_unref);
    cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    cache_expiry = g_get_monotonic_time() + CACHE_SECONDS * G_TIME_SPAN_SECOND;
  }
  return cache;
}

/* An empty id clears the entry. */
static void cache_put(const char *key, const char *id) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&cache_lock);
  g_hash_table_insert(fresh_cache(), g_strdup(key), *id ? g_strdup(id) : NULL);
}

static Value *cache_get(Job *job, const char *key) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&cache_lock);
  return string(job, g_hash_table_lookup(fresh_cache(), key));
}

static const char *cache_key(Job *job, const Collection *collection, Value *name,
                             const char *resource) {
  return print(job, "%s %s/%s", text_of(job, host->binding(job->call)), resource,
               name_key(job, collection, name));
}

static const char *own_cache_key(Job *job, const Collection *collection, Value *name) {
  return cache_key(job, collection, name, text_of(job, field_of(job, HEARTH_FIELD_NAME)));
}

Value *resolve(Job *job, const Collection *collection, Value *name, bool is_new) {
  if (g_uuid_string_is_valid(text_of(job, name)))
    return name;
  const char *key = name_key(job, collection, name);
  Value *id = remembered_id(job, collection, name);
  if (id && (!is_new || is_done(job, key)))
    return id;
  id = is_new ? cache_get(job, own_cache_key(job, collection, name)) : NULL;
  if (!id && !(id = get(job, look_up(job, collection, text_of(job, name)), id_key(collection))))
    return name;
  remember_id(job, collection, name, id);
  note_done(job, key);
  return id;
}

void check_exists(Job *job, const Collection *collection, Value *name) {
  const char *key = cache_key(job, collection, name, "");
  if (!cache_get(job, key))
    cache_put(key, text_at(job, look_up(job, collection, text_of(job, name)), id_key(collection)));
}

void preview_name(Job *job, const Collection *collection, Value *name, NameFate fate) {
  if (fate == NAME_STAYS && g_uuid_string_is_valid(text_of(job, name))) {
    check_exists(job, collection, name);
    return;
  }
  job->is_reading = fate == NAME_MAY_APPEAR;
  Value *object = fate == NAME_MAY_CHANGE ? NULL : look_up(job, collection, text_of(job, name));
  job->is_reading = false;
  cache_put(own_cache_key(job, collection, name), text_at(job, object, id_key(collection)));
}

/* Keys are a collection's path, and a name or ANY_NAME. Nothing is removed, since an entry too many
 * only costs a later lookup. */
#define ANY_NAME ""
static GHashTable *planned_names;

/* To read an unknown would turn the plan into a guess, and to read a secret would mask it. */
static bool is_readable(Job *job, Value *value) {
  return value != host->make_unknown(job->call) && !host->is_secret(job->call, value);
}

static void note_planned_name(Job *job, Value *properties) {
  Value *name = host->get(job->call, properties, "name");
  Value *specs = host->get(job->call, properties, "value_specs");
  bool is_known = is_readable(job, name) && is_readable(job, specs) && !has(job, specs, "name");
  if (is_known && !given(job, properties, "name"))
    return; /* it gets a random one */
  char *key =
      g_strconcat(job->kind->collection->path, "/", is_known ? text_of(job, name) : ANY_NAME, NULL);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&cache_lock);
  if (!planned_names)
    planned_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_add(planned_names, key);
}

void note_planned_names(Job *job) {
  if (!job->kind->collection)
    return;
  note_planned_name(job, job->old);
  note_planned_name(job, job->wanted);
}

bool is_name_planned(Job *job, const Collection *collection, Value *name) {
  if (collection->named || (collection->traits & (ANY_ID | URL_IDS)) ||
      g_uuid_string_is_valid(text_of(job, name)))
    return true; /* it need not be an object's `name` */
  const char *own = name_key(job, collection, name),
             *any = print(job, "%s/" ANY_NAME, collection->path);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&cache_lock);
  return planned_names &&
         (g_hash_table_contains(planned_names, own) || g_hash_table_contains(planned_names, any));
}
