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
  int wakeup_fd; /* an eventfd: there is something to send, or it is closing */

  GMutex mutex; /* guards the rest, and the exchanges in the session */
  Session *session;
  GError *failure; /* set once the connection is unusable */
  bool was_connected;
};

/* State that only the I/O thread uses. */
typedef struct {
  Connection *connection;
  GIOStream *stream;
  int fd;
  GByteArray *unsent;
  bool is_readable, is_writable; /* as far as we know */
  gint64 last_received;
  bool has_pinged; /* since then */
} IoLoop;

/* Takes `cause`. Returns true if it only means that the I/O would block, and else propagates it. */
static bool would_block(GError *cause, GError **error) {
  bool would = g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  g_propagate_error(would ? NULL : error, cause);
  return would;
}

static bool receive(IoLoop *loop, GError **error) {
  uint8_t bytes[READ_SIZE];
  GError *cause = NULL;
  gssize size = g_pollable_stream_read(g_io_stream_get_input_stream(loop->stream), bytes,
                                       sizeof bytes, false, NULL, &cause);
  loop->is_readable = size > 0;
  if (size < 0)
    return would_block(cause, error);
  if (size == 0)
    return grpc_fail(error, GRPC_UNAVAILABLE, "the server closed it");
  loop->last_received = g_get_monotonic_time();
  loop->has_pinged = false;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&loop->connection->mutex);
  return session_consume(loop->connection->session, bytes, size, error);
}

static bool refill(IoLoop *loop, GError **error) {
  Session *session = loop->connection->session;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&loop->connection->mutex);
  return session_produce(session, loop->unsent, error) &&
         (loop->unsent->len || session_is_live(session) ||
          grpc_fail(error, GRPC_UNAVAILABLE, "the HTTP/2 session has ended"));
}

/* TLS requires a blocked write to be retried with the same bytes, so nothing is appended
 * meanwhile. */
static bool transmit(IoLoop *loop, GError **error) {
  GByteArray *unsent = loop->unsent;
  while (loop->is_writable) {
    if (!unsent->len && !refill(loop, error))
      return false;
    if (!unsent->len)
      break;
    GError *cause = NULL;
    gssize size = g_pollable_stream_write(g_io_stream_get_output_stream(loop->stream), unsent->data,
                                          unsent->len, false, NULL, &cause);
    loop->is_writable = size >= 0;
    if (size < 0)
      return would_block(cause, error);
    g_byte_array_remove_range(unsent, 0, size);
  }
  return true;
}

/* Only a ping detects a peer that vanished without closing, as when a NAT drops the connection. */
static bool keep_alive(IoLoop *loop, GError **error) {
  gint64 interval = loop->connection->endpoint->keepalive_ms * G_TIME_SPAN_MILLISECOND;
  gint64 now = g_get_monotonic_time();
  if (!interval || now - loop->last_received < (loop->has_pinged ? interval / 2 : interval))
    return true;
  if (loop->has_pinged)
    return grpc_fail(error, GRPC_UNAVAILABLE, "the server does not answer a ping");
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&loop->connection->mutex);
  session_ping(loop->connection->session);
  loop->last_received = now; /* the wait for the answer starts here, even if we were asleep */
  return loop->has_pinged = true;
}

/* Sleeps only after a read has blocked: until then TLS may buffer data that poll() cannot see. */
static bool await_events(IoLoop *loop, GError **error) {
  struct pollfd watched[] = {{loop->fd, POLLIN | (loop->is_writable ? 0 : POLLOUT), 0},
                             {loop->connection->wakeup_fd, POLLIN, 0}};
  unsigned keepalive_ms = loop->connection->endpoint->keepalive_ms;
  int longest = keepalive_ms ? (int)keepalive_ms / 8 + 1 : -1;
  if (poll(watched, G_N_ELEMENTS(watched), loop->is_readable ? 0 : longest) < 0 && errno != EINTR)
    return grpc_fail(error, GRPC_UNAVAILABLE, "%s", g_strerror(errno));
  loop->is_readable |= watched[0].revents & ~POLLOUT;
  loop->is_writable |= watched[0].revents & POLLOUT;
  if (watched[1].revents)
    eventfd_read(loop->connection->wakeup_fd, &(eventfd_t){0});
  return !g_cancellable_set_error_if_cancelled(loop->connection->closing, error);
}

static void fail_connection(Connection *connection, bool was_connected, const GError *cause) {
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
  IoLoop loop = {
      connection, stream, fd, unsent, .is_writable = true, .last_received = g_get_monotonic_time()};
  while (stream && transmit(&loop, &cause) && await_events(&loop, &cause) &&
         (!loop.is_readable || receive(&loop, &cause)) && keep_alive(&loop, &cause))
    ;
  fail_connection(connection, stream, cause);
  if (stream)
    shutdown(fd, SHUT_RDWR); /* or closing TLS could wait for a peer that does not read */
  return NULL;
}

/* Blocks all signals in the new thread, so that they reach the program's own threads. */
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
  connection->wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (connection->wakeup_fd >= 0 && (connection->thread = start_thread(connection, &cause)))
    return g_steal_pointer(&connection);
  grpc_fail(error, GRPC_UNAVAILABLE, "cannot connect to %s: %s", endpoint->address,
            cause ? cause->message : g_strerror(errno));
  return NULL;
}

static void connection_clear(gpointer data) {
  Connection *connection = data;
  if (connection->thread) {
    g_cancellable_cancel(connection->closing);
    eventfd_write(connection->wakeup_fd, 1);
    g_thread_join(connection->thread);
  }
  if (connection->wakeup_fd >= 0)
    close(connection->wakeup_fd);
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
  eventfd_write(connection->wakeup_fd, 1);
  await_end(connection, exchange, deadline, cancellable);
  if (session_forget(connection->session, exchange))
    eventfd_write(connection->wakeup_fd, 1);
}

void connection_run(Connection *connection, Exchange *exchange, gint64 deadline,
                    GCancellable *cancellable) {
  Waiter waiter = {&connection->mutex, &exchange->changed};
  gulong handler =
      cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(wake), &waiter, NULL) : 0;
  run_locked(connection, exchange, deadline, cancellable);
  g_cancellable_disconnect(cancellable, handler);
}
