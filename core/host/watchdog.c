/* A thread that ends the process when a callback that should be quick does not return. Such a
 * callback runs on the scheduler's thread, so nothing else would notice a timeout or a signal.
 *
 * It counts its own ticks and not the clock's time, so a process that was paused has not hung. */
#include "core/host/call_guard.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

enum {
  TICKS_IN_A_SECOND = 4,
  GRACE_SECONDS = 5, /* once the run is interrupted */
};

static GMutex lock;
static GQueue watched = G_QUEUE_INIT;
static bool is_started;

static bool is_watched(const CallGuard *guard) {
  const HearthCall *call = guard->call;
  return call && call->settings && !call->is_on_thread && call->settings->limits.budget &&
         (call->function || !call->plugin->is_bundled);
}

static void tick(CallGuard *guard) {
  const Limits *limits = &guard->call->settings->limits;
  const char *interruption = budget_interruption(limits->budget);
  gint waits = g_atomic_int_get(&limits->budget->waits);
  bool waits_for_database = waits != guard->waits;
  char did[256];
  guard->waits = waits;
  if (guard->is_suspended || waits_for_database)
    return;
  if (interruption && ++guard->late_ticks > GRACE_SECONDS * TICKS_IN_A_SECOND) {
    g_snprintf(did, sizeof did, "has not returned, %d s after the run %s", GRACE_SECONDS,
               g_str_equal(interruption, TIMED_OUT) ? "timed out" : "was cancelled");
    call_guard_abort(guard, did);
  }
  if (guard->call->function && guard->ticks++ > limits->function_seconds * TICKS_IN_A_SECOND) {
    g_snprintf(did, sizeof did,
               "has not returned within the limit of %g s; --max-function-time raises it",
               limits->function_seconds);
    call_guard_abort(guard, did);
  }
}

G_GNUC_NORETURN static gpointer keep_watch(G_GNUC_UNUSED gpointer unused) {
  for (;;) {
    g_usleep(G_USEC_PER_SEC / TICKS_IN_A_SECOND);
    g_mutex_lock(&lock);
    for (GList *link = watched.head; link; link = link->next)
      tick(link->data);
    g_mutex_unlock(&lock);
  }
}

/* The server forks for each operation, and a child has none of its parent's threads. */
static void reset_in_child(void) {
  g_mutex_init(&lock);
  g_queue_init(&watched);
  is_started = false;
}

/* The thread inherits a full mask, so that it takes no signal away from the others. */
static void start(void) {
  static bool is_fork_handled;
  sigset_t all, earlier;
  if (!is_fork_handled)
    pthread_atfork(NULL, NULL, reset_in_child);
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  g_thread_unref(g_thread_new("watchdog", keep_watch, NULL));
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  is_started = is_fork_handled = true;
}

void watchdog_add(CallGuard *guard) {
  if (!is_watched(guard))
    return;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  if (!is_started)
    start();
  guard->link.data = guard;
  guard->waits = g_atomic_int_get(&guard->call->settings->limits.budget->waits);
  g_queue_push_tail_link(&watched, &guard->link);
  if (guard->outer)
    guard->outer->is_suspended = true;
}

void watchdog_remove(CallGuard *guard) {
  if (!guard->link.data)
    return;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  g_queue_unlink(&watched, &guard->link);
  if (guard->outer)
    guard->outer->is_suspended = false;
}
