#include "api/fault.h"

#include "base/builder.h"
#include "base/error.h"

G_DEFINE_QUARK(hearth_fault, fault_error)

/* The types are the names of Heat's exceptions, which clients match. */
static const struct {
  unsigned status;
  const char *title, *type;
} faults[] = {
    [FAULT_BAD_REQUEST] = {400, "Bad Request", "HTTPBadRequest"},
    [FAULT_INVALID_STACK] = {400, "Bad Request", "StackValidationFailed"},
    [FAULT_MISSING_PARAMETER] = {400, "Bad Request", "UserParameterMissing"},
    [FAULT_UNKNOWN_PARAMETER] = {400, "Bad Request", "UnknownUserParameter"},
    [FAULT_BAD_REFERENCE] = {400, "Bad Request", "InvalidTemplateReference"},
    [FAULT_AMBIGUOUS_ID] = {400, "Bad Request", "PhysicalResourceIDAmbiguity"},
    [FAULT_NOT_SUPPORTED] = {400, "Bad Request", "NotSupported"},
    [FAULT_UNAUTHORIZED] = {401, "Unauthorized", "HTTPUnauthorized"},
    [FAULT_FORBIDDEN] = {403, "Forbidden", "Forbidden"},
    [FAULT_NO_ROUTE] = {404, "Not Found", "HTTPNotFound"},
    [FAULT_NOT_FOUND] = {404, "Not Found", "EntityNotFound"},
    [FAULT_NO_RESOURCE] = {404, "Not Found", "ResourceNotFound"},
    [FAULT_NO_PART] = {404, "Not Found", "NotFound"},
    [FAULT_METHOD] = {405, "Method Not Allowed", "HTTPMethodNotAllowed"},
    [FAULT_STACK_EXISTS] = {409, "Conflict", "StackExists"},
    [FAULT_IN_PROGRESS] = {409, "Conflict", "ActionInProgress"},
    [FAULT_TOO_LARGE] = {413, "Content Too Large", "RequestLimitExceeded"},
    [FAULT_MEDIA_TYPE] = {415, "Unsupported Media Type", "HTTPUnsupportedMediaType"},
    [FAULT_INTERNAL] = {500, "Internal Server Error", "HTTPInternalServerError"},
    [FAULT_NOT_IMPLEMENTED] = {501, "Not Implemented", "HTTPNotImplemented"},
    [FAULT_UNAVAILABLE] = {503, "Service Unavailable", "HTTPServiceUnavailable"},
};

bool refuse(GError **error, Fault fault, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(FAULT_ERROR, fault, format, arguments));
  va_end(arguments);
  return false;
}

static Fault fault_of(const GError *error) {
  if (error->domain == FAULT_ERROR)
    return error->code;
  switch (error->domain == HEARTH_ERROR ? (ErrorCode)error->code : ERROR_DATABASE) {
  case ERROR_NOT_FOUND:
    return FAULT_NOT_FOUND;
  case ERROR_BUSY:
    return FAULT_IN_PROGRESS;
  case ERROR_DATABASE:
    return FAULT_INTERNAL;
  default:
    return FAULT_BAD_REQUEST;
  }
}

unsigned fault_status(const GError *error) { return faults[fault_of(error)].status; }

bool fault_is_server_error(const GError *error) {
  return fault_of(error) == FAULT_INTERNAL || fault_of(error) == FAULT_UNAVAILABLE;
}

Value *fault_body(const GError *error) {
  Fault fault = fault_of(error);
  g_autoptr(Value) message = value_string_take(g_utf8_make_valid(error->message, -1));
  g_auto(Builder) cause = {0};
  g_auto(Builder) fields = {0};
  builder_set(&cause, "type", value_string(faults[fault].type));
  builder_set(&cause, "message", value_ref(message));
  builder_set(&cause, "traceback", NULL);
  builder_set(&fields, "code", value_integer(faults[fault].status));
  builder_set(&fields, "title", value_string(faults[fault].title));
  builder_set(&fields, "explanation", value_ref(message));
  builder_set(&fields, "error", builder_map(&cause));
  return builder_map(&fields);
}
