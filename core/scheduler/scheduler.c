#include "core/scheduler/scheduler.h"

#include "core/state/transitions.h"
#include "db/messages.h"

enum {
  WAKE_MICROSECONDS = 50000,  /* to notice a signal */
  POLL_MICROSECONDS = 200000, /* to notice `hearth cancel` */
  CHAIN_LENGTHS = 32,         /* that are told apart */
};

typedef struct {
  Job *job;
  void *data;
  gint64 due; /* of a timer */
} PendingJob;

struct Scheduler {
  SchedulerConfig config;
  GArray *jobs; /* PendingJob; a queue that starts at `next_job` */
  guint next_job;
  GSequence *pauses, *waits;    /* PendingJob, by time */
  GQueue queued[CHAIN_LENGTHS]; /* Task, by its chain */
  unsigned running, idle;       /* the idle ones are running, but have left their slots */
  GThreadPool *workers;
  GAsyncQueue *returned; /* Task: done, waiting, or with a request */
  GMutex mutex;          /* with `answered`, guards Task.request */
  GCond answered;
  bool is_stopping;
  gint is_cancelled;
  gint is_idle_cancelled; /* cancels idle tasks, which a soft stop ends too */
  const char *cancellation;
  gint64 next_poll;
  Poller *poller;
  void *poller_data;
};

Scheduler *scheduler_new(const SchedulerConfig *config) {
  Scheduler *scheduler = g_new0(Scheduler, 1);
  scheduler->config = *config;
  scheduler->jobs = g_array_new(false, false, sizeof(PendingJob));
  scheduler->pauses = g_sequence_new(g_free);
  scheduler->waits = g_sequence_new(g_free);
  scheduler->returned = g_async_queue_new();
  scheduler->next_poll = g_get_monotonic_time() + POLL_MICROSECONDS;
  g_mutex_init(&scheduler->mutex);
  g_cond_init(&scheduler->answered);
  return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
  if (scheduler->workers)
    g_thread_pool_free(scheduler->workers, false, true);
  g_array_unref(scheduler->jobs);
  g_sequence_free(scheduler->pauses);
  g_sequence_free(scheduler->waits);
  g_async_queue_unref(scheduler->returned);
  g_mutex_clear(&scheduler->mutex);
  g_cond_clear(&scheduler->answered);
  g_free(scheduler);
}

void scheduler_stop(Scheduler *scheduler) { scheduler->is_stopping = true; }
bool scheduler_is_stopping(const Scheduler *scheduler) { return scheduler->is_stopping; }
const char *scheduler_cancellation(const Scheduler *scheduler) { return scheduler->cancellation; }

void scheduler_poll(Scheduler *scheduler, Poller *poller, void *data) {
  scheduler->poller = poller;
  scheduler->poller_data = data;
  scheduler->config.store = NULL;
}

void scheduler_defer(Scheduler *scheduler, Job *job, void *data) {
  g_array_append_vals(scheduler->jobs, &(PendingJob){job, data, 0}, 1);
}

static int compare_times(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data) {
  return ((const PendingJob *)a)->due < ((const PendingJob *)b)->due ? -1 : 1;
}

static void set_timer(GSequence *timers, double seconds, Job *job, void *data) {
  const double longest = 1e9;
  PendingJob pending = {job, data,
                        g_get_monotonic_time() + (gint64)(MIN(seconds, longest) * G_USEC_PER_SEC)};
  g_sequence_insert_sorted(timers, g_memdup2(&pending, sizeof pending), compare_times, NULL);
}

void scheduler_pause(Scheduler *scheduler, double seconds, Job *job, void *data) {
  set_timer(scheduler->pauses, seconds, job, data);
}

/* Turns the timers due by `now` into jobs, and gives the time of the next. */
static gint64 fire_timers(Scheduler *scheduler, GSequence *timers, gint64 now) {
  while (!g_sequence_is_empty(timers)) {
    const PendingJob *pending = g_sequence_get(g_sequence_get_begin_iter(timers));
    if (pending->due > now)
      return pending->due;
    scheduler_defer(scheduler, pending->job, pending->data);
    g_sequence_remove(g_sequence_get_begin_iter(timers));
  }
  return G_MAXINT64;
}

static void work(gpointer data, G_GNUC_UNUSED gpointer unused) {
  Task *task = data;
  resource_call_run(&task->call, task->callback);
  g_async_queue_push(task->scheduler->returned, task);
}

