/* API errors as GErrors, and their conversion to Heat's error body. */
#pragma once

#include "base/value.h"

#define FAULT_ERROR (fault_error_quark())
GQuark fault_error_quark(void);

typedef enum {
  FAULT_BAD_REQUEST,
  FAULT_INVALID_STACK,
  FAULT_MISSING_PARAMETER,
  FAULT_UNKNOWN_PARAMETER,
  FAULT_BAD_REFERENCE,
  FAULT_AMBIGUOUS_ID,
  FAULT_NOT_SUPPORTED,
  FAULT_UNAUTHORIZED,
  FAULT_FORBIDDEN,
  FAULT_NO_ROUTE,
  FAULT_NOT_FOUND,
  FAULT_NO_RESOURCE,
  FAULT_NO_PART,
  FAULT_METHOD,
  FAULT_STACK_EXISTS,
  FAULT_IN_PROGRESS,
  FAULT_TOO_LARGE,
  FAULT_MEDIA_TYPE,
  FAULT_INTERNAL,
  FAULT_NOT_IMPLEMENTED,
  FAULT_UNAVAILABLE,
} Fault;

/* Gives false, for the caller to return. */
bool refuse(GError **error, Fault fault, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These take the engine's errors too. */
unsigned fault_status(const GError *error);
bool fault_is_server_error(const GError *error); /* a server error, which is logged too */
Value *fault_body(const GError *error);
