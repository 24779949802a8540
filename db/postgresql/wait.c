#include "db/postgresql/wait.h"

#include <poll.h>

/* libpq's non-blocking way to connect still blocks on DNS, and knows no timeout after which to try
 * the next host. So the blocking way runs on a thread, which is left to finish if we give up. */
typedef struct {
  char **keys, **values;
  GAsyncQueue *made; /* gets the PGconn */
} Attempt;

static void attempt_clear(gpointer data) {
  Attempt *attempt = data;
  g_strfreev(attempt->keys);
  g_strfreev(attempt->values);
  g_async_queue_unref(attempt->made);
}

static gpointer run_attempt(gpointer data) {
  Attempt *attempt = data;
  PGconn *connection = PQconnectdbParams((const char *const *)attempt->keys,
                                         (const char *const *)attempt->values, true);
  g_assert(connection); /* else memory has run out */
  PQsetnonblocking(connection, true);
  g_async_queue_push(attempt->made, connection);
  g_atomic_rc_box_release_full(attempt, attempt_clear);
  return NULL;
}

PGconn *wait_for_connection(const char *const *keys, const char *const *values,
                            const Waiter *waiter) {
  Attempt *attempt = g_atomic_rc_box_new(Attempt);
  *attempt = (Attempt){g_strdupv((char **)keys), g_strdupv((char **)values),
                       g_async_queue_new_full((GDestroyNotify)PQfinish)};
  GThread *thread = g_thread_new("connect", run_attempt, g_atomic_rc_box_acquire(attempt));
  PGconn *connection;
  do
    connection = g_async_queue_timeout_pop(attempt->made, WAIT_SLICE_MICROSECONDS);
  while (!connection && !waiter_gives_up(waiter));
  if (connection)
    g_thread_join(thread);
  else
    g_thread_unref(thread);
  g_atomic_rc_box_release_full(attempt, attempt_clear);
  return connection;
}

/* One wait, which may take many polls. */
typedef struct {
  PGconn *connection;
  const Waiter *waiter;
  gint64 ask_at;
} Wait;

static Wait wait_start(PGconn *connection, const Waiter *waiter) {
  return (Wait){connection, waiter, g_get_monotonic_time() + WAIT_SLICE_MICROSECONDS};
}

static bool wait_goes_on(Wait *wait) {
  gint64 now = g_get_monotonic_time();
  if (now < wait->ask_at)
    return true;
  wait->ask_at = now + WAIT_SLICE_MICROSECONDS;
  return !waiter_gives_up(wait->waiter);
}

/* It reads even while sending, since the server may be waiting to write. False if that fails. */
static bool wait_on_socket(const Wait *wait, short events) {
  struct pollfd socket = {.fd = PQsocket(wait->connection), .events = events};
  gint64 left = MAX(wait->ask_at - g_get_monotonic_time(), 0);
  poll(&socket, 1, (int)(left / G_TIME_SPAN_MILLISECOND) + 1);
  return PQconsumeInput(wait->connection);
}

bool wait_until_sent(PGconn *connection, const Waiter *waiter) {
  Wait wait = wait_start(connection, waiter);
  while (PQflush(connection) > 0)
    if (!wait_goes_on(&wait))
      return false;
    else if (!wait_on_socket(&wait, POLLIN | POLLOUT))
      break;
  return true;
}

bool wait_for_result(PGconn *connection, const Waiter *waiter, PGresult **result) {
  Wait wait = wait_start(connection, waiter);
  *result = NULL;
  while (PQisBusy(connection))
    if (!wait_goes_on(&wait))
      return false;
    else if (!wait_on_socket(&wait, POLLIN))
      break;
  *result = PQgetResult(connection);
  return true;
}

/* Of several results the last counts, unless an earlier one is an error. */
bool wait_for_query(PGconn *connection, const Waiter *waiter, const char *sql,
                    const char *const *arguments, PGresult **result) {
  *result = NULL;
  if (!(arguments ? PQsendQueryParams(connection, sql, (int)g_strv_length((char **)arguments), NULL,
                                      arguments, NULL, NULL, 0)
                  : PQsendQuery(connection, sql)))
    return true;
  PGresult *next = NULL;
  bool ok = wait_until_sent(connection, waiter);
  while (ok && (ok = wait_for_result(connection, waiter, &next)) && next) {
    bool has_failed = *result && PQresultStatus(*result) == PGRES_FATAL_ERROR;
    PQclear(has_failed ? next : *result);
    *result = has_failed ? *result : next;
    if (PQstatus(connection) == CONNECTION_BAD)
      break;
  }
  if (!ok)
    g_clear_pointer(result, PQclear);
  return ok;
}
