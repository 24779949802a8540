#include "plugins/openstack/api.h"

#include "plugins/openstack/demand.h"
#include "plugins/openstack/values.h"

static const char *with_parents(Job *job, const char *pattern) {
  Value *parents = get(job, job->state, "parents");
  g_autoptr(GString) path = g_string_new(pattern);
  for (size_t i = 0; i < count(job, parents); i++)
    g_string_replace(path, print(job, "{%s}", key_at(job, parents, i)),
                     escaped(job, text_of(job, item(job, parents, i))), 0);
  return print(job, "%s", path->str);
}

Value *api_send(Job *job, const Collection *collection, Request request) {
  if (!is_going(job)) /* the id may then come from a request that was not sent */
    return NULL;
  const char *path = with_parents(job, collection->path);
  /* Only the end of a URL is used: the token must not follow it to another host. */
  if (request.id && (collection->traits & URL_IDS) && strrchr(request.id, '/'))
    request.id = strrchr(request.id, '/') + 1;
  if (request.id && !*request.id)
    return fail(job, "the id of a %s cannot be empty", collection->noun);
  if (request.id)
    path = print(job, "%s%s%s", path, *path ? "/" : "", escaped(job, request.id));
  if (request.below)
    path = print(job, "%s/%s", path, request.below);
  return request_send(job, collection->service, path, &request);
}

static Value *expected(Job *job, const Collection *collection, Value *part) {
  return part || !is_going(job) ? part
                                : fail(job, "%s's answer about a %s is not what its API describes",
                                       collection->service->title, collection->noun);
}

const char *status_of(Job *job, const Collection *collection, Value *object) {
  return text_at(job, object, collection->states.key ? collection->states.key : "status");
}

static bool has_state(Job *job, const Collection *collection, Value *object,
                      const char *const *states) {
  return states && g_strv_contains(states, status_of(job, collection, object));
}

bool is_busy(Job *job, const Collection *collection, Value *object) {
  return (collection->states.task && given(job, object, collection->states.task)) ||
         has_state(job, collection, object, collection->states.busy);
}

bool is_broken(Job *job, const Collection *collection, Value *object) {
  return has_state(job, collection, object, collection->states.failed) &&
         !is_busy(job, collection, object);
}

void await_idle(Job *job, const Collection *collection, Value *object) {
  const char *task = collection->states.task ? text_at(job, object, collection->states.task) : "";
  if (is_busy(job, collection, object))
    job_wait(job, print(job, "the %s, which is %s", collection->noun,
                        *task ? task : status_of(job, collection, object)));
}

/* Only the link's query is used: the token must not follow it to another host. */
static const char *next_query(Job *job, const Collection *collection, Value *page) {
  Value *links = get(
      job, page, collection->links ? collection->links : print(job, "%s_links", collection->many));
  Value *link = kind_of(job, links) == HEARTH_LIST
                    ? get(job, find_by(job, links, "rel", "next"), "href")
                    : get(job, links ? links : page, "next");
  return strchr(text_of(job, link), '?');
}

static const char *first_query(Job *job, const Collection *collection, const char *key,
                               const char *text) {
  const Service *service = collection->service;
  bool is_by_name = key && g_str_equal(key, "name") && (collection->traits & FILTERS);
  if (!key || !((service->traits & FILTERS_ALL) || is_by_name))
    return collection->query ? print(job, "?%s", collection->query) : "";
  return print(job, "?%s%s%s=%s%s", collection->query ? collection->query : "",
               collection->query ? "&" : "", key,
               service->equals && strchr(text, ':') ? service->equals : "", escaped(job, text));
}

static const char *listing_path(Job *job, const Collection *collection) {
  return with_parents(job, collection->listing ? collection->listing : collection->path);
}

static Value *list_pages(Job *job, const Collection *collection, const char *key, const char *text,
                         Request request) {
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  g_autoptr(GHashTable) asked = g_hash_table_new(g_str_hash, g_str_equal);
  const char *path = listing_path(job, collection);
  const char *query = first_query(job, collection, key, text);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  bool by_offset = collection->traits & PAGES_BY_OFFSET; /* unless it gives links after all */
  while (query && g_hash_table_add(asked, (gpointer)query)) {
    Value *page = request_send(job, collection->service, print(job, "%s%s", path, query), &request);
    Value *listed = page && collection->many
                        ? expected(job, collection, get(job, page, collection->many))
                        : page;
    guint before = g_hash_table_size(seen);
    for (size_t i = 0; i < count(job, listed); i++) {
      Value *object = item(job, listed, i);
      if (collection->traits & WRAPS_ITEMS)
        object = get(job, object, collection->one);
      if (object && g_hash_table_add(seen, (gpointer)text_at(job, object, id_key(collection))) &&
          (!key || says(job, object, key, text)))
        g_ptr_array_add(objects, (gpointer)object);
    }
    query = count(job, listed) && collection->many ? next_query(job, collection, page) : NULL;
    by_offset &= !query;
    if (by_offset && g_hash_table_size(seen) > before)
      query = print(job, "?offset=%u", g_hash_table_size(seen));
  }
  if (query)
    fail(job, "%s's next-page links for %s form a loop", collection->service->title, path);
  return is_going(job) ? list_from(job, objects) : NULL;
}

