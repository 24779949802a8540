#include "base/grpc/proto.h"

#include <string.h>

typedef enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_SIZED = 2, WIRE_FIXED32 = 5 } WireType;

enum { LONGEST_VARINT = 10, TYPE_BITS = 3, LAST_FIELD = (1 << 29) - 1 };

static size_t encode_varint(uint8_t out[LONGEST_VARINT], uint64_t value) {
  size_t size = 0;
  for (; value >= 0x80; value >>= 7)
    out[size++] = (uint8_t)(value | 0x80);
  out[size++] = (uint8_t)value;
  return size;
}

static void put_varint(GByteArray *message, uint64_t value) {
  uint8_t bytes[LONGEST_VARINT];
  g_byte_array_append(message, bytes, encode_varint(bytes, value));
}

static void put_tag(GByteArray *message, unsigned field, WireType type) {
  put_varint(message, (uint64_t)field << TYPE_BITS | type);
}

void proto_put_int(GByteArray *message, unsigned field, int64_t value) {
  put_tag(message, field, WIRE_VARINT);
  put_varint(message, (uint64_t)value);
}

void proto_put_bytes(GByteArray *message, unsigned field, const void *data, size_t size) {
  put_tag(message, field, WIRE_SIZED);
  put_varint(message, size);
  g_byte_array_append(message, data, size);
}

void proto_put_string(GByteArray *message, unsigned field, const char *text) {
  if (text)
    proto_put_bytes(message, field, text, strlen(text));
}

size_t proto_begin(GByteArray *message, unsigned field) {
  put_tag(message, field, WIRE_SIZED);
  return message->len;
}

void proto_end(GByteArray *message, size_t begun) {
  uint8_t prefix[LONGEST_VARINT];
  size_t size = message->len - begun;
  size_t shift = encode_varint(prefix, size);
  g_byte_array_set_size(message, message->len + shift);
  memmove(message->data + begun + shift, message->data + begun, size);
  memcpy(message->data + begun, prefix, shift);
}

typedef struct {
  uint64_t number; /* of a varint */
  Proto bytes;     /* of any other type */
} Field;

static bool take_bytes(Proto *rest, uint64_t size, Proto *out) {
  if (size > rest->size)
    return false;
  *out = (Proto){rest->data, size, rest->malformed};
  rest->data += size;
  rest->size -= size;
  return true;
}

static bool take_varint(Proto *rest, uint64_t *out) {
  Proto taken;
  *out = 0;
  for (size_t i = 0; i < MIN(rest->size, LONGEST_VARINT); i++) {
    *out |= (uint64_t)(rest->data[i] & 0x7f) << (7 * i);
    if (rest->data[i] < 0x80)
      return take_bytes(rest, i + 1, &taken);
  }
  return false;
}

static bool take_field(Proto *rest, uint64_t *number, WireType *type, Field *out) {
  uint64_t tag;
  if (!take_varint(rest, &tag))
    return false;
  *number = tag >> TYPE_BITS;
  *type = tag & ((1 << TYPE_BITS) - 1);
  if (!*number || *number > LAST_FIELD)
    return false;
  switch (*type) {
  case WIRE_VARINT:
    return take_varint(rest, &out->number);
  case WIRE_SIZED:
    return take_varint(rest, &out->number) && take_bytes(rest, out->number, &out->bytes);
  case WIRE_FIXED64:
    return take_bytes(rest, sizeof(uint64_t), &out->bytes);
  case WIRE_FIXED32:
    return take_bytes(rest, sizeof(uint32_t), &out->bytes);
  }
  return false; /* groups, which proto3 does not have */
}

static bool give_up(Proto *rest) {
  *rest->malformed = true;
  rest->size = 0;
  return false;
}

static bool seek(Proto *rest, unsigned field, WireType *type, Field *out) {
  for (uint64_t number; rest->size;) {
    if (!take_field(rest, &number, type, out))
      return give_up(rest);
    if (number == field)
      return true;
  }
  return false;
}

static bool seek_typed(Proto *rest, unsigned field, WireType wanted, Field *out) {
  WireType type = wanted;
  return seek(rest, field, &type, out) && (type == wanted || give_up(rest));
}

static Field find_last(Proto message, unsigned field, WireType type) {
  Field last = {.bytes = {(const uint8_t *)"", 0, message.malformed}};
  for (Field next = last; seek_typed(&message, field, type, &next);)
    last = next;
  return last;
}

Proto proto_open(GBytes *bytes, bool *malformed) {
  return (Proto){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), malformed};
}

bool proto_has(Proto message, unsigned field) {
  WireType type;
  return seek(&message, field, &type, &(Field){0});
}

int64_t proto_int(Proto message, unsigned field) {
  return (int64_t)find_last(message, field, WIRE_VARINT).number;
}

Proto proto_get(Proto message, unsigned field) {
  return find_last(message, field, WIRE_SIZED).bytes;
}

char *proto_dup_string(Proto message, unsigned field) {
  Proto text = proto_get(message, field);
  return g_utf8_make_valid((const char *)text.data, (gssize)text.size);
}

GBytes *proto_dup_bytes(Proto message, unsigned field) {
  Proto bytes = proto_get(message, field);
  return g_bytes_new(bytes.data, bytes.size);
}

bool proto_next(Proto *rest, unsigned field, Proto *item) {
  Field next = {0};
  if (!seek_typed(rest, field, WIRE_SIZED, &next))
    return false;
  *item = next.bytes;
  return true;
}
