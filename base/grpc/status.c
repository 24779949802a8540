#include "base/grpc/status.h"

#include <nghttp2/nghttp2.h>

GQuark grpc_error_quark(void) { return g_quark_from_static_string("hearth-grpc-error"); }

bool grpc_fail(GError **error, GrpcStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(GRPC_ERROR, (int)status, format, arguments));
  va_end(arguments);
  return false;
}

GrpcStatus grpc_status_of_http(unsigned http_status) {
  switch (http_status) {
  case 400:
    return GRPC_INTERNAL;
  case 401:
    return GRPC_UNAUTHENTICATED;
  case 403:
    return GRPC_PERMISSION_DENIED;
  case 404:
    return GRPC_UNIMPLEMENTED;
  case 429:
  case 502:
  case 503:
  case 504:
    return GRPC_UNAVAILABLE;
  default:
    return GRPC_UNKNOWN;
  }
}

GrpcStatus grpc_status_of_reset(guint32 http2_error) {
  switch (http2_error) {
  case NGHTTP2_REFUSED_STREAM:
    return GRPC_UNAVAILABLE;
  case NGHTTP2_CANCEL:
    return GRPC_CANCELLED;
  case NGHTTP2_ENHANCE_YOUR_CALM:
    return GRPC_RESOURCE_EXHAUSTED;
  case NGHTTP2_INADEQUATE_SECURITY:
    return GRPC_PERMISSION_DENIED;
  default:
    return GRPC_INTERNAL;
  }
}
