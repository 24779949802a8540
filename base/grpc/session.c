#include "base/grpc/session.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW_SIZE = 16 << 20, BATCH_SIZE = 64 << 10 };

struct Session {
  nghttp2_session *http2;
  GHashTable *exchanges; /* by stream id, while the stream is open and somebody waits for it */
  uint64_t received;     /* bytes */
};

static Exchange *find(const Session *session, int32_t stream_id) {
  Exchange *exchange = g_hash_table_lookup(session->exchanges, GINT_TO_POINTER(stream_id));
  return exchange && !exchange->is_over ? exchange : NULL;
}

static void finish(Exchange *exchange) {
  exchange->is_over = true;
  g_cond_signal(&exchange->changed);
}

static ssize_t read_request(G_GNUC_UNUSED nghttp2_session *http2, int32_t stream_id, uint8_t *out,
                            size_t room, uint32_t *flags, G_GNUC_UNUSED nghttp2_data_source *source,
                            void *session) {
  Exchange *exchange = find(session, stream_id);
  if (!exchange)
    return NGHTTP2_ERR_DEFERRED; /* until the reset that session_forget() sends */
  size_t size = exchange->message_size;
  const uint8_t prefix[MESSAGE_PREFIX_SIZE] = {0, size >> 24, size >> 16, size >> 8, size};
  size_t filled = 0;
  while (filled < room && exchange->sent < sizeof prefix)
    out[filled++] = prefix[exchange->sent++];
  size_t part = MIN(room - filled, sizeof prefix + size - exchange->sent);
  if (part)
    memcpy(out + filled, exchange->message + (exchange->sent - sizeof prefix), part);
  exchange->sent += part;
  if (exchange->sent == sizeof prefix + size) {
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (exchange->is_drained)
      finish(exchange);
  }
  return (ssize_t)(filled + part);
}

static void keep_text(char **slot, const uint8_t *text, size_t size) {
  g_free(*slot);
  *slot = g_strndup((const char *)text, size);
}

/* nghttp2 ends names and values with a NUL. */
static int on_header(G_GNUC_UNUSED nghttp2_session *http2, const nghttp2_frame *frame,
                     const uint8_t *name, G_GNUC_UNUSED size_t name_size, const uint8_t *value,
                     size_t value_size, G_GNUC_UNUSED uint8_t flags, void *session) {
  Exchange *exchange = find(session, frame->hd.stream_id);
  if (exchange && !strcmp((const char *)name, ":status"))
    exchange->http_status = strtoul((const char *)value, NULL, 10);
  else if (exchange && !strcmp((const char *)name, "grpc-status"))
    keep_text(&exchange->grpc_status, value, value_size);
  else if (exchange && !strcmp((const char *)name, "grpc-message"))
    keep_text(&exchange->grpc_message, value, value_size);
  return 0;
}

static int on_data(G_GNUC_UNUSED nghttp2_session *http2, G_GNUC_UNUSED uint8_t flags,
                   int32_t stream_id, const uint8_t *data, size_t size, void *session) {
  Exchange *exchange = find(session, stream_id);
  if (!exchange)
    return 0;
  if (exchange->body->len + size <= MESSAGE_PREFIX_SIZE + GRPC_MAX_MESSAGE_SIZE) {
    g_byte_array_append(exchange->body, data, size);
    return 0;
  }
  grpc_fail(&exchange->failure, GRPC_RESOURCE_EXHAUSTED, "the answer is larger than %zu MiB",
            GRPC_MAX_MESSAGE_SIZE >> 20);
  finish(exchange);
  return 0;
}

