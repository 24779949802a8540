#include "plugins/openstack/replies.h"

#include "plugins/openstack/values.h"

enum {
  KEPT_MICROSECONDS = 60 * G_USEC_PER_SEC,
  WAKE_MICROSECONDS = 50000, /* to notice a cancellation */
};

/* The last reply to one request. It is kept as text, since values last only for one callback. */
typedef struct {
  gint64 sent_at, received_at;
  long status; /* 0 if the reply is of no use to others */
  char *text, *error;
  bool is_in_flight;
} Entry;

static GMutex lock;
static GCond has_reply;
static GHashTable *entries; /* by login, service, microversion and path */
static gint64 next_sweep;

static void entry_free(gpointer data) {
  Entry *entry = data;
  g_free(entry->text);
  g_free(entry->error);
  g_free(entry);
}

static gboolean is_expired(G_GNUC_UNUSED gpointer key, gpointer data, gpointer now) {
  const Entry *entry = data;
  return !entry->is_in_flight && entry->received_at + KEPT_MICROSECONDS < *(gint64 *)now;
}

static Entry *entry_at(const char *key) {
  gint64 now = g_get_monotonic_time();
  if (!entries)
    entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
  if (now >= next_sweep) {
    g_hash_table_foreach_remove(entries, is_expired, &now);
    next_sweep = now + KEPT_MICROSECONDS;
  }
  if (!g_hash_table_contains(entries, key))
    g_hash_table_insert(entries, g_strdup(key), g_new0(Entry, 1));
  return g_hash_table_lookup(entries, key);
}

/* A job may also reuse its latest reply, to find a second object on the same page. */
static bool is_fresh(const Job *job, const Entry *entry) {
  return entry->sent_at >= job->fresh_since ||
         (job->last_shared_at && entry->received_at == job->last_shared_at);
}

typedef enum { TAKE_REPLY, ASK_FOR_ALL, ASK_ALONE } Turn;

/* Jobs that arrive while too old a request is in flight wait for it, and share the next one. */
static Turn await_turn(Job *job, const char *key, Entry *copy) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  Entry *entry;
  while (!is_fresh(job, entry = entry_at(key)) && entry->is_in_flight && !is_cancelled(job))
    g_cond_wait_until(&has_reply, &lock, g_get_monotonic_time() + WAKE_MICROSECONDS);
  if (is_fresh(job, entry) && entry->status) {
    *copy = *entry;
    copy->text = g_strdup(entry->text);
    copy->error = g_strdup(entry->error);
    return TAKE_REPLY;
  }
  if (is_fresh(job, entry) || entry->is_in_flight)
    return ASK_ALONE;
  entry->is_in_flight = true;
  return ASK_FOR_ALL;
}

static void publish(const char *key, Entry reply) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  g_hash_table_insert(entries, g_strdup(key), g_memdup2(&reply, sizeof reply));
  g_cond_broadcast(&has_reply);
}

HttpReply shared_get(Job *job, const Service *service, HttpRequest request, bool is_optional) {
  if (!session_ensure(job))
    return (HttpReply){.error = ""};
  g_autofree char *key = g_strdup_printf("%p %s %s %s", (void *)job->session, service->title,
                                         request.version ? request.version : "", request.url);
  Entry entry = {0};
  Turn turn = await_turn(job, key, &entry);
  if (turn == TAKE_REPLY) {
    g_autofree char *text = entry.text;
    g_autofree char *error = entry.error;
    job_note_reply(job, entry.received_at, true);
    return (HttpReply){.status = entry.status,
                       .body = host->parse_json(job->call, text, strlen(text)),
                       .error = error ? print(job, "%s", error) : NULL};
  }
  if (turn == ASK_ALONE && is_optional)
    return (HttpReply){.error = ""};
  request.wants_text = true;
  entry.sent_at = g_get_monotonic_time();
  HttpReply reply = session_send(job, service, request);
  entry.received_at = g_get_monotonic_time();
  job_note_reply(job, entry.received_at, true);
  if (turn == ASK_ALONE)
    return reply;
  const char *text = text_of(job, reply.text); /* empty if this job has failed meanwhile */
  if (reply.body && *text && (is_success(&reply) || reply.status == 404)) {
    entry.status = reply.status;
    entry.text = g_strdup(text);
    entry.error = g_strdup(reply.error);
  }
  publish(key, entry);
  return reply;
}
