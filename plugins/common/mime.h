/* Multipart messages of text parts, laid out as Python's email package does. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
  char *subtype;
  char *filename;           /* may be NULL */
  char *charset, *encoding; /* of a body that is encoded already; else NULL */
  GString *body;
} MimePart;

/* An array of MimePart, which owns what they hold. */
GArray *mime_parts_new(void);
/* Appends the parts of a message; false if it is not a multipart one. */
bool mime_read(GArray *parts, const char *text, size_t length);
GString *mime_write(const GArray *parts);
