/* The GError domain for failed operations. Problems in templates are diagnostics instead. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

#define HEARTH_ERROR (hearth_error_quark())
GQuark hearth_error_quark(void);

typedef enum {
  ERROR_FAILED,
  ERROR_INVALID, /* the input is wrong */
  ERROR_NOT_FOUND,
  ERROR_LIMIT,
  ERROR_PLUGIN,
  ERROR_DATABASE,
  ERROR_BUSY,
  ERROR_REFUSED,
} ErrorCode;

/* Each sets the error, and gives what a failing function returns. */
bool fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void *fail_null(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

G_END_DECLS
