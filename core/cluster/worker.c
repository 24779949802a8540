/* Besides one for each attempt there are three threads, so that nothing holds up anything else: one
 * polls Temporal, one sends it heartbeats, and the first talks to the database for all. */
#include "core/cluster/attempt.h"

#include "base/error.h"
#include "core/host/builds.h"
#include "core/state/state.h"
#include "db/lock.h"

enum { TICK_MICROSECONDS = 25000, LIFETIME_MILLISECONDS = 10000, OVERDUE_MILLISECONDS = 3000 };

#define RENEWAL G_TIME_SPAN_SECOND

typedef struct {
  Crew crew;
  Store *store;
  GCancellable *leaving;
  gint64 next_renewal;
  bool is_serving; /* it holds its set's default bundle; under the crew's mutex */
  gint is_polling, has_left;
} Foreman;

static void foreman_clear(Foreman *foreman) {
  Crew *crew = &foreman->crew;
  queue_clear(&crew->queue);
  g_free(crew->name);
  g_ptr_array_unref(crew->attempts);
  g_ptr_array_unref(crew->bundles);
  g_mutex_clear(&crew->mutex);
  g_cond_clear(&crew->changed);
  g_object_unref(foreman->leaving);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Foreman, foreman_clear)

static void announce(Crew *crew, bool *flag, bool value) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->mutex);
  *flag = value;
  g_cond_broadcast(&crew->changed);
}

/* Says each trouble once, however long it lasts. Takes `error`, which is NULL if all is well. */
static void note_trouble(const Crew *crew, bool *is_known, GError *error) {
  if (error && !*is_known)
    crew_log(crew, "Still trying: %s", error->message);
  *is_known = error;
  g_clear_error(&error);
}

static gpointer run_attempt(gpointer data) {
  Attempt *attempt = data;
  attempt_run(attempt);
  announce(attempt->crew, &attempt->has_ended, true);
  return NULL;
}

static void start_attempt(Crew *crew, Activity *activity) {
  Attempt *attempt = attempt_new(crew, activity);
  g_autoptr(GError) error = NULL;
  g_mutex_lock(&crew->mutex);
  if ((attempt->thread = g_thread_try_new("attempt", run_attempt, attempt, &error)))
    g_ptr_array_add(crew->attempts, attempt);
  g_mutex_unlock(&crew->mutex);
  if (!error)
    return;
  temporal_give_back(crew->queue.temporal, &attempt->activity, error->message);
  attempt_unref(attempt);
}

/* A parent whose child returns does not wait for a slot, so more than all may be in use. */
static bool has_free_slot(const Crew *crew) {
  unsigned used = 0;
  for (guint i = 0; i < crew->attempts->len; i++) {
    const Attempt *attempt = crew->attempts->pdata[i];
    used += !attempt->is_idle && !attempt->has_ended;
  }
  return used < crew->config->slots;
}

static bool await_slot(Foreman *foreman) {
  Crew *crew = &foreman->crew;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->mutex);
  while (!crew->is_leaving && !(foreman->is_serving && has_free_slot(crew)))
    g_cond_wait(&crew->changed, &crew->mutex);
  return !crew->is_leaving;
}

static gpointer take_work(gpointer data) {
  Foreman *foreman = data;
  Crew *crew = &foreman->crew;
  for (bool is_troubled = false; await_slot(foreman);) {
    g_auto(Activity) activity = {0};
    GError *error = NULL;
    g_atomic_int_set(&foreman->is_polling, true);
    temporal_poll(crew->queue.temporal, crew->queue.name, foreman->leaving, &activity, &error);
    g_atomic_int_set(&foreman->is_polling, false);
    if (g_cancellable_is_cancelled(foreman->leaving))
      g_clear_error(&error);
    note_trouble(crew, &is_troubled, error);
    if (activity.token)
      start_attempt(crew, &activity);
    else if (is_troubled)
      g_usleep(G_USEC_PER_SEC / 2);
  }
  return NULL;
}

