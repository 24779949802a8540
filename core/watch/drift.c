/* Reporting drift, and telling it from a fight with another writer. */
#include "core/watch/watcher.h"

#include "core/plan/selection.h"

static Value *with_end(const Watch *watch, const char *path, const char *what) {
  gint64 left = contention_end(watch->contention, path) - g_get_monotonic_time();
  return value_string_take(
      g_strdup_printf("%s for %.1f s", what, (double)MAX(left, 0) / G_USEC_PER_SEC));
}

static void announce_contention(Watch *watch, const Subject *subject, Verdict verdict,
                                const char *reason, const Value *changes) {
  g_autofree char *one =
      g_strconcat("another writer has changed it again: ", reason, "; it is left alone", NULL);
  g_autofree char *all = g_strdup_printf("more than %u resources are contended; all repairs wait",
                                         watch->request.max_contentions);
  watch_announce(watch, WATCH_CONTENDED, subject->path, with_end(watch, subject->path, one),
                 changes);
  if (verdict == VERDICT_ONE_TOO_MANY)
    watch_announce(watch, WATCH_CONTENDED, WHOLE_STACK, with_end(watch, WHOLE_STACK, all), NULL);
}

void watch_note_drift(Watch *watch, Subject *subject, Health health, const char *reason,
                      const Value *changes) {
  bool repairs = !watch->request.detects_only;
  bool is_known = subject->health == HEALTH_DRIFTED;
  subject_set_health(watch, subject, health);
  if (is_known && repairs) /* we have not written since, so this is not contention */
    return;
  Verdict verdict = repairs ? contention_note(watch->contention, subject->path) : VERDICT_CANDIDATE;
  if (verdict == VERDICT_CANDIDATE)
    watch_announce(watch, WATCH_DRIFTED, subject->path, value_string(reason), changes);
  else if (verdict != VERDICT_STILL_CONTENDED)
    announce_contention(watch, subject, verdict, reason, changes);
  if (repairs && patterns_cover(watch->withheld, subject->path))
    watch_announce(watch, WATCH_FAILED, subject->path,
                   value_string("a repair would carry out changes that the last deployment left "
                                "undone; deploy the stack"),
                   NULL);
}
