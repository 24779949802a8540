#include "core/inspect/events.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "core/inspect/fields.h"
#include "core/inspect/inspect.h"
#include "core/inspect/locate.h"

/* A root's events are read newest first, so a move is seen before the events at its old path. */
typedef struct {
  const StackRow *root;
  GHashTable *paths; /* a set: where the resources in question were at this point */
} Trail;

typedef struct {
  Store *store;
  EventFeed *feed;
  Builder events; /* in no order */
} Search;

/* What follows `outer` in `path`, if that lies at or below it; else NULL. */
static const char *rest_below(const char *path, const char *outer) {
  const char *rest = g_str_has_prefix(path, outer) ? path + strlen(outer) : NULL;
  return rest && (!*outer || !*rest || *rest == '/') ? rest : NULL;
}

static bool trail_covers(const Trail *trail, const char *path) {
  return g_hash_table_contains(trail->paths, "") || paths_cover(trail->paths, path);
}

/* The old paths of whatever a move has brought to, or above, the paths being followed. */
static GPtrArray *paths_before_move(const Trail *trail, const char *to, const char *from) {
  GPtrArray *earlier = g_ptr_array_new_with_free_func(g_free);
  if (trail_covers(trail, to)) {
    g_ptr_array_add(earlier, g_strdup(from));
    return earlier;
  }
  GHashTableIter each;
  gpointer path;
  for (g_hash_table_iter_init(&each, trail->paths); g_hash_table_iter_next(&each, &path, NULL);)
    if (rest_below(path, to))
      g_ptr_array_add(earlier, g_strconcat(from, rest_below(path, to), NULL));
  return earlier;
}

static void add_event(Search *search, const Trail *trail, const DeploymentRow *deployment,
                      const EventRow *event) {
  EventFeed *feed = search->feed;
  if (feed->total++ < feed->offset || (feed->limit && search->events.count == feed->limit))
    return;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "time", text_time(event->time));
  builder_set(&fields, "path", value_ref(event->path));
  builder_set(&fields, "status", value_string(status_name(event->status)));
  builder_set(&fields, "status_reason", value_ref(event->reason));
  builder_set(&fields, "deployment", value_integer(event->deployment_id));
  builder_set(&fields, "build", value_ref(event->build));
  builder_set(&fields, "bundle", value_ref(event->bundle));
  builder_set(&fields, "stack", value_ref(trail->root->name));
  builder_set(&fields, "number", value_integer(deployment->number));
  builder_set(&fields, "sequence", value_integer(event->number));
  builder_set(&fields, "physical_id", value_ref(event->physical_id));
  builder_add(&search->events, builder_map(&fields));
}

static bool search_root(Search *search, const StackRow *root, const GPtrArray *paths,
                        int64_t before, GError **error);

static void take_if_wanted(void *row, void *data) {
  StackRow *wanted = data;
  if (((StackRow *)row)->id != wanted->id)
    return;
  *wanted = *(StackRow *)row;
  *(StackRow *)row = (StackRow){0};
}

/* The other root may have been destroyed since, or purged. */
static bool search_other_root(Search *search, int64_t root_id, const GPtrArray *paths,
                              int64_t before, GError **error) {
  g_auto(StackRow) root = {.id = root_id};
  return store_one(search->store, QUERY_ROOT, root_id, NULL, &root, error) &&
         (root.name ||
          store_each(search->store, QUERY_DELETED_ROOTS, 0, NULL, take_if_wanted, &root, error)) &&
         (!root.name || search_root(search, &root, paths, before, error));
}

static bool follow_move(Search *search, const Trail *trail, const EventRow *event, GError **error) {
  int64_t other_root;
  const Value *from = event_moved_from(event, &other_root);
  if (!from)
    return true;
  g_autoptr(GPtrArray) earlier =
      paths_before_move(trail, value_text(event->path), value_text(from));
  /* A listing of a whole stack does not follow resources into other stacks. */
  if (other_root)
    return !earlier->len || g_hash_table_contains(trail->paths, "") ||
           search_other_root(search, other_root, earlier, event->deployment_id, error);
  for (guint i = 0; i < earlier->len; i++)
    if (!trail_covers(trail, earlier->pdata[i]))
      g_hash_table_add(trail->paths, g_strdup(earlier->pdata[i]));
  return true;
}

static bool search_deployment(Search *search, const Trail *trail, const DeploymentRow *deployment,
                              GError **error) {
  EventFeed *feed = search->feed;
  bool is_own = trail->root->id == feed->root_id;
  QueryArguments unread = {
      .id = deployment->id,
      .number = GPOINTER_TO_SIZE(g_hash_table_lookup(feed->counts, &deployment->id))};
  g_autoptr(GArray) events = rows_new(TABLE_EVENTS);
  bool ok = store_select(search->store, QUERY_BRIEF_EVENTS, &unread, rows_take, events, error);
  if (is_own && events->len)
    g_hash_table_insert(feed->counts, g_memdup2(&deployment->id, sizeof deployment->id),
                        GSIZE_TO_POINTER(g_array_index(events, EventRow, events->len - 1).number));
  for (guint i = events->len; ok && i--;) {
    const EventRow *event = &g_array_index(events, EventRow, i);
    if (event->time >= feed->since.time && trail_covers(trail, value_text(event->path)))
      add_event(search, trail, deployment, event);
    ok = follow_move(search, trail, event, error);
  }
  return ok;
}