/* A parent that is gone has no children. */
Value *api_list(Job *job, const Collection *collection, const char *key, const char *text) {
  return list_pages(job, collection, key, text,
                    (Request){"GET", .tolerates = strchr(collection->path, '{') ? MAY_BE_GONE : 0});
}

typedef struct {
  Value *objects; /* NULL if no page was worth asking for, or none came */
  bool is_whole;
} Page;

/* Nova and Cinder list the newest first, which are those that are being waited for. */
static Page shared_page(Job *job, const Collection *collection, const char *wanted,
                        const char *microversion) {
  if (!(collection->traits & LISTED_WHOLE) || !job->fresh_since || !is_going(job) ||
      !session_ensure(job))
    return (Page){0};
  unsigned size = demand_page_size(job, collection, wanted);
  if (!size)
    return (Page){0};
  Value *body = request_send(
      job, collection->service, print(job, "%s?limit=%u", listing_path(job, collection), size),
      &(Request){"GET", .microversion = microversion, .tolerates = MAY_FAIL, .is_shared = true});
  Value *objects = get(job, body, collection->many);
  if (kind_of(job, objects) != HEARTH_LIST) {
    demand_note_page(job, collection, PAGE_FAILED);
    return (Page){0};
  }
  bool is_whole = count(job, objects) < size && !next_query(job, collection, body);
  demand_note_page(job, collection, is_whole ? PAGE_WHOLE : PAGE_PARTIAL);
  return (Page){objects, is_whole};
}

Value *api_get_listed(Job *job, const Collection *collection, const char *id,
                      const char *microversion) {
  Value *object = find_by(job, shared_page(job, collection, id, microversion).objects, "id", id);
  /* Nova's list may leave out a failed server's fault, which a GET of the server shows. */
  return is_broken(job, collection, object) ? NULL : object;
}

/* To be missing from a list is no proof that an object is gone, so it is then asked for by id. */
Value *api_get(Job *job, const Collection *collection, const char *id) {
  Value *object = *id ? api_get_listed(job, collection, id, NULL) : NULL;
  Request request = {"GET", id, .tolerates = MAY_BE_GONE,
                     .is_shared = collection->traits & LISTED_WHOLE};
  Value *body = *id && !object ? api_send(job, collection, request) : NULL;
  if (body)
    object = collection->one ? expected(job, collection, get(job, body, collection->one)) : body;
  return has_state(job, collection, object, collection->states.gone) ? NULL : object;
}

/* The reply may be older than the job's own changes, so no later request may reuse it. */
Value *api_get_related(Job *job, const Collection *collection, const char *id) {
  gint64 fresh_since = job->fresh_since, last_shared_at = job->last_shared_at;
  job->fresh_since = job->began_at;
  Value *object = api_get(job, collection, id);
  job->fresh_since = fresh_since;
  job->last_shared_at = last_shared_at;
  return object;
}

Value *api_find(Job *job, const Collection *collection, const char *key, const char *text,
                unsigned tolerates) {
  Page page = shared_page(job, collection, text, NULL);
  if (!page.is_whole)
    return list_pages(job, collection, key, text,
                      (Request){"GET", .tolerates = tolerates, .is_shared = true});
  Value *found = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, page.objects); i++)
    if (says(job, item(job, page.objects, i), key, text))
      found = appended(job, found, item(job, page.objects, i));
  return found;
}

void api_update(Job *job, const Collection *collection, const char *id, Value *changes) {
  api_send(
      job, collection,
      (Request){collection->update_verb ? collection->update_verb : "PUT", id,
                .body = collection->one ? map_of(job, collection->one, changes, NULL) : changes,
                .tolerates = MAY_BE_BUSY});
}

void api_delete(Job *job, const Collection *collection, const char *id) {
  const char *once_key = print(job, "delete %s", id);
  api_send(
      job, collection,
      (Request){"DELETE", id, .tolerates = MAY_BE_ANY_404 | MAY_BE_BUSY, .once_key = once_key});
  if (is_going(job) && !is_done(job, once_key) && api_get(job, collection, id))
    fail(job, "the %s is still there, although its delete was answered with 404", collection->noun);
}

const char *mark_key(const Collection *collection) {
  return collection->mark_key ? collection->mark_key : "description";
}

const char *id_key(const Collection *collection) {
  return collection->id_key ? collection->id_key : "id";
}

const char *id_of(Job *job, Value *object) { return text_at(job, object, "id"); }
