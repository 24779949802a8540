/* What a watch knows of each resource. */
#include "core/watch/watcher.h"

enum { FIRST_RETRY_SECONDS = 1, MOST_DOUBLINGS = 8 };

void subject_free(gpointer data) {
  Subject *subject = data;
  value_unref(subject->physical_id);
  g_free(subject->path);
  g_free(subject);
}

Subject *subject_at(Watch *watch, const char *path) {
  Subject *subject = g_hash_table_lookup(watch->subjects, path);
  if (!subject) {
    subject = g_new0(Subject, 1);
    subject->path = g_strdup(path);
    g_hash_table_insert(watch->subjects, subject->path, subject);
  }
  return subject;
}

void subject_set_health(Watch *watch, Subject *subject, Health health) {
  if (health == HEALTH_OK || health == HEALTH_DRIFTED)
    subject->backoff = (Backoff){0};
  subject->health = health;
  if (health == HEALTH_OK)
    g_hash_table_remove(watch->troubled, subject);
  else
    g_hash_table_add(watch->troubled, subject);
}

static gint64 in_seconds(unsigned seconds) {
  return g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC;
}

void watch_back_off(Watch *watch, Backoff *backoff, const char *path, const char *cause) {
  unsigned seconds = FIRST_RETRY_SECONDS << MIN(backoff->failures, MOST_DOUBLINGS);
  g_autoptr(Value) reason =
      watch->request.once
          ? value_string(cause)
          : value_string_take(g_strdup_printf("%s; the next try is in %u s", cause, seconds));
  backoff->failures++;
  backoff->due = watch->request.once ? NEVER : in_seconds(seconds);
  /* Under --show-secrets nothing in the cause has been masked. */
  watch_announce(watch, WATCH_FAILED, path,
                 value_with_secrecy(reason, watch->engine->config.settings.show_secrets), NULL);
}

void subject_fail(Watch *watch, Subject *subject, Health health, const char *cause) {
  subject_set_health(watch, subject, health);
  watch_back_off(watch, &subject->backoff, subject->path, cause);
}

void subject_suspect(Watch *watch, Subject *subject) {
  if (contention_end(watch->contention, subject->path)) /* it is read when it resumes */
    return;
  if (subject->health == HEALTH_PENDING) { /* whatever blocked the repair may be gone */
    subject->backoff.due = MIN(subject->backoff.due, in_seconds(FIRST_RETRY_SECONDS));
    return;
  }
  g_hash_table_add(watch->suspects, subject);
  watch->suspicions++;
}

static void suspect_each(G_GNUC_UNUSED gpointer path, gpointer subject, gpointer watch) {
  subject_suspect(watch, subject);
}

void watch_suspect_all(Watch *watch) { g_hash_table_foreach(watch->subjects, suspect_each, watch); }
