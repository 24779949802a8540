/* One attempt at one unit, and the worker that it is part of. Private to core/cluster. */
#pragma once

#include "core/cluster/queue.h"
#include "core/cluster/worker.h"
#include "core/operations/operation.h"

G_BEGIN_DECLS

enum { BEATS_PER_TIMEOUT = 6 };

/* What a worker's threads share. */
typedef struct {
  const WorkerConfig *config;
  const EngineConfig *engine_config;
  char *name;
  Queue queue;
  GMutex mutex;        /* guards the rest, and the shared part of each attempt */
  GCond changed;       /* broadcast after any change */
  GPtrArray *attempts; /* Attempt */
  GPtrArray *bundles;  /* the digests that it holds */
  GArray *given_back; /* Unit, with only its id and attempt: claims that are still to be released */
  bool is_leaving;
} WorkerPool;

void pool_log(const WorkerPool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool pool_holds(WorkerPool *pool, const char *digest);

typedef struct {
  Dispatcher dispatcher; /* first, so that its functions can find the attempt */
  WorkerPool *pool;
  Activity activity;
  Unit unit;
  GThread *thread;
  gint cancel;

  /* Shared, under the pool's mutex: */
  bool is_claimed; /* then `unit` is fixed, and the supervisor updates `status` */
  bool is_lost;    /* to a later attempt */
  bool is_idle;    /* so it holds no slot */
  bool has_ended;
  UnitStatus status;
  GPtrArray *messages; /* Value: for the caller, and not posted yet */

  /* The heartbeat thread's: */
  gint64 next_beat;

  /* Its own thread's: */
  Engine *engine;
  const Request *request;
  GPtrArray *children; /* those that are being sent or awaited; see relay.c */
  int64_t closed_children;
  Halt halt;       /* the highest that it has stored */
  gint64 last_use; /* of its connection */
  size_t steps_reported;
} Attempt;

/* Counted with g_atomic_rc_box_acquire(). Takes the activity's contents. */
Attempt *attempt_new(WorkerPool *pool, Activity *activity);
void attempt_unref(gpointer attempt);
/* Claims the unit, runs it, stores its report and tells Temporal. */
void attempt_run(Attempt *attempt);

/* relay.c: an attempt's messages to and from the rest of its operation. */
void relay_init(Attempt *attempt);
void relay_clear(Attempt *attempt);
Observer relay_observer(Attempt *attempt, bool asks);
/* Gives up its slot while it has no claim. Fails if the worker is leaving. */
bool relay_stand_by(Attempt *attempt, GError **error);
/* Waits for the children of earlier attempts, whose rows must not be touched while they run. */
bool relay_await_orphans(Attempt *attempt, GError **error);
/* In a writing transaction, on any thread. That keeps the messages in their order. */
bool relay_post(Attempt *attempt, Store *store, GError **error);

G_END_DECLS