/* A server may answer before it has read the whole request, and the stream then stays open. */
static int on_frame(G_GNUC_UNUSED nghttp2_session *http2, const nghttp2_frame *frame,
                    void *session) {
  Exchange *exchange = find(session, frame->hd.stream_id);
  if (exchange && (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
      (frame->hd.flags & NGHTTP2_FLAG_END_STREAM))
    finish(exchange);
  return 0;
}

/* nghttp2 also reports REFUSED_STREAM for streams beyond the last one that a GOAWAY accepts. */
static int on_close(G_GNUC_UNUSED nghttp2_session *http2, int32_t stream_id, uint32_t code,
                    void *data) {
  Session *session = data;
  Exchange *exchange = find(session, stream_id);
  g_hash_table_remove(session->exchanges, GINT_TO_POINTER(stream_id));
  if (!exchange)
    return 0;
  exchange->is_refused = code == NGHTTP2_REFUSED_STREAM;
  grpc_fail(&exchange->failure, grpc_status_of_reset(code), "the server reset the call (%s)",
            nghttp2_http2_strerror(code));
  finish(exchange);
  return 0;
}

Session *session_new(void) {
  static const nghttp2_settings_entry settings[] = {
      {NGHTTP2_SETTINGS_ENABLE_PUSH, false}, {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_SIZE}};
  Session *session = g_new0(Session, 1);
  session->exchanges = g_hash_table_new(NULL, NULL);
  nghttp2_session_callbacks *callbacks;
  if (nghttp2_session_callbacks_new(&callbacks))
    g_error("out of memory");
  nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
  nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
  if (nghttp2_session_client_new(&session->http2, callbacks, session) ||
      nghttp2_submit_settings(session->http2, 0, settings, G_N_ELEMENTS(settings)) ||
      nghttp2_session_set_local_window_size(session->http2, 0, 0, WINDOW_SIZE))
    g_error("out of memory");
  nghttp2_session_callbacks_del(callbacks);
  return session;
}

void session_free(Session *session) {
  nghttp2_session_del(session->http2);
  g_hash_table_unref(session->exchanges);
  g_free(session);
}

bool session_takes_requests(Session *session) {
  return nghttp2_session_check_request_allowed(session->http2);
}

void session_ping(Session *session) {
  nghttp2_submit_ping(session->http2, NGHTTP2_FLAG_NONE, NULL);
}

bool session_is_live(Session *session) {
  return nghttp2_session_want_read(session->http2) || nghttp2_session_want_write(session->http2);
}

void session_submit(Session *session, Exchange *exchange) {
  exchange->stream_id =
      nghttp2_submit_request(session->http2, NULL, exchange->headers, exchange->header_count,
                             &(nghttp2_data_provider){.read_callback = read_request}, NULL);
  if (exchange->stream_id > 0) {
    g_hash_table_insert(session->exchanges, GINT_TO_POINTER(exchange->stream_id), exchange);
    return;
  }
  grpc_fail(&exchange->failure, GRPC_UNAVAILABLE, "%s", nghttp2_strerror(exchange->stream_id));
  exchange->is_refused = true;
  finish(exchange);
}

bool session_forget(Session *session, Exchange *exchange) {
  bool is_open = g_hash_table_remove(session->exchanges, GINT_TO_POINTER(exchange->stream_id));
  return is_open && (!exchange->is_drained || exchange->failure) &&
         !nghttp2_submit_rst_stream(session->http2, 0, exchange->stream_id, NGHTTP2_CANCEL);
}

void session_abort(Session *session, const GError *failure, bool may_retry) {
  GHashTableIter each;
  gpointer found;
  for (g_hash_table_iter_init(&each, session->exchanges);
       g_hash_table_iter_next(&each, NULL, &found);) {
    Exchange *exchange = found;
    if (exchange->is_over)
      continue;
    exchange->failure = g_error_copy(failure);
    exchange->is_refused = may_retry && !exchange->sent;
    finish(exchange);
  }
}

static bool fail_with(ssize_t code, GError **error) {
  return grpc_fail(error, GRPC_UNAVAILABLE, "%s", nghttp2_strerror((int)code));
}

bool session_produce(Session *session, GByteArray *out, GError **error) {
  const uint8_t *bytes;
  ssize_t size = 0;
  while (out->len < BATCH_SIZE && (size = nghttp2_session_mem_send(session->http2, &bytes)) > 0)
    g_byte_array_append(out, bytes, size);
  return size >= 0 || fail_with(size, error);
}

/* nghttp2 only queues a GOAWAY when the first frame is not the SETTINGS that it must be. */
bool session_consume(Session *session, const uint8_t *bytes, size_t size, GError **error) {
  const size_t type_offset = 3;
  bool is_foreign = session->received <= type_offset && session->received + size > type_offset &&
                    bytes[type_offset - session->received] != NGHTTP2_SETTINGS;
  session->received += size;
  if (is_foreign)
    return grpc_fail(error, GRPC_UNAVAILABLE, "the server does not speak gRPC, or it wants TLS");
  ssize_t used = nghttp2_session_mem_recv(session->http2, bytes, size);
  return used >= 0 || fail_with(used, error);
}
