/* gRPC's rules for requests and answers, and the choice of a connection. */
#include "base/grpc/client.h"

#include "base/grpc/connection.h"

#include <string.h>

enum { MOST_TRIES = 5, DRAIN_MILLISECONDS = 30000 };

struct GrpcChannel {
  Endpoint endpoint;
  GStrv headers;
  GMutex mutex;
  Connection *connection; /* the newest; older ones live as long as their calls */
};

/* A value may be a credential, so it is never quoted. */
static bool check_header(const char *name, const char *value, GError **error) {
  if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.-")])
    return grpc_fail(error, GRPC_INVALID_ARGUMENT, "\"%s\" cannot be a header's name", name);
  bool ok = value && *value != ' ' && !g_str_has_suffix(value, " ");
  for (; ok && *value; value++)
    ok = g_ascii_isprint(*value);
  return ok ||
         grpc_fail(error, GRPC_INVALID_ARGUMENT,
                   "the header %s must be printable ASCII, with no blank at either end", name);
}

GrpcChannel *grpc_channel_new(const GrpcOptions *options, GError **error) {
  for (const char *const *pair = options->headers; pair && *pair; pair += 2)
    if (!check_header(pair[0], pair[1], error))
      return NULL;
  g_autoptr(GrpcChannel) channel = g_new0(GrpcChannel, 1);
  g_mutex_init(&channel->mutex);
  channel->headers = g_strdupv((char **)options->headers);
  return endpoint_init(&channel->endpoint, options, error) ? g_steal_pointer(&channel) : NULL;
}

bool grpc_channel_set_header(GrpcChannel *channel, const char *name, const char *value,
                             GError **error) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&channel->mutex);
  if (!check_header(name, value, error))
    return false;
  for (char **pair = channel->headers; pair && *pair; pair += 2)
    if (g_str_equal(pair[0], name)) {
      g_free(pair[1]);
      pair[1] = g_strdup(value);
    }
  return true;
}

static GStrv copy_headers(GrpcChannel *channel) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&channel->mutex);
  return g_strdupv(channel->headers);
}

void grpc_channel_free(GrpcChannel *channel) {
  g_clear_pointer(&channel->connection, connection_unref);
  endpoint_clear(&channel->endpoint);
  g_strfreev(channel->headers);
  g_mutex_clear(&channel->mutex);
  g_free(channel);
}

static Connection *usable_connection(GrpcChannel *channel, GError **error) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&channel->mutex);
  if (channel->connection && !connection_takes_requests(channel->connection))
    g_clear_pointer(&channel->connection, connection_unref);
  if (!channel->connection)
    channel->connection = connection_open(&channel->endpoint, error);
  return channel->connection ? connection_ref(channel->connection) : NULL;
}

typedef struct {
  const char *method;
  const GByteArray *request;
  gint64 deadline; /* G_MAXINT64 for none */
  GCancellable *cancellable;
  bool is_drained;
} Call;

static gint64 deadline_after(unsigned milliseconds) {
  return milliseconds ? g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND
                      : G_MAXINT64;
}

/* At most eight digits, and rounded up, so that the server gives up no sooner than we do. */
static char *format_timeout(gint64 deadline) {
  gint64 milliseconds = MAX(deadline - g_get_monotonic_time(), 0) / G_TIME_SPAN_MILLISECOND + 1;
  return milliseconds < 100000000 ? g_strdup_printf("%um", (unsigned)milliseconds)
                                  : g_strdup_printf("%uS", (unsigned)(milliseconds / 1000 + 1));
}

static void add_header(GArray *headers, const char *name, const char *value, uint8_t flags) {
  nghttp2_nv header = {(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), flags};
  g_array_append_val(headers, header);
}

/* The headers borrow their strings. */
static GArray *list_headers(const GrpcChannel *channel, char **own, const char *method,
                            const char *timeout) {
  GArray *headers = g_array_new(false, false, sizeof(nghttp2_nv));
  add_header(headers, ":method", "POST", 0);
  add_header(headers, ":scheme", channel->endpoint.tls ? "https" : "http", 0);
  add_header(headers, ":path", method, 0);
  add_header(headers, ":authority", channel->endpoint.authority, 0);
  if (timeout)
    add_header(headers, "grpc-timeout", timeout, NGHTTP2_NV_FLAG_NO_INDEX);
  add_header(headers, "te", "trailers", 0);
  add_header(headers, "content-type", "application/grpc", 0);
  for (char **pair = own; pair && *pair; pair += 2)
    add_header(headers, pair[0], pair[1], NGHTTP2_NV_FLAG_NO_INDEX);
  return headers;
}