static void dispatch(void *data) {
  Scheduler *scheduler = ((Task *)data)->scheduler;
  if (!scheduler->workers)
    scheduler->workers =
        g_thread_pool_new(work, NULL, (gint)scheduler->config.parallel, false, NULL);
  g_thread_pool_push(scheduler->workers, data, NULL);
}

/* On the worker's thread. */
static void await_answer(HearthCall *call) {
  Task *task = (Task *)call->resource;
  Scheduler *scheduler = task->scheduler;
  g_mutex_lock(&scheduler->mutex);
  g_async_queue_push(scheduler->returned, task);
  while (task->request)
    g_cond_wait(&scheduler->answered, &scheduler->mutex);
  g_mutex_unlock(&scheduler->mutex);
}

/* Yields the plugin's lock meanwhile, since the scheduler may call that plugin first. */
void scheduler_delegate(Task *task, Job *job, void *data) {
  task->request = job;
  task->request_data = data;
  call_yield(&task->call.call, await_answer);
}

static void answer(Scheduler *scheduler, Task *task) {
  task->request(task->request_data);
  g_mutex_lock(&scheduler->mutex);
  task->request = NULL;
  g_cond_broadcast(&scheduler->answered);
  g_mutex_unlock(&scheduler->mutex);
}

static bool commit(Scheduler *scheduler) {
  bool ok = journal_commit(scheduler->config.journal);
  scheduler->is_stopping |= !ok;
  return ok;
}

static void record(void *data) {
  Task *task = data;
  g_auto(ResourceRow) next = instance_draft(task->instance);
  resource_call_collect(&task->call, &next);
  transition_amend(task->scheduler->config.journal, task->instance, &next);
  if (!commit(task->scheduler))
    call_refuse(&task->call.call, PROBLEM_FAILED, "its physical id could not be stored");
}

static void await_record(HearthCall *call) {
  scheduler_delegate((Task *)call->resource, record, call->resource);
}

void scheduler_submit(Scheduler *scheduler, Task *task) {
  task->scheduler = scheduler;
  task->call.call.is_on_thread = true;
  task->call.cancelled = &scheduler->is_cancelled;
  task->call.record = task->begin ? await_record : NULL;
  g_queue_push_tail(&scheduler->queued[MIN(task->chain, CHAIN_LENGTHS - 1)], task);
}

static Task *take_queued(Scheduler *scheduler) {
  for (size_t chain = CHAIN_LENGTHS; chain--;)
    if (scheduler->queued[chain].length)
      return g_queue_pop_head(&scheduler->queued[chain]);
  return NULL;
}

static void end_task(Task *task) {
  task->end(task);
  resource_call_clear(&task->call);
  g_free(task);
}

static void leave_slot(Scheduler *scheduler, Task *task) {
  scheduler->idle += !task->has_left_slot;
  task->has_left_slot = true;
  task->call.cancelled = &scheduler->is_idle_cancelled;
  if (task->tell_wait)
    task->tell_wait(task);
}

static void receive(Scheduler *scheduler, Task *task) {
  ResourceCall *call = &task->call;
  if (task->request) {
    answer(scheduler, task);
  } else if (call->wait_seconds >= 0 && !call->call.failure) {
    if (call->waiting_for)
      leave_slot(scheduler, task);
    const Value *waits = call->fields[HEARTH_FIELD_WAITS];
    value_replace(&call->fields[HEARTH_FIELD_WAITS],
                  value_integer(waits ? waits->as.integer + 1 : 1));
    builder_clear(&call->call.pool);
    call->call.bytes = call->call.steps = 0;
    /* It may have asked to wait just before the cancellation, without having seen it. */
    bool must_see_cancel = g_atomic_int_get(call->cancelled) && !task->has_seen_cancel;
    task->has_seen_cancel |= must_see_cancel;
    set_timer(scheduler->waits, must_see_cancel ? 0 : call->wait_seconds, dispatch, task);
  } else {
    scheduler->running--;
    scheduler->idle -= task->has_left_slot;
    end_task(task);
  }
}

static void launch(Scheduler *scheduler) {
  GQueue starting = G_QUEUE_INIT;
  Task *task;
  while (!scheduler->is_stopping &&
         scheduler->running - scheduler->idle + starting.length < scheduler->config.parallel &&
         (task = take_queued(scheduler))) {
    if (task->begin)
      task->begin(task);
    g_queue_push_tail(&starting, task);
  }
  bool is_durable = !starting.length || commit(scheduler);
  while ((task = g_queue_pop_head(&starting))) {
    task->has_begun = is_durable;
    task->began_at = g_get_monotonic_time();
    scheduler->running += is_durable;
    if (is_durable)
      dispatch(task);
    else
      end_task(task);
  }
  while (scheduler->is_stopping && (task = take_queued(scheduler)))
    end_task(task);
}

