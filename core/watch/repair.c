/* A repair is a deployment of the stored input, aimed at what has drifted and what depends on
 * it. */
#include "core/watch/watcher.h"

#include "base/error.h"
#include "core/plan/selection.h"

#include <string.h>

typedef struct {
  Watch *watch;
  Value *targets, *excludes; /* maps whose keys are paths */
  GHashTable *completed;     /* the set of paths */
} Repair;

static void repair_clear(Repair *repair) {
  value_unref(repair->targets);
  value_unref(repair->excludes);
  g_clear_pointer(&repair->completed, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repair, repair_clear)

static int compare_paths(gconstpointer a, gconstpointer b) {
  return g_strcmp0(((const Subject *)a)->path, ((const Subject *)b)->path);
}

/* Resources that must not be repaired are excluded, so that they are not selected as dependents. */
static void choose(Repair *repair, const Watch *watch) {
  if (!g_hash_table_size(watch->troubled) || watch->request.detects_only ||
      contention_end(watch->contention, WHOLE_STACK))
    return;
  g_autoptr(GList) troubled = g_list_sort(g_hash_table_get_keys(watch->troubled), compare_paths);
  g_auto(Builder) paths = {0};
  gint64 now = g_get_monotonic_time();
  builder_extend(&paths, watch->withheld);
  for (const GList *each = troubled; each; each = each->next) {
    const Subject *subject = each->data;
    if (subject->health == HEALTH_UNREADABLE || subject->backoff.due > now ||
        contention_end(watch->contention, subject->path))
      builder_set(&paths, subject->path, NULL);
  }
  repair->excludes = builder_map(&paths);
  for (const GList *each = troubled; each; each = each->next) {
    const Subject *subject = each->data;
    if (!patterns_cover(repair->excludes, subject->path))
      builder_set(&paths, subject->path, value_ref(subject->physical_id));
  }
  repair->targets = builder_map(&paths);
}

bool watch_has_repairs(const Watch *watch) {
  g_auto(Repair) repair = {0};
  choose(&repair, watch);
  return value_count(repair.targets);
}

static void on_progress(void *data, const Progress *progress) {
  Repair *repair = data;
  if (progress->status.verb == VERB_DELETE)
    return;
  if (progress->status.phase == PHASE_COMPLETE)
    g_hash_table_add(repair->completed, g_strdup(progress->path));
  if (progress->status.phase == PHASE_IN_PROGRESS && progress->has_effects)
    cache_begin_write(repair->watch->cache, subject_at(repair->watch, progress->path)->path);
}

/* Listening here keeps a long repair from flooding a notifier with its own echoes. */
static void on_written(void *data, const char *path, const Value *version) {
  Watch *watch = ((Repair *)data)->watch;
  listeners_poll(watch->listeners, 0);
  cache_end_write(watch->cache, path, version);
}

static bool is_outstanding(const Repair *repair, const char *path) {
  return value_get(repair->targets, path) && !g_hash_table_contains(repair->completed, path);
}

/* Backs off each resource that has an error of its own or, after a success, each target that was
 * skipped with a warning. Returns whether there was any: then the others are retried at once. */
static bool back_off_failed(const Repair *repair, const GError *failure) {
  Watch *watch = repair->watch;
  const GPtrArray *found = watch->engine->diagnostics->items;
  gint64 now = g_get_monotonic_time();
  bool has_backed_off = false;
  for (guint i = 0; i < found->len; i++) {
    const Diagnostic *diagnostic = found->pdata[i];
    const char *path = diagnostic->path;
    if (!path || patterns_cover(repair->excludes, path) ||
        (diagnostic->is_warning && (failure || !is_outstanding(repair, path))))
      continue;
    Subject *subject = subject_at(watch, path);
    if (subject->backoff.due <= now)
      subject_fail(watch, subject, HEALTH_PENDING, diagnostic->detail);
    has_backed_off = true;
  }
  return has_backed_off;
}

/* An excluded resource may depend on a repaired one, so it needs a step even if its own drift is
 * undone. */
static void mark_excluded_pending(const Repair *repair) {
  Watch *watch = repair->watch;
  for (size_t i = 0; i < repair->excludes->length; i++) {
    const char *path = value_text(value_key(repair->excludes, i));
    if (!patterns_cover(watch->withheld, path))
      subject_set_health(watch, subject_at(watch, path), HEALTH_PENDING);
  }
}

/* `failure` is the run's, and nullable. */
static void settle(const Repair *repair, const GError *failure) {
  Watch *watch = repair->watch;
  gint64 now = g_get_monotonic_time();
  bool has_backed_off = back_off_failed(repair, failure);
  for (size_t i = 0; i < repair->targets->length; i++) {
    Subject *subject = subject_at(watch, value_text(value_key(repair->targets, i)));
    if (subject->backoff.due > now)
      continue;
    if (!is_outstanding(repair, subject->path)) {
      subject_set_health(watch, subject, HEALTH_OK);
      watch_announce(watch, WATCH_REPAIRED, subject->path, NULL, NULL);
    } else if (!failure) { /* the drift was undone before the repair got to it */
      subject_set_health(watch, subject, HEALTH_OK);
      cache_forget(watch->cache, subject->path);
      subject_suspect(watch, subject);
    } else if (has_backed_off || g_atomic_int_get(watch->request.stop)) {
      subject_set_health(watch, subject, HEALTH_PENDING);
    } else {
      g_autofree char *cause = watch_describe_failure(watch, failure);
      subject_fail(watch, subject, HEALTH_PENDING, cause);
    }
  }
}

/* Also excludes the resources that change at every deployment, which would otherwise change as
 * dependents. */
static Value *with_unstable(const Repair *repair) {
  const Value *unstable = repair->watch->unstable;
  g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; value_count(unstable) && i < repair->targets->length; i++) {
    const char *path = value_text(value_key(repair->targets, i));
    for (const char *end = path; *end;) {
      end = strchrnul(end + 1, '/');
      g_hash_table_add(needed, g_strndup(path, end - path));
    }
  }
  g_auto(Builder) excludes = {0};
  builder_extend(&excludes, repair->excludes);
  for (size_t i = 0; i < value_count(unstable); i++)
    if (!g_hash_table_contains(needed, value_text(value_key(unstable, i))))
      builder_put(&excludes, value_key(unstable, i), value_null());
  return builder_map(&excludes);
}

