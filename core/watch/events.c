/* A watch's events. They are buffered, so that those of one pass share a commit. */
#include "core/watch/watcher.h"

#include "core/state/state.h"
#include "db/watching.h"

const char *const watch_event_names[] = {"ready",     "drifted", "repaired",
                                         "contended", "resumed", "failed"};

static void event_clear(gpointer data) {
  WatchEvent *event = data;
  value_unref(event->path);
  value_unref(event->reason);
  value_unref(event->changes);
}

GArray *watch_events_new(void) {
  GArray *events = g_array_new(false, false, sizeof(WatchEvent));
  g_array_set_clear_func(events, event_clear);
  return events;
}

void watch_announce(Watch *watch, WatchEventKind kind, const char *path, Value *reason,
                    const Value *changes) {
  WatchEvent event = {kind, now_milliseconds(), value_string(path), reason, value_ref(changes)};
  g_array_append_val(watch->events, event);
}

char *watch_describe_failure(const Watch *watch, const GError *failure) {
  const GPtrArray *found = watch->engine->diagnostics->items;
  for (guint i = 0; i < found->len; i++) {
    const Diagnostic *diagnostic = found->pdata[i];
    if (!diagnostic->is_warning)
      return diagnostic->path ? g_strconcat(diagnostic->path, ": ", diagnostic->detail, NULL)
                              : g_strdup(diagnostic->detail);
  }
  return g_strdup(failure->message);
}

static bool mark_contention(Watch *watch, const Subject *subject, GError **error) {
  gint64 end = contention_end(watch->contention, subject->path);
  int64_t until = end ? now_milliseconds() + (end - g_get_monotonic_time()) / 1000 : 0;
  return store_mark_contended(watch->engine->store, subject->row_id, until, error);
}

static bool store_event(Watch *watch, const WatchEvent *event, GError **error) {
  bool is_good = event->kind == WATCH_REPAIRED || event->kind == WATCH_RESUMED;
  g_autoptr(Value) reason = value_derived(
      value_string_take(g_strjoin(": ", watch_event_names[event->kind],
                                  event->reason ? value_text(event->reason) : NULL, NULL)),
      event->reason);
  EventRow row = {.time = event->time,
                  .path = event->path,
                  .status = {VERB_CHECK, is_good ? PHASE_COMPLETE : PHASE_FAILED},
                  .reason = reason};
  const Subject *subject = g_hash_table_lookup(watch->subjects, value_text(event->path));
  bool marks = subject && (event->kind == WATCH_CONTENDED || event->kind == WATCH_RESUMED);
  return store_append_event(watch->engine->store, watch->root_id, &row, error) &&
         (!marks || mark_contention(watch, subject, error));
}

static bool store_events(Watch *watch, GError **error) {
  if (!store_begin(watch->engine->store, true, error))
    return false;
  bool ok = true;
  for (guint i = 0; ok && i < watch->events->len; i++)
    ok = store_event(watch, &g_array_index(watch->events, WatchEvent, i), error);
  return store_end(watch->engine->store, ok, error);
}

bool watch_publish(Watch *watch, GError **error) {
  if (watch->events->len && !watch->request.detects_only && !store_events(watch, error))
    return false;
  for (guint i = 0; i < watch->events->len; i++)
    watch->request.report(watch->request.data, &g_array_index(watch->events, WatchEvent, i));
  g_array_set_size(watch->events, 0);
  return true;
}

bool watch_withdraw(Watch *watch, GError **error) {
  Store *store = watch->engine->store;
  g_autoptr(GList) subjects = g_hash_table_get_values(watch->subjects);
  g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t));
  for (const GList *each = subjects; each; each = each->next)
    if (contention_end(watch->contention, ((Subject *)each->data)->path))
      g_array_append_val(ids, ((Subject *)each->data)->row_id);
  if (!ids->len || !store_begin(store, true, error))
    return !ids->len;
  bool ok = true;
  for (guint i = 0; ok && i < ids->len; i++)
    ok = store_mark_contended(store, g_array_index(ids, int64_t, i), 0, error);
  return store_end(store, ok, error);
}