static GPtrArray *list_attempts(Crew *crew, bool only_claimed) {
  GPtrArray *list = g_ptr_array_new_with_free_func(attempt_unref);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->mutex);
  for (guint i = 0; i < crew->attempts->len; i++) {
    Attempt *attempt = crew->attempts->pdata[i];
    if (!attempt->has_ended && !attempt->is_lost && (attempt->is_claimed || !only_claimed))
      g_ptr_array_add(list, g_atomic_rc_box_acquire(attempt));
  }
  return list;
}

/* An attempt that Temporal has given up on goes on until another claims its unit. */
static gpointer beat(gpointer data) {
  Foreman *foreman = data;
  Crew *crew = &foreman->crew;
  for (; !g_atomic_int_get(&foreman->has_left); g_usleep(2 * TICK_MICROSECONDS)) {
    g_autoptr(GPtrArray) attempts = list_attempts(crew, false);
    for (guint i = 0; i < attempts->len; i++) {
      Attempt *attempt = attempts->pdata[i];
      if (g_get_monotonic_time() < attempt->next_beat)
        continue;
      attempt->next_beat = g_get_monotonic_time() + attempt->activity.patience / BEATS_PER_PATIENCE;
      if (temporal_heartbeat(crew->queue.temporal, &attempt->activity))
        g_atomic_int_set(&attempt->cancel, true);
    }
  }
  return NULL;
}

/* Tells whether it has messages to post. */
static bool deliver(Attempt *attempt, const GArray *news) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&attempt->crew->mutex);
  attempt->is_lost = true;
  for (guint i = 0; attempt->is_lost && i < news->len; i++) {
    const UnitNews *item = &g_array_index(news, UnitNews, i);
    attempt->is_lost = item->id != attempt->unit.id || item->attempt != attempt->unit.attempt;
    if (!attempt->is_lost)
      attempt->news = *item;
  }
  if (attempt->news.halt == HALT_CANCEL)
    g_atomic_int_set(&attempt->cancel, true);
  return !attempt->is_lost && attempt->messages->len;
}

static bool post_messages(Store *store, const GPtrArray *attempts, GError **error) {
  for (guint i = 0; i < attempts->len; i++) {
    Attempt *attempt = attempts->pdata[i];
    if (store_check_claim(store, &attempt->unit, NULL) && !relay_post(attempt, store, error))
      return false;
  }
  return true;
}

/* The attempts are listed first: one that is missing from the news has then really been lost. */
static bool pass_news(Foreman *foreman, GError **error) {
  Store *store = foreman->store;
  g_autoptr(GPtrArray) attempts = list_attempts(&foreman->crew, true);
  g_autoptr(GPtrArray) talkers = g_ptr_array_new();
  g_autoptr(GArray) news = attempts->len ? store_read_news(store, foreman->crew.name, error) : NULL;
  if (!news)
    return !attempts->len;
  for (guint i = 0; i < attempts->len; i++)
    if (deliver(attempts->pdata[i], news))
      g_ptr_array_add(talkers, attempts->pdata[i]);
  return !talkers->len || (store_begin(store, true, error) &&
                           store_end(store, post_messages(store, talkers, error), error));
}

static bool hold_bundle(Foreman *foreman, const Build *build, GError **error) {
  Crew *crew = &foreman->crew;
  g_autofree char *folder = bundle_fetch(foreman->store, build, error);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->mutex);
  if (folder)
    g_ptr_array_add(crew->bundles, g_strdup(build->digest));
  return folder;
}

static bool follow_default_build(Foreman *foreman, GError **error) {
  Crew *crew = &foreman->crew;
  g_autoptr(GPtrArray) sets = store_read_build_sets(foreman->store, error);
  if (!sets)
    return false;
  const BuildSet *set = build_set_find(sets, crew->queue.build_set);
  const Build *build = set ? set->default_build : NULL;
  bool ok = !build || crew_holds(crew, build->digest) || !crew->config->fetches_bundles ||
            hold_bundle(foreman, build, error);
  bool serves = build && crew_holds(crew, build->digest);
  if (serves != foreman->is_serving)
    crew_log(crew, serves ? "Taking work again."
                          : "Taking no work, for lack of the bundle of its set's default build.");
  announce(crew, &foreman->is_serving, serves);
  return ok;
}

