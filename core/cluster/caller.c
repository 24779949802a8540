#include "core/cluster/caller.h"

#include "base/error.h"
#include "core/cluster/envelope.h"
#include "core/cluster/queue.h"
#include "core/host/builds.h"
#include "core/operations/pinning.h"
#include "core/state/load.h"
#include "templates/catalog.h"

enum { DEFAULT_HEARTBEAT_SECONDS = 30, POLL_MICROSECONDS = 25000 };

/* Extra time for the worker to report the timeout itself, with more detail. */
#define TIMEOUT_GRACE (2 * G_TIME_SPAN_SECOND)
/* How long a report is kept for a caller that may only be suspended. */
#define ABANDONED_AFTER_MILLISECONDS (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)

typedef struct {
  Engine *engine;
  const Request *request;
  Queue queue;
  Unit unit;
  int64_t last_posting;
  size_t done, expected; /* steps */
  Value *report;
  gint64 deadline, next_check, next_start;
  const char *cancellation;
  bool lacks_worker, has_halted;
} Caller;

static void caller_clear(Caller *caller) {
  queue_clear(&caller->queue);
  unit_clear(&caller->unit);
  value_unref(caller->report);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Caller, caller_clear)

/* Reads the input's files on the caller's machine. The worker validates them, with its own
 * plugins. */
static bool gather(Engine *engine, const Request *request, GError **error) {
  if (!pinning_hold(engine, request, 0, error))
    return false;
  catalog_free(catalog_new(request->input, &engine->host->vocabulary, engine_limits(engine),
                           &engine->stats, engine->diagnostics));
  if (engine->diagnostics->errors)
    return fail(error, ERROR_INVALID, "the input has errors; nothing was changed");
  diagnostics_clear(engine->diagnostics);
  return true;
}

/* Chooses the build set, and reports the errors that can be found without a worker. */
static bool inspect_stack(Caller *caller, GError **error) {
  const Request *request = caller->request;
  g_autoptr(GError) cause = NULL;
  g_autoptr(Stack) root =
      (request->input ? stack_open_quietly : stack_open)(caller->engine, request->stack, &cause);
  if (!root && (cause->code != ERROR_NOT_FOUND || !request->input))
    return fail(error, cause->code, "%s%s", cause->message, request_advice(request, cause));
  if (request->input &&
      !(request_complete_input(caller->engine, request, root ? &root->row : NULL, error) &&
        (!request->inherits_input || gather(caller->engine, request, error))))
    return false;
  g_autoptr(GPtrArray) sets = store_read_build_sets(caller->engine->store, error);
  const Build *build;
  if (!sets || !build_choose(sets, root ? &root->row : &(StackRow){0}, request->options.build,
                             &build, error))
    return false;
  caller->unit.build_set = build ? g_strdup(build->set->id) : NULL;
  return !root || request_compare_files(caller->engine, request, &root->row, error);
}

/* A commit may have succeeded although its reply was lost. Writing transactions are serialised, so
 * a new one sees the outcome. */
static bool check_commit_outcome(Caller *caller, const GError *cause, GError **error) {
  Store *store = caller->engine->store;
  gint64 end = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
  if (!caller->unit.activity)
    return fail(error, cause->code, "%s", cause->message);
  for (; g_get_monotonic_time() < end && !budget_interruption(&caller->engine->budget);
       g_usleep(G_USEC_PER_SEC / 4)) {
    int64_t id = 0;
    if (store_begin(store, true, NULL) &&
        store_end(store, store_find_activity(store, caller->unit.activity, &id, NULL), NULL))
      return id || fail(error, cause->code, "%s; nothing was changed", cause->message);
  }
  return fail(error, cause->code,
              "%s. The workers may have got the operation all the same; once the database is back, "
              "\"hearth cancel %s\" stops it",
              cause->message, caller->request->stack);
}