/* Whether the deployments before this one can get no more events. A watch adds its events to the
 * last finished deployment. */
static bool is_closing(const DeploymentRow *deployment) {
  return deployment->finished_at && deployment_gives_status(deployment);
}

static bool search_root(Search *search, const StackRow *root, const GPtrArray *paths,
                        int64_t before, GError **error) {
  g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GArray) deployments = rows_new(TABLE_DEPLOYMENTS);
  for (guint i = 0; i < paths->len; i++)
    g_hash_table_add(set, g_strdup(paths->pdata[i]));
  int64_t first_open = search->feed->first_open;
  bool ok = store_select(search->store, QUERY_DEPLOYMENTS_FROM,
                         &(QueryArguments){.owner_id = root->id, .id = first_open}, rows_take,
                         deployments, error);
  for (guint i = deployments->len; ok && i--;) {
    const DeploymentRow *deployment = &g_array_index(deployments, DeploymentRow, i);
    if (deployment->id >= before)
      continue;
    ok = search_deployment(search, &(Trail){root, set}, deployment, error);
    if (is_closing(deployment) && before == INT64_MAX)
      first_open = MAX(first_open, deployment->id);
    if (is_closing(deployment) && deployment->finished_at < search->feed->since.time)
      break;
  }
  search->feed->first_open = first_open;
  return ok;
}

static int compare_events(const void *a, const void *b) {
  static const char *const keys[] = {"deployment", "sequence"};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
    int64_t left = value_get(*(Value *const *)a, keys[i])->as.integer;
    int64_t right = value_get(*(Value *const *)b, keys[i])->as.integer;
    if (left != right)
      return left < right ? -1 : 1;
  }
  return 0;
}

static Value *search_feed(EventFeed *feed, Store *store, const StackRow *root, GError **error) {
  const char *below = feed->path + strcspn(feed->path, "/");
  below += *below == '/';
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(paths, g_strndup(below, strlen(below) - g_str_has_suffix(below, "/")));
  Search search = {.store = store, .feed = feed};
  bool ok = search_root(&search, root, paths, feed->last_id ? feed->last_id + 1 : INT64_MAX, error);
  qsort(builder_parts(&search.events), search.events.count, sizeof(Value *), compare_events);
  g_autoptr(Value) events = builder_list(&search.events);
  return ok ? g_steal_pointer(&events) : NULL;
}

/* A path that does not exist and has no events is an error. */
static bool check_path(const EventFeed *feed, Engine *engine, const StackRow *root,
                       GError **error) {
  g_auto(Location) location = {0};
  g_autoptr(GError) cause = NULL;
  if (location_find(&location, engine, feed->path, &cause))
    return true;
  g_auto(EventFeed) whole = {.path = feed->path,
                             .root_id = root->id,
                             .counts =
                                 g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
  g_autoptr(Value) all = search_feed(&whole, engine->store, root, error);
  if (!all || all->length)
    return all;
  return stack_row_is_deleted(root)
             ? fail(error, ERROR_NOT_FOUND, "there has been no resource %s", feed->path)
             : fail(error, cause->code, "%s", cause->message);
}

static Value *read_first(EventFeed *feed, Engine *engine, GError **error) {
  g_autofree char *name = root_name_of(feed->path);
  g_auto(StackRow) root = {0};
  g_auto(DeploymentRow) first = {0};
  g_auto(DeploymentRow) last = {0};
  if (!root_find(engine, name, &root, error) ||
      (feed->since.number && !deployment_find(engine->store, &root, feed->since, &first, error)) ||
      (feed->until.number && !deployment_find(engine->store, &root, feed->until, &last, error)))
    return NULL;
  feed->root_id = root.id;
  feed->first_open = first.id;
  feed->last_id = last.id;
  feed->counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  feed->is_deleted = stack_row_is_deleted(&root);
  g_autoptr(Value) events = search_feed(feed, engine->store, &root, error);
  return events && (events->length || check_path(feed, engine, &root, error))
             ? g_steal_pointer(&events)
             : NULL;
}

static Value *read_next(Engine *engine, const void *data, GError **error) {
  EventFeed *feed = (EventFeed *)data;
  if (!feed->root_id)
    return read_first(feed, engine, error);
  g_auto(StackRow) root = {.id = feed->root_id};
  if (!store_one(engine->store, QUERY_ROOT, root.id, NULL, &root, error))
    return NULL;
  if ((feed->is_deleted = !root.name))
    root.name = value_string_take(root_name_of(feed->path));
  return search_feed(feed, engine->store, &root, error);
}

Value *event_feed_read(EventFeed *feed, Engine *engine, GError **error) {
  return read_at_once(engine, read_next, feed, error);
}

void event_feed_clear(EventFeed *feed) { g_clear_pointer(&feed->counts, g_hash_table_unref); }
