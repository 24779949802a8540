#include "core/watch/watcher.h"

#include "base/error.h"
#include "core/state/load.h"
#include "db/lock.h"

enum { DEFAULT_RESYNC_SECONDS = 300, DEFAULT_INTERVAL_SECONDS = 60, DEFAULT_MAX_CONTENTIONS = 5 };

/* In microseconds. */
enum {
  QUIET = 20000,          /* a burst has ended when nothing has changed for so long */
  LONGEST_BURST = 500000, /* or when it has held up the other repairs for so long */
  IDLE_POLL = 500000,     /* to notice a deployment */
  BUSY_POLL = 50000,      /* to notice its end */
};

static gint64 microseconds(double seconds) { return (gint64)(seconds * G_USEC_PER_SEC); }

static void suspect(void *watch, const char *path) {
  Subject *subject = g_hash_table_lookup(((Watch *)watch)->subjects, path);
  if (subject)
    subject_suspect(watch, subject);
}

static void resume(void *watch, const char *path) {
  watch_announce(watch, WATCH_RESUMED, path, NULL, NULL);
  suspect(watch, path);
}

static void watch_init(Watch *watch, Engine *engine, const WatchRequest *given) {
  static const gint never_set;
  *watch = (Watch){.engine = engine,
                   .request = *given,
                   .subjects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, subject_free),
                   .suspects = g_hash_table_new(NULL, NULL),
                   .troubled = g_hash_table_new(NULL, NULL),
                   .cache = cache_new(g_get_monotonic_time, suspect, watch),
                   .events = watch_events_new()};
  WatchRequest *request = &watch->request;
  if (!request->stop)
    request->stop = &never_set;
  if (request->resync <= 0)
    request->resync = DEFAULT_RESYNC_SECONDS;
  if (request->contention_interval <= 0)
    request->contention_interval = DEFAULT_INTERVAL_SECONDS;
  if (!request->max_contentions)
    request->max_contentions = DEFAULT_MAX_CONTENTIONS;
  watch->contention = contention_new(&(ContentionConfig){g_get_monotonic_time,
                                                         microseconds(request->contention_interval),
                                                         request->max_contentions, resume, watch});
  watch->next_resync = NEVER;
  watch_listen(watch);
}