/* Stores the unit while holding the stack's lock. From then on the open unit is the lock. */
static bool submit(Caller *caller, GError **error) {
  Engine *engine = caller->engine;
  Request request = *caller->request;
  g_autofree char *here = g_get_current_dir();
  g_autoptr(StackLock) lock = NULL;
  if (!request.folder && !g_utf8_validate(request.folder = here, -1, NULL))
    return fail(error, ERROR_INVALID, "the name of the current folder is not UTF-8");
  if (command_traits(request.command)->writes &&
      !(lock = request_take_lock(engine, &request, request.stack, error)))
    return false;
  caller->unit.stack = lock ? g_strdup(request.stack) : NULL;
  caller->unit.request = envelope_operation(&request, &engine->config.settings);
  g_autoptr(GError) cause = NULL;
  if (!store_begin(engine->store, true, error))
    return false;
  return store_end(engine->store, store_add_unit(engine->store, &caller->unit, &cause), &cause) ||
         check_commit_outcome(caller, cause, error);
}

static void show_step(Caller *caller, const Value *message) {
  const Observer *observer = &caller->request->observer;
  const Value *reason = value_get(message, "reason");
  caller->done += value_get(message, "done")->as.integer;
  caller->expected = MAX(caller->expected, (size_t)value_get(message, "expected")->as.integer);
  Progress progress = {.path = value_text(value_get(message, "path")),
                       .reason = value_is_absent(reason) ? NULL : reason,
                       .has_effects = value_is_true(value_get(message, "has_effects")),
                       .done = caller->done,
                       .expected = caller->expected};
  if (observer->progress &&
      status_parse(value_text(value_get(message, "status")), &progress.status))
    observer->progress(observer->data, &progress);
}

static bool answer(Caller *caller, const Value *message, GError **error) {
  const Observer *observer = &caller->request->observer;
  Store *store = caller->engine->store;
  g_autoptr(Plan) plan = plan_from_value(value_get(message, "question"));
  envelope_open_findings(value_get(message, "findings"), caller->engine);
  Answer given = observer->confirm(observer->data, plan) ? ANSWER_YES : ANSWER_NO;
  return store_begin(store, true, error) &&
         store_end(store,
                   store_answer(store, caller->unit.id, value_get(message, "attempt")->as.integer,
                                given, error),
                   error);
}

static bool show_messages(Caller *caller, GError **error) {
  int64_t last = caller->last_posting;
  g_autoptr(Value) messages =
      store_read_messages(caller->engine->store, caller->unit.id, &last, error);
  for (size_t i = 0; i < value_count(messages); i++) {
    const Value *message = value_item(messages, i);
    if (value_get(message, "notice"))
      observer_notify(&caller->request->observer, "%s", value_text(value_get(message, "notice")));
    else if (!value_get(message, "question"))
      show_step(caller, message);
    else if (!answer(caller, message, error))
      return false;
  }
  caller->last_posting = last;
  return messages;
}

static bool look_for_workers(Caller *caller, GError **error) {
  Store *store = caller->engine->store;
  g_autoptr(GPtrArray) sets = store_read_build_sets(store, error);
  g_autoptr(GPtrArray) workers = sets ? store_read_workers(store, now_milliseconds(), error) : NULL;
  if (!workers)
    return false;
  const char *set_id = caller->unit.build_set;
  const BuildSet *set = set_id ? build_set_find(sets, set_id) : NULL;
  bool lacks_worker = true;
  for (guint i = 0; i < workers->len; i++) {
    const Worker *worker = workers->pdata[i];
    lacks_worker &= set ? !worker_serves(worker, set) : worker->build != NULL;
  }
  if (lacks_worker && !caller->lacks_worker)
    observer_notify(&caller->request->observer,
                    "No live worker can take this work, so it waits for one: hearth worker%s%s",
                    set ? " --build " : "", set ? set->default_build->id : "");
  caller->lacks_worker = lacks_worker;
  return true;
}

/* Cancelling is repeated, since it also closes the units whose workers have died meanwhile. */
static bool check_cancellation(Caller *caller, GError **error) {
  const gint *cancel = caller->request->cancel;
  Store *store = caller->engine->store;
  gint64 now = g_get_monotonic_time();
  bool is_late = caller->deadline && now > caller->deadline;
  if (!caller->cancellation && (is_late || (cancel && g_atomic_int_get(cancel))))
    caller->cancellation = is_late ? TIMED_OUT : CANCELLED;
  else if (now < caller->next_check)
    return true;
  caller->next_check = now + G_TIME_SPAN_SECOND;
  if (!caller->cancellation)
    return queue_follow_database(&caller->queue, store, error) && look_for_workers(caller, error);
  bool ok = store_begin(store, true, error) &&
            store_end(store,
                      store_halt_operation(store, caller->unit.id, HALT_CANCEL, now_milliseconds(),
                                           error),
                      error);
  caller->has_halted |= ok;
  return ok;
}

