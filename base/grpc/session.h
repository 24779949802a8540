/* The HTTP/2 state of one connection: requests to bytes, and bytes to responses. It does no I/O,
 * and its user keeps it under one lock. Private to base/grpc. */
#pragma once

#include "base/grpc/client.h"

#include <nghttp2/nghttp2.h>

/* Before each message: whether it is compressed, and its size. */
enum { MESSAGE_PREFIX_SIZE = 5 };

/* One request and its response. */
typedef struct {
  const nghttp2_nv *headers;
  size_t header_count;
  const uint8_t *message;
  size_t message_size;
  bool is_drained; /* over as soon as it is sent */

  GCond changed; /* signalled when it is over */
  bool is_over;
  GError *failure; /* of the transport */
  bool is_refused; /* it failed before the server began on it */
  unsigned http_status;
  char *grpc_status, *grpc_message;
  GByteArray *body;

  int32_t stream_id;
  size_t sent;
} Exchange;

typedef struct Session Session;

Session *session_new(void);
void session_free(Session *session);

/* False after GOAWAY, or once the stream ids are used up. */
bool session_takes_requests(Session *session);
/* Whether nghttp2 still wants to read or write. */
bool session_is_live(Session *session);

/* The session borrows the exchange until session_forget(). */
void session_submit(Session *session, Exchange *exchange);
/* Cancels the stream if it is still open. Returns whether that queued a frame to send. */
bool session_forget(Session *session, Exchange *exchange);
/* Ends every open exchange. With `may_retry`, those that were never sent count as refused. */
void session_abort(Session *session, const GError *failure, bool may_retry);

void session_ping(Session *session);

/* Appends some of what is waiting to be sent. */
bool session_produce(Session *session, GByteArray *out, GError **error);
bool session_consume(Session *session, const uint8_t *bytes, size_t size, GError **error);
