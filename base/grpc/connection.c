#include "base/grpc/connection.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10 };

struct Connection {
  const Endpoint *endpoint;
  GThread *thread;
  GCancellable *closing;
  int bell; /* an eventfd: there is something to send, or it is closing */

  GMutex mutex; /* guards the rest, and the exchanges in the session */
  Session *session;
  GError *failure; /* once it is of no more use */
  bool was_connected;
};

/* The thread's own. */
typedef struct {
  Connection *connection;
  GIOStream *stream;
  int fd;
  GByteArray *unsent;
  bool is_readable, is_writable; /* as far as we know */
  gint64 last_heard;
  bool has_pinged; /* since then */
} Pump;

/* Whether `cause`, which it takes, only means "not now". */
static bool would_block(GError *cause, GError **error) {
  bool would = g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  g_propagate_error(would ? NULL : error, cause);
  return would;
}

static bool receive(Pump *pump, GError **error) {
  uint8_t bytes[READ_SIZE];
  GError *cause = NULL;
  gssize size = g_pollable_stream_read(g_io_stream_get_input_stream(pump->stream), bytes,
                                       sizeof bytes, false, NULL, &cause);
  pump->is_readable = size > 0;
  if (size < 0)
    return would_block(cause, error);
  if (size == 0)
    return grpc_fail(error, GRPC_UNAVAILABLE, "the server closed it");
  pump->last_heard = g_get_monotonic_time();
  pump->has_pinged = false;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pump->connection->mutex);
  return session_consume(pump->connection->session, bytes, size, error);
}

static bool refill(Pump *pump, GError **error) {
  Session *session = pump->connection->session;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pump->connection->mutex);
  return session_produce(session, pump->unsent, error) &&
         (pump->unsent->len || session_is_live(session) ||
          grpc_fail(error, GRPC_UNAVAILABLE, "the HTTP/2 session has ended"));
}

/* TLS wants a write that blocked to be repeated as it was, so nothing is added meanwhile. */
static bool transmit(Pump *pump, GError **error) {
  GByteArray *unsent = pump->unsent;
  while (pump->is_writable) {
    if (!unsent->len && !refill(pump, error))
      return false;
    if (!unsent->len)
      break;
    GError *cause = NULL;
    gssize size = g_pollable_stream_write(g_io_stream_get_output_stream(pump->stream), unsent->data,
                                          unsent->len, false, NULL, &cause);
    pump->is_writable = size >= 0;
    if (size < 0)
      return would_block(cause, error);
    g_byte_array_remove_range(unsent, 0, size);
  }
  return true;
}

/* A peer that has gone without a word, as behind a NAT that forgot us, shows in no other way. */
static bool keep_alive(Pump *pump, GError **error) {
  gint64 interval = pump->connection->endpoint->keepalive_ms * G_TIME_SPAN_MILLISECOND;
  gint64 now = g_get_monotonic_time();
  if (!interval || now - pump->last_heard < (pump->has_pinged ? interval / 2 : interval))
    return true;
  if (pump->has_pinged)
    return grpc_fail(error, GRPC_UNAVAILABLE, "the server does not answer a ping");
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pump->connection->mutex);
  session_ping(pump->connection->session);
  pump->last_heard = now; /* the wait for the answer starts here, even if we were asleep */
  return pump->has_pinged = true;
}

/* It sleeps only after a read has blocked, so TLS holds back nothing that the socket won't show. */
static bool await_events(Pump *pump, GError **error) {
  struct pollfd watched[] = {{pump->fd, POLLIN | (pump->is_writable ? 0 : POLLOUT), 0},
                             {pump->connection->bell, POLLIN, 0}};
  unsigned keepalive_ms = pump->connection->endpoint->keepalive_ms;
  int longest = keepalive_ms ? (int)keepalive_ms / 8 + 1 : -1;
  if (poll(watched, G_N_ELEMENTS(watched), pump->is_readable ? 0 : longest) < 0 && errno != EINTR)
    return grpc_fail(error, GRPC_UNAVAILABLE, "%s", g_strerror(errno));
  pump->is_readable |= watched[0].revents & ~POLLOUT;
  pump->is_writable |= watched[0].revents & POLLOUT;
  if (watched[1].revents)
    eventfd_read(pump->connection->bell, &(eventfd_t){0});
  return !g_cancellable_set_error_if_cancelled(pump->connection->closing, error);
}