/* A caller may die between storing its unit and starting the activity. */
static bool start_overdue(Foreman *foreman, GError **error) {
  Crew *crew = &foreman->crew;
  g_auto(Unit) unit = {0};
  return !g_atomic_int_get(&foreman->is_polling) ||
         (store_find_unclaimed(foreman->store, crew->queue.build_set,
                               now_milliseconds() - OVERDUE_MILLISECONDS, &unit, error) &&
          (!unit.id || queue_present(&crew->queue, foreman->store, &unit, &(gint64){0}, error)));
}

static bool renew(Foreman *foreman, GError **error) {
  Crew *crew = &foreman->crew;
  Store *store = foreman->store;
  if (g_get_monotonic_time() < foreman->next_renewal)
    return true;
  foreman->next_renewal = g_get_monotonic_time() + RENEWAL;
  if (crew->queue.build_set && !follow_default_build(foreman, error))
    return false;
  g_autoptr(GStrvBuilder) digests = g_strv_builder_new();
  for (guint i = 0; i < crew->bundles->len; i++)
    g_strv_builder_add(digests, crew->bundles->pdata[i]);
  g_auto(GStrv) bundles = g_strv_builder_end(digests);
  Worker row = {crew->name, (char *)crew->config->build, bundles, now_milliseconds(),
                now_milliseconds() + LIFETIME_MILLISECONDS};
  return store_begin(store, true, error) &&
         store_end(store, store_put_worker(store, &row, error), error) &&
         start_overdue(foreman, error);
}

/* Gives the number that are left. */
static guint reap_attempts(Crew *crew) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->mutex);
  for (guint i = crew->attempts->len; i--;) {
    Attempt *attempt = crew->attempts->pdata[i];
    if (!attempt->has_ended)
      continue;
    g_thread_join(attempt->thread);
    g_ptr_array_remove_index_fast(crew->attempts, i);
  }
  return crew->attempts->len;
}

static void serve(Foreman *foreman) {
  Crew *crew = &foreman->crew;
  GThread *poller = g_thread_new("poll", take_work, foreman);
  GThread *beater = g_thread_new("heartbeat", beat, foreman);
  for (bool is_troubled = false; reap_attempts(crew) || poller; g_usleep(TICK_MICROSECONDS)) {
    GError *error = NULL;
    if (poller && g_atomic_int_get(crew->config->stop)) {
      announce(crew, &crew->is_leaving, true);
      g_cancellable_cancel(foreman->leaving);
      g_thread_join(g_steal_pointer(&poller));
    }
    if (pass_news(foreman, &error))
      renew(foreman, &error);
    note_trouble(crew, &is_troubled, error);
  }
  g_atomic_int_set(&foreman->has_left, true);
  g_thread_join(beater);
  if (store_begin(foreman->store, true, NULL)) /* else the row expires */
    store_end(foreman->store, store_remove_worker(foreman->store, crew->name, NULL), NULL);
}

static bool open_queue(Foreman *foreman, GError **error) {
  const WorkerConfig *config = foreman->crew.config;
  g_autoptr(GPtrArray) sets = store_read_build_sets(foreman->store, error);
  const Build *build = sets && config->build ? build_find(sets, config->build, error) : NULL;
  return sets && (!config->build || (build && hold_bundle(foreman, build, error))) &&
         queue_open(&foreman->crew.queue, &config->temporal, foreman->store,
                    build ? build->set->id : NULL, error);
}

bool worker_run(Engine *engine, const WorkerConfig *config, GError **error) {
  g_auto(Foreman) foreman = {.crew = {.config = config,
                                      .engine_config = &engine->config,
                                      .name = describe_this_process(),
                                      .attempts = g_ptr_array_new_with_free_func(attempt_unref),
                                      .bundles = g_ptr_array_new_with_free_func(g_free)},
                             .store = engine_store(engine, STORE_CREATE, error),
                             .leaving = g_cancellable_new(),
                             .is_serving = true};
  g_mutex_init(&foreman.crew.mutex);
  g_cond_init(&foreman.crew.changed);
  if (!foreman.store || !open_queue(&foreman, error) || !renew(&foreman, error))
    return false;
  crew_log(&foreman.crew, "Working as %s, on the queue %s.", foreman.crew.name,
           foreman.crew.queue.name);
  serve(&foreman);
  return true;
}