static bool is_asked_to_stop(const SchedulerConfig *config) {
  const Journal *journal = config->journal;
  g_autoptr(Value) requests = store_find_messages(
      config->store, (MessageKey){MESSAGE_STOP, journal->root->row.id, .name = NULL}, NULL);
  for (size_t i = 0; i < value_count(requests); i++)
    if (value_item(requests, i)->as.integer == journal->deployment.id)
      return true;
  return false;
}

/* A store that cannot be read will fail the next commit, which reports it. */
static const char *poll_store(Scheduler *scheduler, gint64 now) {
  const StackRow *root = &scheduler->config.journal->root->row;
  int64_t count;
  if (!scheduler->config.store || now < scheduler->next_poll)
    return NULL;
  scheduler->next_poll = now + POLL_MICROSECONDS;
  if (store_count_cancellations(scheduler->config.store, root->id, &count, NULL) &&
      count > root->cancellations)
    return CANCELLED;
  return !scheduler->cancellation && is_asked_to_stop(&scheduler->config) ? STOPPED : NULL;
}

static void check_cancellation(void *data) {
  Scheduler *scheduler = data;
  const SchedulerConfig *config = &scheduler->config;
  gint64 now = g_get_monotonic_time();
  if (scheduler->is_cancelled)
    return;
  const char *reason = config->deadline && now >= config->deadline ? TIMED_OUT
                       : config->cancel && g_atomic_int_get(config->cancel)
                           ? CANCELLED
                           : poll_store(scheduler, now);
  if (!reason)
    return;
  scheduler->cancellation = reason;
  scheduler->is_stopping = true;
  g_atomic_int_set(&scheduler->is_cancelled, !g_str_equal(reason, STOPPED));
  g_atomic_int_set(&scheduler->is_idle_cancelled, true);
  GSequenceIter *each = g_sequence_get_begin_iter(scheduler->waits);
  while (!g_sequence_iter_is_end(each)) {
    Task *task = ((PendingJob *)g_sequence_get(each))->data;
    GSequenceIter *timer = each;
    each = g_sequence_iter_next(each);
    if (!*task->call.cancelled)
      continue;
    scheduler_defer(scheduler, dispatch, task);
    g_sequence_remove(timer);
  }
}

static void run_jobs(Scheduler *scheduler) {
  for (; scheduler->next_job < scheduler->jobs->len; scheduler->next_job++) {
    check_cancellation(scheduler);
    PendingJob pending = g_array_index(scheduler->jobs, PendingJob, scheduler->next_job);
    pending.job(pending.data);
  }
  g_array_set_size(scheduler->jobs, 0);
  scheduler->next_job = 0;
}

static void await_events(Scheduler *scheduler) {
  gint64 now = g_get_monotonic_time();
  gint64 next_pause =
      fire_timers(scheduler, scheduler->pauses, scheduler->is_stopping ? G_MAXINT64 : now);
  gint64 next_wait = fire_timers(scheduler, scheduler->waits, now);
  Task *task = g_async_queue_try_pop(scheduler->returned);
  if (!task && !scheduler->jobs->len) {
    commit(scheduler); /* while there is nothing else to do, so that readers see the results */
    gint64 until = MIN(MIN(next_pause, next_wait), now + WAKE_MICROSECONDS);
    task = g_async_queue_timeout_pop(scheduler->returned, MAX(until - g_get_monotonic_time(), 0));
  }
  for (; task; task = g_async_queue_try_pop(scheduler->returned))
    receive(scheduler, task);
}

void scheduler_drain(Scheduler *scheduler) {
  /* A job may have to wait for a serial plugin, whose task may be waiting to be cancelled. */
  WaitHook outer = call_set_wait_hook((WaitHook){check_cancellation, scheduler});
  for (;;) {
    run_jobs(scheduler);
    check_cancellation(scheduler);
    launch(scheduler);
    if (scheduler->jobs->len)
      continue;
    bool awaits =
        scheduler->poller && scheduler->poller(scheduler->poller_data, !scheduler->running);
    if (scheduler->jobs->len)
      continue;
    if (!awaits && !scheduler->running && g_sequence_is_empty(scheduler->pauses))
      break;
    await_events(scheduler);
  }
  call_set_wait_hook(outer);
}