static void exchange_clear(Exchange *exchange) {
  g_clear_pointer(&exchange->body, g_byte_array_unref);
  g_clear_error(&exchange->failure);
  g_free(exchange->grpc_status);
  g_free(exchange->grpc_message);
  *exchange = (Exchange){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exchange, exchange_clear)

static void try_once(GrpcChannel *channel, const Call *call, Exchange *exchange) {
  g_autofree char *timeout =
      call->deadline == G_MAXINT64 || call->is_drained ? NULL : format_timeout(call->deadline);
  g_auto(GStrv) own = copy_headers(channel);
  g_autoptr(GArray) headers = list_headers(channel, own, call->method, timeout);
  *exchange = (Exchange){.headers = &g_array_index(headers, nghttp2_nv, 0),
                         .header_count = headers->len,
                         .message = call->request ? call->request->data : NULL,
                         .message_size = call->request ? call->request->len : 0,
                         .is_drained = call->is_drained,
                         .body = g_byte_array_new()};
  g_autoptr(Connection) connection = usable_connection(channel, &exchange->failure);
  if (!connection)
    return;
  g_cond_init(&exchange->changed);
  connection_run(connection, exchange, call->deadline, call->cancellable);
  g_cond_clear(&exchange->changed);
}

static bool perform(GrpcChannel *channel, const Call *call, Exchange *exchange, GError **error) {
  if (g_cancellable_is_cancelled(call->cancellable))
    return grpc_fail(error, GRPC_CANCELLED, "the call was cancelled");
  if (call->request && call->request->len > GRPC_MAX_MESSAGE_SIZE)
    return grpc_fail(error, GRPC_RESOURCE_EXHAUSTED, "the request is larger than %zu MiB",
                     GRPC_MAX_MESSAGE_SIZE >> 20);
  int tries = 0;
  do {
    exchange_clear(exchange);
    try_once(channel, call, exchange);
  } while (exchange->is_refused && ++tries < MOST_TRIES);
  if (!exchange->failure)
    return true;
  /* Some servers cancel a call when its time is up. */
  if (exchange->failure->code == GRPC_CANCELLED && g_get_monotonic_time() >= call->deadline)
    exchange->failure->code = GRPC_DEADLINE_EXCEEDED;
  g_propagate_error(error, g_steal_pointer(&exchange->failure));
  return false;
}

static bool check_status(const Exchange *exchange, GError **error) {
  guint64 status = GRPC_UNKNOWN;
  if (!exchange->grpc_status)
    return grpc_fail(error, grpc_status_of_http(exchange->http_status),
                     "the server answered with HTTP status %u, and no gRPC status",
                     exchange->http_status);
  g_ascii_string_to_unsigned(exchange->grpc_status, 10, 0, GRPC_UNAUTHENTICATED, &status, NULL);
  if (status == GRPC_OK)
    return true;
  if (!exchange->grpc_message || !*exchange->grpc_message)
    return grpc_fail(error, status, "the call failed with gRPC status %d", (int)status);
  g_autofree char *unescaped = g_uri_unescape_string(exchange->grpc_message, NULL);
  g_autofree char *words = g_utf8_make_valid(unescaped ? unescaped : exchange->grpc_message, -1);
  return grpc_fail(error, status, "%s", words);
}

static bool check_body(const GByteArray *body, GError **error) {
  g_assert(body);
  uint32_t size = 0;
  if (body->len >= MESSAGE_PREFIX_SIZE)
    memcpy(&size, body->data + 1, sizeof size);
  if (body->len != MESSAGE_PREFIX_SIZE + (uint64_t)GUINT32_FROM_BE(size))
    return grpc_fail(error, GRPC_INTERNAL, "the answer is not one whole message");
  return !body->data[0] ||
         grpc_fail(error, GRPC_INTERNAL, "the answer is compressed, which was not asked for");
}

GBytes *grpc_call(GrpcChannel *channel, const char *method, const GByteArray *request,
                  unsigned timeout_ms, GCancellable *cancellable, GError **error) {
  Call call = {method, request, deadline_after(timeout_ms), cancellable, false};
  g_auto(Exchange) exchange = {0};
  if (!perform(channel, &call, &exchange, error) || !check_status(&exchange, error) ||
      !check_body(exchange.body, error))
    return NULL;
  g_autoptr(GBytes) body = g_byte_array_free_to_bytes(g_steal_pointer(&exchange.body));
  return g_bytes_new_from_bytes(body, MESSAGE_PREFIX_SIZE,
                                g_bytes_get_size(body) - MESSAGE_PREFIX_SIZE);
}

bool grpc_drain(GrpcChannel *channel, const char *method, GError **error) {
  Call call = {method, NULL, deadline_after(DRAIN_MILLISECONDS), NULL, true};
  g_auto(Exchange) exchange = {0};
  return perform(channel, &call, &exchange, error);
}
