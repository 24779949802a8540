/* A gRPC client: blocking calls from any number of threads, over one HTTP/2 connection. */
#pragma once

#include "base/grpc/status.h"

#include <gio/gio.h>

G_BEGIN_DECLS

#define GRPC_MAX_MESSAGE_SIZE ((size_t)256 << 20)

typedef struct {
  const char *address; /* "HOST:PORT" or "unix:PATH" */
  bool tls;
  const char *ca_file;        /* nullable: PEM certificates to trust instead of the system's */
  const char *const *headers; /* nullable: name, value, name, value, NULL; sent with every call */
  /* Sends a PING after this much silence, and disconnects if half as long again brings no reply. 0
   * disables it. */
  unsigned keepalive_ms;
} GrpcOptions;

typedef struct GrpcChannel GrpcChannel;

/* Checks and copies the options. A call dials whenever there is no usable connection. */
GrpcChannel *grpc_channel_new(const GrpcOptions *options, GError **error);
/* Gives a header of the options another value, for the calls that begin from now on. */
bool grpc_channel_set_header(GrpcChannel *channel, const char *name, const char *value,
                             GError **error);
/* No grpc_call() may be running. */
void grpc_channel_free(GrpcChannel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GrpcChannel, grpc_channel_free)

/* Calls "/package.Service/Method" and waits for the answer. A NULL request is an empty one, a
 * timeout of 0 is none, and `cancellable` is nullable. A request is sent again only if the server
 * said that it had not begun on it. */
GBytes *grpc_call(GrpcChannel *channel, const char *method, const GByteArray *request,
                  unsigned timeout_ms, GCancellable *cancellable, GError **error);

/* Opens a server stream with an empty request, and discards what comes for as long as the
 * connection lasts. Waits only for the connection. */
bool grpc_drain(GrpcChannel *channel, const char *method, GError **error);

G_END_DECLS
