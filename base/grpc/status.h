/* A call's error has its gRPC status as the code, and the server's words as the message. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

#define GRPC_ERROR (grpc_error_quark())
GQuark grpc_error_quark(void);

typedef enum {
  GRPC_OK,
  GRPC_CANCELLED,
  GRPC_UNKNOWN,
  GRPC_INVALID_ARGUMENT,
  GRPC_DEADLINE_EXCEEDED,
  GRPC_NOT_FOUND,
  GRPC_ALREADY_EXISTS,
  GRPC_PERMISSION_DENIED,
  GRPC_RESOURCE_EXHAUSTED,
  GRPC_FAILED_PRECONDITION,
  GRPC_ABORTED,
  GRPC_OUT_OF_RANGE,
  GRPC_UNIMPLEMENTED,
  GRPC_INTERNAL,
  GRPC_UNAVAILABLE, /* also: no connection, or it was lost */
  GRPC_DATA_LOSS,
  GRPC_UNAUTHENTICATED,
} GrpcStatus;

/* Sets the error, and gives false. */
bool grpc_fail(GError **error, GrpcStatus status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The gRPC status that stands for an HTTP status, or for an HTTP/2 stream reset. */
GrpcStatus grpc_status_of_http(unsigned http_status);
GrpcStatus grpc_status_of_reset(guint32 http2_error);

G_END_DECLS
