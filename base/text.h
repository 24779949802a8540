/* Values as text: for templates, for messages and for terminals. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

#define SECRET_MASK "******"

/* What Heat makes of a value where it needs a string: `True`, `None`, `['a', 1]`. */
void text_append_plain(GString *out, const Value *value);
Value *text_plain(const Value *value); /* secret if anything in `value` is */

/* Short JSON for a message, with secrets masked. */
char *text_describe(const Value *value);
/* "a string", "a map" ... */
const char *text_kind(const Value *value);

/* Escapes whatever a terminal would act on, and bytes that are not UTF-8. */
void text_append_printable(GString *out, const char *text, size_t length, bool keep_newlines);
bool text_is_utf8(const char *text, size_t length); /* NUL is allowed */

/* The string under `key`; "" unless `map` is a map that has one there. */
const char *text_at_key(const Value *map, const char *key);
/* Two lowercase digits for each byte. */
char *text_hex(const uint8_t *bytes, size_t length);
/* A Unix time in milliseconds as ISO 8601, in UTC and to the second; NULL for 0. */
Value *text_time(int64_t milliseconds);

/* Splits a string at each separator; the empty string gives the empty list. */
Value *text_split(const Value *string, char separator);
/* The position of `text` in a NULL-terminated array, or -1. */
int text_index(const char *const *choices, const Value *text);
/* Quotes a word for a shell command that a message suggests, unless it needs no quotes. */
char *text_for_shell(const char *word);

G_END_DECLS
