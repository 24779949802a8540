#include "core/watch/contention.h"

typedef struct {
  char *path;
  gint64 end;
  unsigned count; /* of a resource's changes, or the stack's contentions */
} Interval;

struct Contention {
  ContentionConfig config;
  GHashTable *by_path; /* Interval */
  GQueue by_end;       /* Interval; all are equally long, so a new one goes last */
};

static void interval_free(gpointer interval) {
  g_free(((Interval *)interval)->path);
  g_free(interval);
}

Contention *contention_new(const ContentionConfig *config) {
  Contention *contention = g_new(Contention, 1);
  *contention = (Contention){*config, g_hash_table_new(g_str_hash, g_str_equal), G_QUEUE_INIT};
  return contention;
}

void contention_free(Contention *contention) {
  g_hash_table_unref(contention->by_path);
  g_queue_clear_full(&contention->by_end, interval_free);
  g_free(contention);
}

/* Gives how many there were before, in its interval. */
static unsigned count_one(Contention *contention, const char *path) {
  Interval *interval = g_hash_table_lookup(contention->by_path, path);
  if (!interval) {
    interval = g_new(Interval, 1);
    *interval =
        (Interval){g_strdup(path), contention->config.clock() + contention->config.interval, 0};
    g_hash_table_insert(contention->by_path, interval->path, interval);
    g_queue_push_tail(&contention->by_end, interval);
  }
  return interval->count++;
}

Verdict contention_note(Contention *contention, const char *path) {
  contention_flush(contention);
  if (contention_end(contention, path))
    return VERDICT_STILL_CONTENDED;
  if (!count_one(contention, path))
    return VERDICT_CANDIDATE;
  return count_one(contention, WHOLE_STACK) == contention->config.most ? VERDICT_ONE_TOO_MANY
                                                                       : VERDICT_CONTENDED;
}

gint64 contention_end(const Contention *contention, const char *path) {
  const Interval *interval = g_hash_table_lookup(contention->by_path, path);
  unsigned tolerated = g_str_equal(path, WHOLE_STACK) ? contention->config.most : 1;
  return interval && interval->count > tolerated ? interval->end : 0;
}

gint64 contention_flush(Contention *contention) {
  gint64 now = contention->config.clock();
  Interval *first;
  while ((first = g_queue_peek_head(&contention->by_end)) && first->end <= now) {
    bool was_contended = contention_end(contention, first->path);
    g_hash_table_remove(contention->by_path, first->path);
    if (was_contended)
      contention->config.resume(contention->config.data, first->path);
    interval_free(g_queue_pop_head(&contention->by_end));
  }
  return first ? first->end : NEVER;
}
