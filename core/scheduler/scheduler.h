/* One scheduler runs a whole tree.
 *
 * Jobs are the engine's own work. They run on the calling thread, which alone touches the state.
 * Tasks are calls to effectful types. They run on worker threads, and:
 *  1. a task starts only once its intent, and every result before it, is committed;
 *  2. all tasks that can start share one commit;
 *  3. a task that waits holds no thread, and if it says what it waits for, no slot either;
 *  4. every task is ended exactly once, whether it was started or not;
 *  5. of the tasks that could start, those with the longest chain of steps behind them go first. */
#pragma once

#include "core/host/resource_call.h"
#include "core/state/journal.h"

G_BEGIN_DECLS

typedef struct Scheduler Scheduler;
typedef void Job(void *data);

typedef struct Task {
  ResourceCall call; /* first, so that its hooks can find the task */
  TypeCallback *callback;
  void (*begin)(struct Task *task); /* journals the intent; nullable */
  void (*end)(struct Task *task);
  void (*tell_wait)(struct Task *task); /* it is about to wait without its slot; nullable */
  struct Executor *executor;
  Instance *instance;
  void *data;
  unsigned chain; /* the length of the longest chain of steps that wait for it */
  bool has_begun;
  /* The scheduler's own: */
  Scheduler *scheduler;
  gint64 began_at; /* monotonic */
  Job *request;    /* what its thread is waiting for */
  void *request_data;
  bool has_left_slot, has_seen_cancel;
} Task;

typedef struct {
  Journal *journal;
  unsigned parallel;
  const gint *cancel; /* nullable */
  gint64 deadline;    /* monotonic; 0 for none */
  Store *store;       /* in which `hearth cancel` is looked for; nullable */
} SchedulerConfig;

Scheduler *scheduler_new(const SchedulerConfig *config);
void scheduler_free(Scheduler *scheduler);

void scheduler_defer(Scheduler *scheduler, Job *job, void *data);
/* The pause ends early if the run stops. */
void scheduler_pause(Scheduler *scheduler, double seconds, Job *job, void *data);
/* Takes the task, which comes from g_new0(). */
void scheduler_submit(Scheduler *scheduler, Task *task);
/* From a task's callback: has the job run on the scheduler's thread, and waits for that. */
void scheduler_delegate(Task *task, Job *job, void *data);

/* Called on each turn to follow work in other engines. Returns whether any is still pending. */
typedef bool Poller(void *data, bool is_idle);
/* The poller then takes over the check for `hearth cancel`. */
void scheduler_poll(Scheduler *scheduler, Poller *poller, void *data);
/* Returns when there is nothing left to do. */
void scheduler_drain(Scheduler *scheduler);

/* No further task starts; those that are running finish. */
void scheduler_stop(Scheduler *scheduler);
bool scheduler_is_stopping(const Scheduler *scheduler);
/* The reason of a run that was asked to start nothing more, and to let its steps finish. */
#define STOPPED "stopped"
/* Why the run was cancelled or stopped, or NULL. */
const char *scheduler_cancellation(const Scheduler *scheduler);

G_END_DECLS
