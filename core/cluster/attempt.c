#include "core/cluster/attempt.h"

#include "base/builder.h"
#include "base/error.h"
#include "core/cluster/envelope.h"
#include "core/host/builds.h"
#include "core/state/state.h"

#include <string.h>

/* Limits the retries of a unit that crashes every worker. */
enum { MOST_CLAIMS = 10 };
enum { STANDBY_MICROSECONDS = 200000 };
/* About a day of retries. */
enum { MOST_FOREIGN_ATTEMPTS = 20000 };

void pool_log(const WorkerPool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  pool->config->log(text);
}

bool pool_holds(WorkerPool *pool, const char *digest) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  return g_ptr_array_find_with_equal_func(pool->bundles, digest, g_str_equal, NULL);
}

Attempt *attempt_new(WorkerPool *pool, Activity *activity) {
  Attempt *attempt = g_atomic_rc_box_new0(Attempt);
  attempt->pool = pool;
  attempt->activity = *activity;
  *activity = (Activity){0};
  attempt->next_beat =
      g_get_monotonic_time() + attempt->activity.heartbeat_timeout / BEATS_PER_TIMEOUT;
  relay_init(attempt);
  return attempt;
}

static void attempt_clear(gpointer data) {
  Attempt *attempt = data;
  relay_clear(attempt);
  activity_clear(&attempt->activity);
  unit_clear(&attempt->unit);
}

void attempt_unref(gpointer attempt) { g_atomic_rc_box_release_full(attempt, attempt_clear); }

/* Looked up for each unit, so that a change of the default build takes effect at once. */
static bool use_default_build(Attempt *attempt, GError **error) {
  const char *set_id = attempt->unit.build_set;
  g_autoptr(GPtrArray) sets = set_id ? store_read_build_sets(attempt->engine->store, error) : NULL;
  if (!sets)
    return !set_id;
  const BuildSet *set = build_set_find(sets, set_id);
  if (!set || !pool_holds(attempt->pool, set->default_build->digest))
    return fail(error, ERROR_REFUSED, "this worker does not hold the set's default bundle");
  return engine_use_build(attempt->engine, set->default_build, error);
}

/* Temporal retries whenever it has missed a heartbeat or lost its own state, so only the database
 * can tell whether the unit's worker is gone. Until then this attempt stands by. `claims` stays 0
 * if the unit is closed meanwhile. */
static bool claim(Attempt *attempt, GError **error) {
  WorkerPool *pool = attempt->pool;
  Store *store = attempt->engine->store;
  Unit *unit = &attempt->unit;
  for (;; g_usleep(STANDBY_MICROSECONDS)) {
    if (!store_begin(store, true, error) ||
        !store_end(store, store_claim_unit(store, unit, pool->name, now_milliseconds(), error),
                   error))
      return false;
    if (unit->claims)
      break;
    g_autoptr(Value) report = store_read_report(store, unit->id, NULL);
    if (!value_is(report, VALUE_NULL))
      return report || fail(error, ERROR_BUSY, UNIT_TAKEN);
    if (!relay_stand_by(attempt, error))
      return false;
  }
  store_set_fence(store, store_check_claim, unit);
  attempt->dispatcher.first_id = unit->operation_id;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
  attempt->is_claimed = true;
  attempt->is_idle = false;
  return true;
}

static char *describe_unit(const Unit *unit) {
  const Value *stack = value_get(unit->request, "stack");
  const Value *lineage = value_get(value_get(unit->request, "branch"), "lineage");
  GString *path = g_string_new(stack ? value_text(stack) : "?");
  for (size_t i = 0; i < value_count(lineage); i++)
    g_string_append_printf(path, "/%s", value_text(value_get(value_item(lineage, i), "name")));
  return g_string_free(path, false);
}

/* If an earlier attempt has changed the stack, the request's revision check no longer applies. Sets
 * `*is_gone` if there is no such stack. */
static bool detect_resumption(Attempt *attempt, Request *request, bool *is_gone, GError **error) {
  Store *store = attempt->engine->store;
  g_autoptr(Value) name = value_string(request->stack);
  g_auto(StackRow) root = {0};
  g_auto(DeploymentRow) last = {0};
  if (!store_one(store, QUERY_ROOT_NAMED, 0, name, &root, error) ||
      !store_one(store, QUERY_LAST_DEPLOYMENT, root.id, NULL, &last, error))
    return false;
  *is_gone = !root.id;
  attempt->dispatcher.is_resumed = attempt->unit.stack && last.id > attempt->unit.operation_id;
  if (attempt->dispatcher.is_resumed)
    request->revision = NULL;
  return true;
}

/* Tells whether there is anything left to run. If not, sets the result or the error. */
static bool resume(Attempt *attempt, Request *request, const char *path, Value **result,
                   GError **error) {
  g_autofree char *text =
      g_strdup_printf("%s was interrupted, and goes on in %s.", path, attempt->pool->name);
  bool is_gone;
  request->observer.notice(attempt, text);
  if (!relay_await_orphans(attempt, error) || !detect_resumption(attempt, request, &is_gone, error))
    return false;
  if (attempt->unit.claims > MOST_CLAIMS)
    return fail(error, ERROR_FAILED, "%d attempts at it were interrupted", MOST_CLAIMS);
  bool may_roll_back =
      request->rollback && attempt->dispatcher.is_resumed && !attempt->unit.parent_id;
  if (is_gone && request->command == COMMAND_DESTROY)
    *result = envelope_outcome(
        request, &(Outcome){.has_begun = true, .status = {VERB_DELETE, PHASE_COMPLETE}});
  else if (g_atomic_int_get(&attempt->cancel) && !may_roll_back)
    *result = value_empty_map();
  return !*result;
}

