/* An attempt's dispatcher and observer. They query the database only when the unit's status shows
 * something new, so a waiting parent needs no connection. */
#include "core/cluster/attempt.h"

#include "base/builder.h"
#include "base/error.h"
#include "core/cluster/envelope.h"
#include "core/state/state.h"

enum { WAIT_MICROSECONDS = 50000 };

#define DISCONNECT_AFTER G_TIME_SPAN_SECOND
/* The stack stays locked meanwhile, and the caller may be gone. */
#define CONFIRMATION_TIMEOUT G_TIME_SPAN_HOUR

typedef struct {
  Unit unit; /* its id is 0 until it is stored */
  gint64 next_start;
  void *sender; /* NULL for an orphan */
  bool is_closed;
  Value *report;
} Child;

static void child_free(gpointer data) {
  Child *child = data;
  unit_clear(&child->unit);
  value_unref(child->report);
  g_free(child);
}

static Child *child_at(const Attempt *attempt, guint index) {
  return attempt->children->pdata[index];
}

static Store *use_store(Attempt *attempt) {
  attempt->last_use = g_get_monotonic_time();
  return attempt->engine->store;
}

bool relay_post(Attempt *attempt, Store *store, GError **error) {
  g_mutex_lock(&attempt->pool->mutex);
  g_autoptr(Value) messages =
      value_list((Value **)attempt->messages->pdata, attempt->messages->len);
  g_free(g_ptr_array_steal(attempt->messages, NULL));
  g_mutex_unlock(&attempt->pool->mutex);
  return !messages->length ||
         store_post_messages(store, attempt->unit.operation_id, messages, error);
}

static void send_order(Dispatcher *self, Value *order, void *sender) {
  Attempt *attempt = (Attempt *)self;
  const Unit *own = &attempt->unit;
  g_autoptr(Value) options = envelope_options(attempt->request, &attempt->engine->config.settings);
  g_autoptr(Value) key = value_string("branch");
  Child *child = g_new(Child, 1);
  *child = (Child){.unit = {.operation_id = own->operation_id,
                            .parent_id = own->id,
                            .stack = g_strdup(own->stack),
                            .build_set = g_strdup(own->build_set),
                            .heartbeat_timeout = own->heartbeat_timeout,
                            .request = value_map_with(options, key, order)},
                   .sender = sender};
  g_ptr_array_add(attempt->children, child);
}

static bool write_orders(Attempt *attempt, Store *store, Halt halt, GError **error) {
  for (guint i = 0; i < attempt->children->len; i++) {
    Child *child = child_at(attempt, i);
    if (child->unit.id)
      continue;
    if (!store_add_unit(store, &child->unit, error))
      return false;
    value_replace(&child->unit.request, NULL);
  }
  return relay_post(attempt, store, error) &&
         (!halt ||
          store_halt_operation(store, attempt->unit.operation_id, halt, now_milliseconds(), error));
}

/* New children come last. */
static bool flush_orders(Attempt *attempt, Halt halt, GError **error) {
  guint count = attempt->children->len;
  if (halt <= attempt->halt && (!count || child_at(attempt, count - 1)->unit.id))
    return true;
  Store *store = use_store(attempt);
  attempt->halt = MAX(attempt->halt, halt);
  return store_begin(store, true, error) &&
         store_end(store, write_orders(attempt, store, halt, error), error);
}

typedef struct {
  Attempt *attempt;
  guint next; /* both lists are in the order of their ids */
  int64_t closed;
} ChildScan;

static void note_closed(int64_t id, G_GNUC_UNUSED const char *activity, bool is_open, void *data) {
  ChildScan *scan = data;
  const Attempt *attempt = scan->attempt;
  scan->closed += !is_open;
  if (scan->next < attempt->children->len && child_at(attempt, scan->next)->unit.id == id)
    child_at(attempt, scan->next++)->is_closed = !is_open;
}

static bool read_reports(Attempt *attempt) {
  Store *store = use_store(attempt);
  ChildScan scan = {.attempt = attempt};
  if (!store_each_child(store, attempt->unit.id, note_closed, &scan, NULL))
    return false;
  for (guint i = 0; i < attempt->children->len; i++) {
    Child *child = child_at(attempt, i);
    if (child->is_closed && !child->report &&
        !(child->report = store_read_report(store, child->unit.id, NULL)))
      return false;
  }
  attempt->closed_children = scan.closed;
  return true;
}

/* What fails here is tried again on a later turn. */
static void follow_children(Attempt *attempt, int64_t closed) {
  if (closed > attempt->closed_children)
    read_reports(attempt);
  for (guint i = 0; i < attempt->children->len; i++) {
    Child *child = child_at(attempt, i);
    if (!child->is_closed && !queue_ensure_started(&attempt->pool->queue, attempt->engine->store,
                                                   &child->unit, &child->next_start, NULL))
      return;
  }
}

/* Fails for an idle attempt on a worker that is stopping: another can take it over without loss. */
static bool read_status(Attempt *attempt, bool is_idle, UnitStatus *status, GError **error) {
  WorkerPool *pool = attempt->pool;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  *status = attempt->status;
  if (attempt->is_idle != is_idle)
    g_cond_broadcast(&pool->changed);
  attempt->is_idle = is_idle;
  if (attempt->is_lost)
    return fail(error, ERROR_BUSY, UNIT_TAKEN);
  return !is_idle || !pool->is_leaving || fail(error, ERROR_DATABASE, "the worker is stopping");
}

bool relay_stand_by(Attempt *attempt, GError **error) {
  return read_status(attempt, true, &(UnitStatus){0}, error);
}