static void retire(Connection *connection, bool was_connected, const GError *cause) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&connection->mutex);
  connection->was_connected = was_connected;
  grpc_fail(&connection->failure, GRPC_UNAVAILABLE, "%s %s: %s",
            was_connected ? "lost the connection to" : "cannot connect to",
            connection->endpoint->address, cause->message);
  session_abort(connection->session, connection->failure, was_connected);
}

static gpointer serve(gpointer data) {
  Connection *connection = data;
  g_autoptr(GError) cause = NULL;
  g_autoptr(GByteArray) unsent = g_byte_array_new();
  int fd = -1;
  g_autoptr(GIOStream) stream =
      endpoint_dial(connection->endpoint, &fd, connection->closing, &cause);
  Pump pump = {
      connection, stream, fd, unsent, .is_writable = true, .last_heard = g_get_monotonic_time()};
  while (stream && transmit(&pump, &cause) && await_events(&pump, &cause) &&
         (!pump.is_readable || receive(&pump, &cause)) && keep_alive(&pump, &cause))
    ;
  retire(connection, stream, cause);
  if (stream)
    shutdown(fd, SHUT_RDWR); /* or closing TLS could wait for a peer that does not read */
  return NULL;
}

/* Signals are for the threads that the program knows of. */
static GThread *start_thread(Connection *connection, GError **error) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  GThread *thread = g_thread_try_new("grpc", serve, connection, error);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return thread;
}

Connection *connection_open(const Endpoint *endpoint, GError **error) {
  g_autoptr(Connection) connection = g_atomic_rc_box_new0(Connection);
  g_autoptr(GError) cause = NULL;
  connection->endpoint = endpoint;
  connection->closing = g_cancellable_new();
  connection->session = session_new();
  g_mutex_init(&connection->mutex);
  connection->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (connection->bell >= 0 && (connection->thread = start_thread(connection, &cause)))
    return g_steal_pointer(&connection);
  grpc_fail(error, GRPC_UNAVAILABLE, "cannot connect to %s: %s", endpoint->address,
            cause ? cause->message : g_strerror(errno));
  return NULL;
}

static void connection_clear(gpointer data) {
  Connection *connection = data;
  if (connection->thread) {
    g_cancellable_cancel(connection->closing);
    eventfd_write(connection->bell, 1);
    g_thread_join(connection->thread);
  }
  if (connection->bell >= 0)
    close(connection->bell);
  g_object_unref(connection->closing);
  session_free(connection->session);
  g_clear_error(&connection->failure);
  g_mutex_clear(&connection->mutex);
}

Connection *connection_ref(Connection *connection) { return g_atomic_rc_box_acquire(connection); }

void connection_unref(Connection *connection) {
  g_atomic_rc_box_release_full(connection, connection_clear);
}

bool connection_takes_requests(Connection *connection) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&connection->mutex);
  return !connection->failure && session_takes_requests(connection->session);
}

typedef struct {
  GMutex *mutex;
  GCond *changed;
} Waiter;

static void wake(G_GNUC_UNUSED GCancellable *cancellable, const Waiter *waiter) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(waiter->mutex);
  g_cond_signal(waiter->changed);
}

static void await_end(Connection *connection, Exchange *exchange, gint64 deadline,
                      GCancellable *cancellable) {
  bool is_in_time = true;
  while (!exchange->is_over && is_in_time && !g_cancellable_is_cancelled(cancellable))
    is_in_time = g_cond_wait_until(&exchange->changed, &connection->mutex, deadline);
  if (exchange->is_over)
    return;
  if (is_in_time)
    grpc_fail(&exchange->failure, GRPC_CANCELLED, "the call was cancelled");
  else
    grpc_fail(&exchange->failure, GRPC_DEADLINE_EXCEEDED, "%s did not answer in time",
              connection->endpoint->address);
}

static void run_locked(Connection *connection, Exchange *exchange, gint64 deadline,
                       GCancellable *cancellable) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&connection->mutex);
  if (connection->failure) {
    exchange->failure = g_error_copy(connection->failure);
    exchange->is_refused = connection->was_connected;
    return;
  }
  session_submit(connection->session, exchange);
  eventfd_write(connection->bell, 1);
  await_end(connection, exchange, deadline, cancellable);
  if (session_forget(connection->session, exchange))
    eventfd_write(connection->bell, 1);
}

void connection_run(Connection *connection, Exchange *exchange, gint64 deadline,
                    GCancellable *cancellable) {
  Waiter waiter = {&connection->mutex, &exchange->changed};
  gulong handler =
      cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(wake), &waiter, NULL) : 0;
  run_locked(connection, exchange, deadline, cancellable);
  g_cancellable_disconnect(cancellable, handler);
}
