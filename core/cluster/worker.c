/* Each attempt has a thread. Three more keep one slow server from blocking the rest: one polls
 * Temporal, one sends heartbeats, and the main thread polls the database for all attempts. */
#include "core/cluster/attempt.h"

#include "base/error.h"
#include "core/host/builds.h"
#include "core/state/state.h"
#include "db/lock.h"

enum { TICK_MICROSECONDS = 25000, LIFETIME_MILLISECONDS = 10000, OVERDUE_MILLISECONDS = 3000 };

#define RENEWAL G_TIME_SPAN_SECOND

typedef struct {
  WorkerPool pool;
  Store *store;
  GCancellable *ends_poll;
  gint64 next_renewal;
  bool is_serving; /* it holds its set's default bundle; under the pool's mutex */
  gint is_polling, has_left;
  gint is_disconnected; /* from Temporal */
} Supervisor;

static void supervisor_clear(Supervisor *supervisor) {
  WorkerPool *pool = &supervisor->pool;
  queue_clear(&pool->queue);
  g_free(pool->name);
  g_ptr_array_unref(pool->attempts);
  g_ptr_array_unref(pool->bundles);
  g_mutex_clear(&pool->mutex);
  g_cond_clear(&pool->changed);
  g_array_unref(pool->given_back);
  g_object_unref(supervisor->ends_poll);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supervisor, supervisor_clear)

static void set_and_broadcast(WorkerPool *pool, bool *flag, bool value) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  *flag = value;
  g_cond_broadcast(&pool->changed);
}

/* Logs an error once, however long it lasts. Takes `error`, which is NULL after a success. */
static void log_error_once(const WorkerPool *pool, guint *known, GError *error) {
  guint cause = error ? g_str_hash(error->message) | 1 : 0;
  if (cause && cause != *known)
    pool_log(pool, "Still trying: %s", error->message);
  *known = cause;
  g_clear_error(&error);
}

static gpointer run_attempt(gpointer data) {
  Attempt *attempt = data;
  attempt_run(attempt);
  set_and_broadcast(attempt->pool, &attempt->has_ended, true);
  return NULL;
}

static void start_attempt(WorkerPool *pool, Activity *activity) {
  Attempt *attempt = attempt_new(pool, activity);
  g_autoptr(GError) error = NULL;
  g_mutex_lock(&pool->mutex);
  if ((attempt->thread = g_thread_try_new("attempt", run_attempt, attempt, &error)))
    g_ptr_array_add(pool->attempts, attempt);
  g_mutex_unlock(&pool->mutex);
  if (!error)
    return;
  temporal_give_back(pool->queue.temporal, &attempt->activity, error->message);
  attempt_unref(attempt);
}

/* A parent resumes without waiting for a slot, so the count may exceed the limit. */
static bool has_free_slot(const WorkerPool *pool) {
  unsigned used = 0;
  for (guint i = 0; i < pool->attempts->len; i++) {
    const Attempt *attempt = pool->attempts->pdata[i];
    used += !attempt->is_idle && !attempt->has_ended;
  }
  return used < pool->config->slots;
}

static bool await_slot(Supervisor *supervisor) {
  WorkerPool *pool = &supervisor->pool;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  while (!pool->is_leaving && !(supervisor->is_serving && has_free_slot(pool)))
    g_cond_wait(&pool->changed, &pool->mutex);
  g_cancellable_reset(supervisor->ends_poll);
  return !pool->is_leaving;
}

static void end_poll(Supervisor *supervisor) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&supervisor->pool.mutex);
  g_cancellable_cancel(supervisor->ends_poll);
}

/* A successful poll may take a minute, so after an error a quick probe detects the recovery. */
static gpointer take_work(gpointer data) {
  Supervisor *supervisor = data;
  WorkerPool *pool = &supervisor->pool;
  for (guint last_error = 0; await_slot(supervisor);) {
    g_auto(Activity) activity = {0};
    GError *error = NULL;
    if (!last_error || temporal_probe(pool->queue.temporal, &error)) {
      g_atomic_int_set(&supervisor->is_disconnected, false);
      g_atomic_int_set(&supervisor->is_polling, true);
      temporal_poll(pool->queue.temporal, queue_name(&pool->queue), supervisor->ends_poll,
                    &activity, &error);
      g_atomic_int_set(&supervisor->is_polling, false);
    }
    if (g_cancellable_is_cancelled(supervisor->ends_poll))
      g_clear_error(&error);
    log_error_once(pool, &last_error, error);
    g_atomic_int_set(&supervisor->is_disconnected, last_error != 0);
    if (activity.token)
      start_attempt(pool, &activity);
    else if (last_error)
      g_usleep(G_USEC_PER_SEC / 2);
  }
  return NULL;
}

static GPtrArray *list_attempts(WorkerPool *pool, bool only_claimed) {
  GPtrArray *list = g_ptr_array_new_with_free_func(attempt_unref);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  for (guint i = 0; i < pool->attempts->len; i++) {
    Attempt *attempt = pool->attempts->pdata[i];
    if (!attempt->has_ended && !attempt->is_lost && (attempt->is_claimed || !only_claimed))
      g_ptr_array_add(list, g_atomic_rc_box_acquire(attempt));
  }
  return list;
}