/* The messages are read last, so that none is missed at the end. */
static bool poll_operation(Caller *caller, GError **error) {
  Store *store = caller->engine->store;
  g_autoptr(Value) report = store_read_report(store, caller->unit.id, error);
  if (!report || !show_messages(caller, error))
    return false;
  if (value_is_absent(report))
    return check_cancellation(caller, error) &&
           queue_ensure_started(&caller->queue, store, &caller->unit, &caller->next_start, error);
  caller->report = g_steal_pointer(&report);
  return true;
}

/* Keeps waiting through an outage of PostgreSQL or Temporal, since the operation survives it. */
static bool await_end(Caller *caller, GError **error) {
  for (gint64 last_notice = 0; !caller->report; g_usleep(POLL_MICROSECONDS)) {
    g_autoptr(GError) cause = NULL;
    if (poll_operation(caller, &cause))
      continue;
    if (cause->code != ERROR_DATABASE && cause->code != ERROR_FAILED)
      return fail(error, cause->code, "%s", cause->message);
    const char *interruption = budget_interruption(&caller->engine->budget);
    if (interruption && cause->code == ERROR_DATABASE && !caller->has_halted)
      return fail(error, cause->code,
                  "%s, but the workers could not be told: %s. Once the database is back, run "
                  "\"hearth cancel %s\"",
                  interruption, cause->message, caller->request->stack);
    if (!last_notice || g_get_monotonic_time() - last_notice > G_TIME_SPAN_MINUTE) {
      observer_notify(&caller->request->observer, "Still trying: %s", cause->message);
      last_notice = g_get_monotonic_time();
    }
  }
  return true;
}

static bool conclude(Caller *caller, Outcome *outcome, GError **error) {
  Store *store = caller->engine->store;
  const Value *report = caller->report;
  const Value *failure = value_get(report, "error");
  if (store_begin(store, true, NULL)) /* else a later caller sweeps it up */
    store_end(store,
              store_forget_operation(store, caller->unit.id,
                                     now_milliseconds() - ABANDONED_AFTER_MILLISECONDS, NULL),
              NULL);
  if (!report->length)
    return fail(error, ERROR_FAILED, "%s while no worker was running it",
                caller->cancellation ? caller->cancellation : "cancelled");
  envelope_open_findings(value_get(report, "findings"), caller->engine);
  envelope_open_outcome(report, outcome);
  return !failure ||
         fail(error, (ErrorCode)value_get(report, "code")->as.integer, "%s", value_text(failure));
}

bool cluster_run(Engine *engine, const TemporalConfig *config, double heartbeat_timeout,
                 const Request *request, Outcome *outcome, GError **error) {
  g_auto(Caller) caller = {.engine = engine, .request = request};
  caller.unit.heartbeat_timeout =
      (gint64)((heartbeat_timeout > 0 ? heartbeat_timeout : DEFAULT_HEARTBEAT_SECONDS) *
               G_USEC_PER_SEC);
  if (request->timeout > 0)
    caller.deadline =
        g_get_monotonic_time() + (gint64)(request->timeout * G_USEC_PER_SEC) + TIMEOUT_GRACE;
  engine_start_budget(engine, request->cancel, caller.deadline);
  if ((request->input && !request->inherits_input && !gather(engine, request, error)) ||
      !engine_store(engine, request->input ? STORE_CREATE : STORE_WRITE, error) ||
      !inspect_stack(&caller, error) ||
      !queue_open(&caller.queue, config, engine->store, caller.unit.build_set, error) ||
      !submit(&caller, error))
    return false;
  caller.next_check = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
  return await_end(&caller, error) && conclude(&caller, outcome, error);
}