static bool exchange(Dispatcher *self, RunStatus *run_status, GError **error) {
  Attempt *attempt = (Attempt *)self;
  Halt halt = run_status->is_cancelled  ? HALT_CANCEL
              : run_status->is_stopping ? HALT_STOP
                                        : HALT_NONE;
  UnitStatus status;
  if (!flush_orders(attempt, halt, error) ||
      !read_status(attempt, run_status->is_idle, &status, error))
    return false;
  attempt->halt = MAX(attempt->halt, status.halt);
  run_status->is_stopping |= status.halt != HALT_NONE;
  follow_children(attempt, status.closed_children);
  if (!run_status->is_idle)
    use_store(attempt);
  else if (g_get_monotonic_time() - attempt->last_use > DISCONNECT_AFTER)
    store_rest(attempt->engine->store);
  return true;
}

static Value *take_report(Attempt *attempt, void **sender) {
  for (guint i = 0; i < attempt->children->len; i++) {
    Child *child = child_at(attempt, i);
    Value *report = g_steal_pointer(&child->report);
    if (!report)
      continue;
    *sender = child->sender;
    g_ptr_array_remove_index(attempt->children, i);
    return report;
  }
  return NULL;
}

static Value *receive(Dispatcher *self, void **sender) {
  Attempt *attempt = (Attempt *)self;
  size_t counts[ACTION_COUNT] = {0};
  Value *report = take_report(attempt, sender);
  envelope_open_findings(value_get(report, "findings"), attempt->engine);
  counts_add_value(counts, value_get(report, "counts"));
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    attempt->steps_reported += counts[action]; /* by the child itself */
  return report;
}

static void adopt_orphan(int64_t id, const char *activity, bool is_open, void *data) {
  Attempt *attempt = data;
  if (!is_open)
    return;
  Child *child = g_new(Child, 1);
  *child = (Child){.unit = {.id = id,
                            .operation_id = attempt->unit.operation_id,
                            .activity = g_strdup(activity),
                            .heartbeat_timeout = attempt->unit.heartbeat_timeout}};
  g_ptr_array_add(attempt->children, child);
}

/* Also waits for the first status, since the operation may have been cancelled meanwhile. */
bool relay_await_orphans(Attempt *attempt, GError **error) {
  UnitStatus status = {0};
  void *nobody;
  if (!store_each_child(use_store(attempt), attempt->unit.id, adopt_orphan, attempt, error))
    return false;
  while (attempt->children->len || !status.id) {
    g_usleep(WAIT_MICROSECONDS);
    if (!exchange(&attempt->dispatcher, &(RunStatus){.is_idle = attempt->children->len}, error))
      return false;
    for (Value *report; (report = take_report(attempt, &nobody));)
      value_unref(report);
    if (!read_status(attempt, attempt->children->len, &status, error))
      return false;
  }
  return true;
}

static void add_message(Attempt *attempt, Builder *fields) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&attempt->pool->mutex);
  g_ptr_array_add(attempt->messages, builder_map(fields));
}

static void on_notice(void *attempt, const char *text) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "notice", value_string_take(g_utf8_make_valid(text, -1)));
  add_message(attempt, &fields);
}

/* Steps without effects are only counted. */
static void on_progress(void *data, const Progress *progress) {
  Attempt *attempt = data;
  g_auto(Builder) fields = {0};
  if (!progress->has_effects && progress->status.phase != PHASE_FAILED)
    return;
  size_t fresh = progress->done - MIN(attempt->steps_reported, progress->done);
  attempt->steps_reported += fresh;
  builder_set(&fields, "path", value_string(progress->path));
  builder_set(&fields, "status", value_string(status_name(progress->status)));
  builder_set(&fields, "reason", value_ref(progress->reason));
  builder_set(&fields, "has_effects", value_boolean(progress->has_effects));
  builder_set(&fields, "done", value_integer((int64_t)fresh));
  builder_set(&fields, "expected", value_integer((int64_t)progress->expected));
  add_message(attempt, &fields);
}

static bool on_confirm(void *data, const Plan *plan) {
  Attempt *attempt = data;
  Store *store = use_store(attempt);
  gint64 end = g_get_monotonic_time() + CONFIRMATION_TIMEOUT;
  UnitStatus status = {0};
  g_auto(Builder) fields = {0};
  builder_set(&fields, "question", plan_to_value(plan));
  builder_set(&fields, "attempt", value_integer(attempt->unit.attempt));
  builder_set(&fields, "findings", envelope_findings(attempt->engine));
  add_message(attempt, &fields);
  if (!store_begin(store, true, NULL) || !store_end(store, relay_post(attempt, store, NULL), NULL))
    return false;
  while (!status.answer && !status.halt && g_get_monotonic_time() < end &&
         read_status(attempt, true, &status, NULL))
    g_usleep(WAIT_MICROSECONDS);
  return read_status(attempt, false, &status, NULL) && status.answer == ANSWER_YES;
}

Observer relay_observer(Attempt *attempt, bool asks) {
  return (Observer){on_notice, on_progress, asks ? on_confirm : NULL, .data = attempt};
}

void relay_init(Attempt *attempt) {
  attempt->dispatcher = (Dispatcher){.send = send_order, .exchange = exchange, .receive = receive};
  attempt->messages = g_ptr_array_new_with_free_func((GDestroyNotify)value_unref);
  attempt->children = g_ptr_array_new_with_free_func(child_free);
}

void relay_clear(Attempt *attempt) {
  g_ptr_array_unref(attempt->messages);
  g_ptr_array_unref(attempt->children);
}
