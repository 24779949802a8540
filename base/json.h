/* Values to and from JSON text. */
#pragma once

#include "base/diagnostic.h"
#include "base/limits.h"

G_BEGIN_DECLS

typedef enum {
  JSON_COMPACT = 0,
  JSON_SPACED = 1 << 0, /* a blank after each ',' and ':' */
  JSON_INDENTED = 1 << 1,
  JSON_SORTED = 1 << 2,
  JSON_ASCII = 1 << 3,
  JSON_MASKED = 1 << 4, /* secrets become asterisks */
} JsonStyle;

/* `style` combines JsonStyle flags. An unknown is written {"$unknown": true}. */
void json_append(GString *out, const Value *value, unsigned style);
void json_append_string(GString *out, const char *text, size_t length, unsigned style);

Value *json_parse(const char *text, size_t length, const Limits *limits, GError **error);
/* Also marks where each value stands, and warns of duplicate keys. NULL after an error. */
Value *json_parse_source(Source *source, const Limits *limits, Diagnostics *diagnostics);

G_END_DECLS
