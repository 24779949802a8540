/* The protobuf wire format, by field number: enough for a few messages without generated code. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

/* Writing. A message is a byte array; a repeated field is put several times. */

/* For int32, int64, uint32, uint64, bool and enums. Zero is written too. */
void proto_put_int(GByteArray *message, unsigned field, int64_t value);
void proto_put_bytes(GByteArray *message, unsigned field, const void *data, size_t size);
/* NULL puts nothing. */
void proto_put_string(GByteArray *message, unsigned field, const char *text);
/* What is put between the two makes a nested message. proto_end() takes what proto_begin() gave. */
size_t proto_begin(GByteArray *message, unsigned field);
void proto_end(GByteArray *message, size_t begun);

/* Reading. An absent field reads as zero or empty, so lookups chain; of several, the last counts.
 * So does a malformed one, or one of the wrong wire type, which also sets `*malformed`: read all
 * that you need, then look at the flag once. */

/* A borrowed view of a message, or of a string or bytes field. */
typedef struct {
  const uint8_t *data;
  size_t size;
  bool *malformed;
} Proto;

/* Both arguments must outlive every view. The flag is only ever set, never cleared. */
Proto proto_open(GBytes *bytes, bool *malformed);
bool proto_has(Proto message, unsigned field);
int64_t proto_int(Proto message, unsigned field);
/* A nested message, a string or bytes. */
Proto proto_get(Proto message, unsigned field);
/* Copies, never NULL. In the string, NULs and invalid UTF-8 become U+FFFD. */
char *proto_dup_string(Proto message, unsigned field);
GBytes *proto_dup_bytes(Proto message, unsigned field);
/* Steps through a repeated message, string or bytes field, using `rest` up:
 *   for (Proto rest = message, item; proto_next(&rest, 3, &item);) */
bool proto_next(Proto *rest, unsigned field, Proto *item);

G_END_DECLS
