#include "core/cluster/queue.h"

#include "base/builder.h"
#include "base/error.h"
#include "core/state/state.h"
#include "db/lock.h"

#include <string.h>

bool queue_open(Queue *queue, const TemporalConfig *config, Store *store, const char *build_set,
                GError **error) {
  g_autofree char *identity = describe_this_process();
  queue->build_set = g_strdup(build_set);
  return queue_follow_database(queue, store, error) &&
         (queue->temporal = temporal_connect(config, identity, error));
}

bool queue_follow_database(Queue *queue, Store *store, GError **error) {
  g_autofree char *database = store_identify(store, error);
  if (database)
    g_atomic_pointer_set(&queue->database, (gpointer)g_intern_string(database));
  return database;
}

static const char *database_of(const Queue *queue) {
  return g_atomic_pointer_get((gpointer *)&queue->database);
}

const char *queue_name(const Queue *queue) {
  g_autofree char *name = g_strjoin("-", "hearth", database_of(queue),
                                    queue->build_set ? queue->build_set : "unpinned", NULL);
  return g_intern_string(name);
}

/* A unit that was restored into another database needs another activity, in the new queue. */
static char *activity_id(const Queue *queue, const Unit *unit) {
  const char *database = database_of(queue);
  return strstr(unit->activity, database) ? g_strdup(unit->activity)
                                          : g_strconcat(unit->activity, "@", database, NULL);
}

char *queue_stored_activity(const char *id) { return g_strndup(id, strcspn(id, "@")); }

void queue_clear(Queue *queue) {
  g_clear_pointer(&queue->temporal, temporal_free);
  g_clear_pointer(&queue->build_set, g_free);
}

Value *report_of_error(const GError *error) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "error", value_string_take(g_utf8_make_valid(error->message, -1)));
  builder_set(&fields, "code",
              value_integer(error->domain == HEARTH_ERROR ? error->code : ERROR_FAILED));
  return builder_map(&fields);
}

/* A worker stores its report before it tells Temporal, and then there is nothing to do. */
static bool close_ended(Store *store, const Unit *unit, GError **error) {
  g_autoptr(Value) stored = store_read_report(store, unit->id, error);
  if (!stored || !value_is_absent(stored))
    return stored;
  g_autoptr(GError) cause = NULL;
  fail(&cause, ERROR_FAILED, "the activity %s was ended in Temporal before it was done",
       unit->activity);
  g_autoptr(Value) report = report_of_error(cause);
  return store_close_unit(store, unit->id, report, error) &&
         store_halt_operation(store, unit->operation_id, HALT_CANCEL, now_milliseconds(), error);
}

bool queue_ensure_started(const Queue *queue, Store *store, const Unit *unit, gint64 *next_start,
                          GError **error) {
  bool has_ended;
  if (g_get_monotonic_time() < *next_start)
    return true;
  g_autofree char *id = activity_id(queue, unit);
  bool ok = temporal_start(queue->temporal, queue_name(queue), id, unit->heartbeat_timeout,
                           &has_ended, error) &&
            (!has_ended || (store_begin(store, true, error) &&
                            store_end(store, close_ended(store, unit, error), error)));
  *next_start = g_get_monotonic_time() + (ok ? unit->heartbeat_timeout : G_TIME_SPAN_SECOND);
  return ok;
}