bool watch_repair(Watch *watch, GError **error) {
  g_auto(Repair) repair = {watch, .completed =
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  choose(&repair, watch);
  if (!value_count(repair.targets))
    return true;
  g_autoptr(Value) excludes = with_unstable(&repair);
  Request request = {
      .command = COMMAND_REPAIR,
      .stack = watch->request.stack,
      .options = {repair.targets, excludes, .target_dependents = true, .refresh = true},
      .revision = &watch->revision,
      .preload = &watch->preload,
      .by = watch->request.by,
      .continue_on_error = true,
      .cancel = watch->request.stop,
      .observer = {.progress = on_progress, .written = on_written, .data = &repair}};
  g_auto(Outcome) outcome = {0};
  g_autoptr(GError) failure = NULL;
  diagnostics_clear(watch->engine->diagnostics);
  operation_run(watch->engine, &request, &outcome, &failure);
  if (failure && (failure->code == ERROR_BUSY || failure->code == ERROR_DATABASE))
    return fail(error, failure->code, "%s", failure->message);
  if (outcome.has_begun)
    watch->revision.number = outcome.revision.number;
  else if (!watch_check_revision(watch, &watch->revision, error))
    return false;
  if (g_hash_table_size(repair.completed))
    mark_excluded_pending(&repair);
  settle(&repair, failure);
  return watch_publish(watch, error) && watch_enrol(watch, error);
}