/* May give a result and an error, both. */
static Value *run_request(Attempt *attempt, const char *path, GError **error) {
  Engine *engine = attempt->engine;
  const Value *order = value_get(attempt->unit.request, "branch");
  g_auto(UnpackedRequest) unpacked = {0};
  g_auto(Outcome) outcome = {0};
  Value *result = NULL;
  if (!envelope_open(attempt->unit.request, &unpacked, &engine->config.settings, error))
    return NULL;
  Request *request = &unpacked.request;
  request->cancel = &attempt->cancel;
  request->observer = relay_observer(attempt, unpacked.asks);
  request->dispatcher = &attempt->dispatcher;
  attempt->request = request;
  if (attempt->unit.claims > 1 && !resume(attempt, request, path, &result, error))
    return result;
  if (order)
    return operation_run_remote(engine, request, order, error);
  operation_run(engine, request, &outcome, error);
  return envelope_outcome(request, &outcome);
}

static Value *make_report(Attempt *attempt, const Value *result, const GError *failure) {
  g_autoptr(Value) error = failure ? report_of_error(failure) : NULL;
  g_auto(Builder) fields = {0};
  builder_extend(&fields, result);
  builder_extend(&fields, error);
  if (fields.count)
    builder_set(&fields, "findings", envelope_findings(attempt->engine));
  return builder_map(&fields);
}

/* A database error is not stored as the result: the unit is left open for a later attempt. */
static bool run_claimed(Attempt *attempt, const char *path, GError **error) {
  Store *store = attempt->engine->store;
  const Unit *unit = &attempt->unit;
  g_autoptr(GError) failure = NULL;
  g_autoptr(Value) result = run_request(attempt, path, &failure);
  if (unit->claims < MOST_CLAIMS && g_error_matches(failure, HEARTH_ERROR, ERROR_DATABASE))
    return fail(error, ERROR_DATABASE, "%s", failure->message);
  g_autoptr(Value) report = make_report(attempt, result, failure);
  return store_begin(store, true, error) &&
         store_end(store,
                   relay_post(attempt, store, error) &&
                       store_close_unit(store, unit->id, report, error),
                   error);
}

static void log_problems(const Attempt *attempt) {
  const GPtrArray *found = attempt->engine->diagnostics->items;
  for (guint i = 0; i < found->len; i++) {
    const Diagnostic *diagnostic = found->pdata[i];
    if (diagnostic->path)
      pool_log(attempt->pool, "  %s: %s", diagnostic->path, diagnostic->detail);
  }
}

/* A physical copy of the database shares the task queue, and its workers must not complete the
 * original's activities. */
static bool is_ours_to_end(const Attempt *attempt, const char *activity, GError **error) {
  Store *store = attempt->engine->store;
  g_autofree char *server = store_identify_server(store, error);
  int64_t closed_unit;
  if (!server || !store_find_activity(store, activity, &closed_unit, error))
    return false;
  return closed_unit || strstr(activity, server) ||
         attempt->activity.attempt > MOST_FOREIGN_ATTEMPTS ||
         fail(error, ERROR_NOT_FOUND, "%s: it may belong to a copy of this database", activity);
}

/* Tells whether the unit is closed, by us or before. */
static bool process_unit(Attempt *attempt, GError **error) {
  Unit *unit = &attempt->unit;
  g_autofree char *activity = queue_stored_activity(attempt->activity.id);
  Store *store = engine_store(attempt->engine, STORE_WRITE, error);
  if (!store || !store_find_unit(store, activity, unit, error))
    return false;
  if (!unit->id)
    return is_ours_to_end(attempt, activity, error);
  g_autofree char *path = describe_unit(unit);
  bool ok = use_default_build(attempt, error) && claim(attempt, error);
  if (ok && !unit->claims)
    return true;
  if (ok)
    pool_log(attempt->pool, "Took %s (attempt %" G_GINT64_FORMAT ").", path, unit->attempt);
  if (ok && (ok = run_claimed(attempt, path, error)))
    pool_log(attempt->pool, "Finished %s.", path);
  g_prefix_error(error, "%s: ", path);
  return ok;
}

void attempt_run(Attempt *attempt) {
  WorkerPool *pool = attempt->pool;
  g_autoptr(Engine) engine = attempt->engine = engine_new(pool->engine_config);
  g_autoptr(GError) error = NULL;
  if (process_unit(attempt, &error)) {
    temporal_complete(pool->queue.temporal, &attempt->activity);
    return;
  }
  if (error->code != ERROR_NOT_FOUND || attempt->activity.attempt == 1)
    pool_log(pool, "Gave back %s", error->message);
  log_problems(attempt);
  if (attempt->unit.claims) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->mutex);
    g_array_append_vals(pool->given_back,
                        &(Unit){.id = attempt->unit.id, .attempt = attempt->unit.attempt}, 1);
  }
  temporal_give_back(pool->queue.temporal, &attempt->activity, error->message);
}