static void watch_clear(Watch *watch) {
  preload_clear(&watch->preload);
  listeners_free(watch->listeners);
  contention_free(watch->contention);
  cache_free(watch->cache);
  g_array_unref(watch->events);
  g_hash_table_unref(watch->troubled);
  g_hash_table_unref(watch->suspects);
  g_hash_table_unref(watch->subjects);
  value_unref(watch->withheld);
  value_unref(watch->unstable);
  value_unref(watch->revision.uuid);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

static bool is_stopped(const Watch *watch) { return g_atomic_int_get(watch->request.stop); }

/* Counted from the end of the last one, so that a slow resync leaves time for the rest. */
static void resync_if_due(Watch *watch, gint64 now) {
  if (now < watch->next_resync)
    return;
  watch->next_resync = NEVER;
  if (!listeners_are_healthy(watch->listeners))
    watch_listen(watch);
  watch_suspect_all(watch);
}

/* Turns what has fallen due into work, and tells when more will. */
static gint64 fire_timers(Watch *watch) {
  gint64 now = g_get_monotonic_time();
  resync_if_due(watch, now);
  gint64 next_echo = cache_expire(watch->cache);
  gint64 next_interval = contention_flush(watch->contention);
  gint64 next = MIN(MIN(next_echo, next_interval), watch->next_resync);
  GHashTableIter each;
  Subject *subject;
  g_hash_table_iter_init(&each, watch->troubled);
  while (g_hash_table_iter_next(&each, (gpointer *)&subject, NULL))
    if (subject->backoff.due > now)
      next = MIN(next, subject->backoff.due);
    else if (subject->health == HEALTH_UNREADABLE)
      subject_suspect(watch, subject);
  return next;
}

static bool has_work(const Watch *watch) {
  return g_hash_table_size(watch->suspects) || watch->events->len || watch_has_repairs(watch);
}

/* Once started, a watch survives a stored state that does not preview, and repairs nothing
 * meanwhile. */
static bool follow(Watch *watch, const StackRevision *revision, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (revision->number != watch->tried_revision)
    watch->following = (Backoff){0};
  watch->tried_revision = revision->number;
  if (g_get_monotonic_time() < watch->following.due)
    return fail(error, ERROR_BUSY, "the stack cannot be followed");
  if (watch_follow(watch, revision, &cause)) {
    watch->following = (Backoff){0};
    return true;
  }
  if (!watch->is_ready || is_stopped(watch) || cause->code == ERROR_BUSY ||
      cause->code == ERROR_DATABASE)
    return fail(error, cause->code, "%s", cause->message);
  g_autofree char *text = watch_describe_failure(watch, cause);
  watch_back_off(watch, &watch->following, WHOLE_STACK, text);
  return watch_publish(watch, error) && fail(error, ERROR_BUSY, "%s", text);
}

static void become_ready(Watch *watch) {
  WatchEvent event = {WATCH_READY, now_milliseconds(), value_string(WHOLE_STACK), NULL, NULL};
  if (!watch->is_ready && !watch->request.once)
    watch->request.report(watch->request.data, &event);
  watch->is_ready = true;
  value_unref(event.path);
}

/* Fails with ERROR_BUSY if it has to wait for another writer. The revision is read before the lock
 * is looked at, since a deployment raises it as it begins. */
static bool make_pass(Watch *watch, GError **error) {
  g_autoptr(Stack) root = stack_open(watch->engine, watch->request.stack, error);
  if (!root)
    return false;
  StackRevision now = {root->row.uuid, root->row.revision};
  bool has_moved = !is_at_revision(&root->row, &watch->revision);
  if (!has_moved && !has_work(watch))
    return true;
  if (stack_lock_is_held(watch->engine->store, watch->request.stack))
    return fail(error, ERROR_BUSY, "the stack is being changed");
  if ((has_moved && !follow(watch, &now, error)) || !watch_examine(watch, error))
    return false;
  if (is_stopped(watch))
    return true;
  become_ready(watch);
  if (watch->next_resync == NEVER && !watch->request.once)
    watch->next_resync = g_get_monotonic_time() + microseconds(watch->request.resync);
  return watch_publish(watch, error) && watch_repair(watch, error);
}

/* Sleeps instead of polling, so that a busy writer causes only one wake-up in each interval. */
static void await_quiet(Watch *watch) {
  gint64 latest = g_get_monotonic_time() + LONGEST_BURST;
  size_t before;
  do {
    before = watch->suspicions;
    g_usleep(QUIET);
    listeners_poll(watch->listeners, 0);
  } while (watch->suspicions != before && g_get_monotonic_time() < latest && !is_stopped(watch));
}

static void await_events(Watch *watch, gint64 until) {
  size_t before = watch->suspicions;
  for (gint64 left; watch->suspicions == before && !is_stopped(watch) &&
                    (left = until - g_get_monotonic_time()) > 0;)
    if (listeners_poll(watch->listeners, left))
      await_quiet(watch);
}

/* Returns whether this error is a normal end. */
static bool end_on(Watch *watch, const GError *cause, GError **error) {
  if (cause->code == ERROR_NOT_FOUND && watch->is_ready)
    watch->request.notice(watch->request.data, "the stack has been destroyed, so the watch ends");
  else if (!is_stopped(watch) || cause->code == ERROR_DATABASE)
    return fail(error, cause->code, "%s", cause->message);
  return true;
}

static bool keep_watch(Watch *watch, GError **error) {
  while (!is_stopped(watch)) {
    g_autoptr(GError) cause = NULL;
    bool is_busy = !make_pass(watch, &cause);
    if (is_busy && cause->code != ERROR_BUSY)
      return end_on(watch, cause, error);
    gint64 now = g_get_monotonic_time();
    gint64 next = fire_timers(watch);
    if (!is_busy && has_work(watch))
      listeners_poll(watch->listeners, 0);
    else if (!is_busy && watch->request.once)
      break;
    else
      await_events(
          watch, MIN(next, now + (is_busy && !watch->following.failures ? BUSY_POLL : IDLE_POLL)));
  }
  return true;
}

bool watch_run(Engine *engine, const WatchRequest *request, GError **error) {
  engine_start_budget(engine, request->stop, 0);
  if (!engine_store(engine, request->detects_only ? STORE_READ : STORE_WRITE, error))
    return false;
  g_auto(Watch) watch;
  watch_init(&watch, engine, request);
  if (!keep_watch(&watch, error))
    return false;
  diagnostics_clear(engine->diagnostics); /* they have been told, as events */
  return watch_withdraw(&watch, error);
}