/* An attempt that Temporal has given up on goes on until another claims its unit. */
static gpointer send_heartbeats(gpointer data) {
  Supervisor *supervisor = data;
  WorkerPool *pool = &supervisor->pool;
  for (; !g_atomic_int_get(&supervisor->has_left); g_usleep(2 * TICK_MICROSECONDS)) {
    g_autoptr(GPtrArray) attempts = list_attempts(pool, false);
    for (guint i = 0; i < attempts->len; i++) {
      Attempt *attempt = attempts->pdata[i];
      if (g_get_monotonic_time() < attempt->next_beat)
        continue;
      attempt->next_beat =
          g_get_monotonic_time() + attempt->activity.heartbeat_timeout / BEATS_PER_TIMEOUT;
      if (temporal_heartbeat(pool->queue.temporal, &attempt->activity))
        g_atomic_int_set(&attempt->cancel, true);
    }
  }
  return NULL;
}

/* Tells whether it has messages to post. */
static bool update_status(Attempt *attempt, const GArray *statuses) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&attempt->pool->mutex);
  attempt->is_lost = true;
  for (guint i = 0; attempt->is_lost && i < statuses->len; i++) {
    const UnitStatus *item = &g_array_index(statuses, UnitStatus, i);
    attempt->is_lost = item->id != attempt->unit.id || item->attempt != attempt->unit.attempt;
    if (!attempt->is_lost)
      attempt->status = *item;
  }
  if (attempt->status.halt == HALT_CANCEL)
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

/* Lists the attempts before the query, so that one missing from the result has really been lost. */
static bool poll_statuses(Supervisor *supervisor, GError **error) {
  Store *store = supervisor->store;
  g_autoptr(GPtrArray) attempts = list_attempts(&supervisor->pool, true);
  g_autoptr(GPtrArray) with_messages = g_ptr_array_new();
  g_autoptr(GArray) statuses =
      attempts->len ? store_read_unit_statuses(store, supervisor->pool.name, error) : NULL;
  if (!statuses)
    return !attempts->len;
  for (guint i = 0; i < attempts->len; i++)
    if (update_status(attempts->pdata[i], statuses))
      g_ptr_array_add(with_messages, attempts->pdata[i]);
  return !with_messages->len ||
         (store_begin(store, true, error) &&
          store_end(store, post_messages(store, with_messages, error), error));
}

static bool hold_bundle(Supervisor *supervisor, const Build *build, GError **error) {
  WorkerPool *pool = &supervisor->pool;
  g_autofree char *folder = bundle_fetch(supervisor->store, build, error);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  if (folder)
    g_ptr_array_add(pool->bundles, g_strdup(build->digest));
  return folder;
}

static bool follow_default_build(Supervisor *supervisor, GError **error) {
  WorkerPool *pool = &supervisor->pool;
  g_autoptr(GPtrArray) sets = store_read_build_sets(supervisor->store, error);
  if (!sets)
    return false;
  const BuildSet *set = build_set_find(sets, pool->queue.build_set);
  const Build *build = set ? set->default_build : NULL;
  bool ok = !build || pool_holds(pool, build->digest) || !pool->config->fetches_bundles ||
            hold_bundle(supervisor, build, error);
  bool serves = build && pool_holds(pool, build->digest);
  if (serves != supervisor->is_serving)
    pool_log(pool, serves ? "Taking work again."
                          : "Taking no work, for lack of the bundle of its set's default build.");
  set_and_broadcast(pool, &supervisor->is_serving, serves);
  return ok;
}

/* A caller may die before it starts the activity, and Temporal may lose one that nobody awaits. */
static bool start_overdue(Supervisor *supervisor, GError **error) {
  WorkerPool *pool = &supervisor->pool;
  g_auto(Unit) unit = {0};
  return !g_atomic_int_get(&supervisor->is_polling) ||
         (store_find_unclaimed(supervisor->store, pool->queue.build_set, now_milliseconds(),
                               OVERDUE_MILLISECONDS, &unit, error) &&
          (!unit.id ||
           queue_ensure_started(&pool->queue, supervisor->store, &unit, &(gint64){0}, error)));
}

static bool follow_database(Supervisor *supervisor, GError **error) {
  Queue *queue = &supervisor->pool.queue;
  const char *before = queue_name(queue);
  if (!queue_follow_database(queue, supervisor->store, error))
    return false;
  if (queue_name(queue) != before) {
    pool_log(&supervisor->pool, "The database has been replaced; now on the queue %s.",
             queue_name(queue));
    end_poll(supervisor);
  }
  return true;
}

/* An idle worker that cannot reach Temporal removes its row, so that it does not count as live. */
static bool update_worker_row(Supervisor *supervisor, const Worker *row, GError **error) {
  g_autoptr(GPtrArray) attempts = list_attempts(&supervisor->pool, false);
  return g_atomic_int_get(&supervisor->is_disconnected) && !attempts->len
             ? store_remove_worker(supervisor->store, row->name, error)
             : store_put_worker(supervisor->store, row, error);
}

/* Releases the units that were given back. No other worker can claim them while this one is
 * live. */
static bool release_claims(Supervisor *supervisor, GError **error) {
  WorkerPool *pool = &supervisor->pool;
  Store *store = supervisor->store;
  for (;;) {
    g_mutex_lock(&pool->mutex);
    Unit unit = pool->given_back->len ? g_array_index(pool->given_back, Unit, 0) : (Unit){0};
    g_mutex_unlock(&pool->mutex);
    if (!unit.id)
      return true;
    if (!store_begin(store, true, error) ||
        !store_end(store, store_release_units(store, pool->name, &unit, error), error))
      return false;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
    g_array_remove_index(pool->given_back, 0);
  }
}

static bool renew(Supervisor *supervisor, GError **error) {
  WorkerPool *pool = &supervisor->pool;
  Store *store = supervisor->store;
  if (g_get_monotonic_time() < supervisor->next_renewal)
    return true;
  supervisor->next_renewal = g_get_monotonic_time() + RENEWAL;
  if (!follow_database(supervisor, error) ||
      (pool->queue.build_set && !follow_default_build(supervisor, error)))
    return false;
  g_autoptr(GStrvBuilder) digests = g_strv_builder_new();
  for (guint i = 0; i < pool->bundles->len; i++)
    g_strv_builder_add(digests, pool->bundles->pdata[i]);
  g_auto(GStrv) bundles = g_strv_builder_end(digests);
  Worker row = {pool->name, (char *)pool->config->build, bundles, now_milliseconds(),
                now_milliseconds() + LIFETIME_MILLISECONDS};
  return store_begin(store, true, error) &&
         store_end(store, update_worker_row(supervisor, &row, error), error) &&
         start_overdue(supervisor, error);
}

/* Gives the number that are left. */
static guint reap_attempts(WorkerPool *pool) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  for (guint i = pool->attempts->len; i--;) {
    Attempt *attempt = pool->attempts->pdata[i];
    if (!attempt->has_ended)
      continue;
    g_thread_join(attempt->thread);
    g_ptr_array_remove_index_fast(pool->attempts, i);
  }
  return pool->attempts->len;
}

static void serve(Supervisor *supervisor) {
  WorkerPool *pool = &supervisor->pool;
  GThread *poller = g_thread_new("poll", take_work, supervisor);
  GThread *heartbeats = g_thread_new("heartbeat", send_heartbeats, supervisor);
  for (guint last_error = 0; reap_attempts(pool) || poller; g_usleep(TICK_MICROSECONDS)) {
    GError *error = NULL;
    if (poller && g_atomic_int_get(pool->config->stop)) {
      set_and_broadcast(pool, &pool->is_leaving, true);
      end_poll(supervisor);
      g_thread_join(g_steal_pointer(&poller));
    }
    if (poll_statuses(supervisor, &error) && release_claims(supervisor, &error))
      renew(supervisor, &error);
    log_error_once(pool, &last_error, error);
  }
  g_atomic_int_set(&supervisor->has_left, true);
  g_thread_join(heartbeats);
  if (store_begin(supervisor->store, true, NULL)) /* else the row expires */
    store_end(supervisor->store, store_remove_worker(supervisor->store, pool->name, NULL), NULL);
}

static bool open_queue(Supervisor *supervisor, GError **error) {
  const WorkerConfig *config = supervisor->pool.config;
  g_autoptr(GPtrArray) sets = store_read_build_sets(supervisor->store, error);
  const Build *build = sets && config->build ? build_find(sets, config->build, error) : NULL;
  return sets && (!config->build || (build && hold_bundle(supervisor, build, error))) &&
         queue_open(&supervisor->pool.queue, &config->temporal, supervisor->store,
                    build ? build->set->id : NULL, error);
}

/* After a reboot, a worker in a container has the name that its predecessor had. */
static bool release_stale_claims(Supervisor *supervisor, GError **error) {
  Store *store = supervisor->store;
  return store_begin(store, true, error) &&
         store_end(store, store_release_units(store, supervisor->pool.name, NULL, error), error);
}

bool worker_run(Engine *engine, const WorkerConfig *config, GError **error) {
  g_auto(Supervisor) supervisor = {
      .pool = {.config = config,
               .engine_config = &engine->config,
               .name = describe_this_process(),
               .attempts = g_ptr_array_new_with_free_func(attempt_unref),
               .bundles = g_ptr_array_new_with_free_func(g_free),
               .given_back = g_array_new(false, false, sizeof(Unit))},
      .store = engine_store(engine, STORE_CREATE, error),
      .ends_poll = g_cancellable_new(),
      .is_serving = true};
  g_mutex_init(&supervisor.pool.mutex);
  g_cond_init(&supervisor.pool.changed);
  if (!supervisor.store || !open_queue(&supervisor, error) ||
      !release_stale_claims(&supervisor, error) || !renew(&supervisor, error))
    return false;
  pool_log(&supervisor.pool, "Working as %s, on the queue %s.", supervisor.pool.name,
           queue_name(&supervisor.pool.queue));
  serve(&supervisor);
  return true;
}
