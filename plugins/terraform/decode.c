#include "plugins/terraform/decode.h"

typedef struct {
  HearthCall *call;
  const Secrets *secrets;
  bool is_property;
} Decoder;

/* What is not UTF-8 becomes U+FFFD here, though not in the stored state. NUL stays. */
static const HearthValue *decode_text(const Decoder *decoder, msgpack_object_str text) {
  g_autoptr(GString) valid = g_string_sized_new(text.size);
  for (size_t done = 0; done < text.size;) {
    const char *start = text.ptr + done, *end;
    g_utf8_validate_len(start, text.size - done, &end);
    g_string_append_len(valid, start, end - start);
    done += end - start;
    if (done < text.size)
      g_string_append_unichar(valid, text.ptr[done++] ? 0xFFFD : 0);
  }
  const HearthValue *value = host->make_string(decoder->call, valid->str, valid->len);
  return host->mark(decoder->call, value, secrets_are_in(decoder->secrets, text.ptr, text.size));
}

static const HearthValue *decode_number(const Decoder *decoder, Object number) {
  HearthCall *call = decoder->call;
  if (number.type == MSGPACK_OBJECT_STR) {
    const HearthValue *value = host->parse_number(call, number.via.str.ptr, number.via.str.size);
    return value ? value : decode_text(decoder, number.via.str);
  }
  if (number.type == MSGPACK_OBJECT_FLOAT32 || number.type == MSGPACK_OBJECT_FLOAT64)
    return host->make_float(call, number.via.f64);
  if (number.type == MSGPACK_OBJECT_NEGATIVE_INTEGER || number.via.u64 <= INT64_MAX)
    return host->make_integer(call, number.via.i64);
  g_autofree char *digits = g_strdup_printf("%ju", (uintmax_t)number.via.u64);
  return host->parse_number(call, digits, strlen(digits));
}

static const HearthValue *decode(const Decoder *decoder, const Shape *shape, Object object);

static const HearthValue *decode_entries(const Decoder *decoder, const Shape *shape,
                                         Object container) {
  bool is_map = container.type == MSGPACK_OBJECT_MAP;
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (size_t i = 0; i < object_count(container); i++) {
    const Shape *inner = object_entry_shape(shape, container, i);
    Object key = object_key(container, i), item = object_item(container, i);
    if (!inner || (is_map && key.type != MSGPACK_OBJECT_STR))
      return host->fail(decoder->call, "the provider's answer does not fit its own schema");
    bool is_member = shape->kind == SHAPE_OBJECT;
    if (decoder->is_property && is_member && (object_is_null(item) || !shape_is_settable(inner)))
      continue;
    if (is_map)
      g_ptr_array_add(parts, (gpointer)(is_member ? make_text(decoder->call, inner->name)
                                                  : decode_text(decoder, key.via.str)));
    g_ptr_array_add(parts, (gpointer)decode(decoder, inner, item));
  }
  const HearthValue *const *values = (const HearthValue *const *)parts->pdata;
  return is_map ? host->make_map(decoder->call, values, parts->len / 2)
                : host->make_list(decoder->call, values, parts->len);
}

static const HearthValue *decode_unmarked(const Decoder *decoder, const Shape *shape,
                                          Object object) {
  g_autoptr(Shape) actual = shape->kind == SHAPE_DYNAMIC ? object_dynamic_shape(object) : NULL;
  if (actual)
    return decode(decoder, actual, object_item(object, 1));
  switch (object.type) {
  case MSGPACK_OBJECT_NIL:
    return host->make_null(decoder->call);
  case MSGPACK_OBJECT_EXT:
    return host->make_unknown(decoder->call);
  case MSGPACK_OBJECT_BOOLEAN:
    return host->make_boolean(decoder->call, object.via.boolean);
  case MSGPACK_OBJECT_ARRAY:
  case MSGPACK_OBJECT_MAP:
    return decode_entries(decoder, shape, object);
  case MSGPACK_OBJECT_BIN:
    return decode_text(decoder, (msgpack_object_str){object.via.bin.size, object.via.bin.ptr});
  case MSGPACK_OBJECT_STR:
    return shape->kind == SHAPE_NUMBER ? decode_number(decoder, object)
                                       : decode_text(decoder, object.via.str);
  default:
    return decode_number(decoder, object);
  }
}

static const HearthValue *decode(const Decoder *decoder, const Shape *shape, Object object) {
  const HearthValue *value = decode_unmarked(decoder, shape, object);
  return shape->sensitive ? host->mark(decoder->call, value, true) : value;
}

/* An attribute is secret if the property that set it is. A computed one is secret if the provider
 * was given a secret in an attribute that it does not mark sensitive. */
static const HearthValue *decode_member(Session *session, const Shape *member, Object object,
                                        bool is_property) {
  HearthCall *call = session->call;
  const HearthValue *given =
      get_marked(call, host->field(call, HEARTH_FIELD_PROPERTIES), member->name);
  const HearthValue *value =
      decode(&(Decoder){call, &session->secrets, is_property}, member, object);
  bool has_undeclared = session->secrets.has_undeclared;
  bool is_secret = has_undeclared && !object_is_null(object) &&
                   (host->kind(call, given) <= HEARTH_NULL || host->is_secret(call, given));
  return is_secret ? host->mark(call, value, true) : value;
}

const HearthValue *decode_property(Session *session, const Shape *member, Object object) {
  return decode_member(session, member, object, true);
}

const HearthValue *decode_attributes(Session *session, Object state) {
  const Shape *shape = session->type->shape;
  g_autofree const HearthValue **pairs = g_new(const HearthValue *, 2 * shape_count(shape) + 1);
  secrets_note_object(&session->secrets, shape, state);
  for (size_t i = 0; i < shape_count(shape); i++) {
    const Shape *member = shape_at(shape, i);
    pairs[2 * i] = make_text(session->call, member->name);
    pairs[2 * i + 1] = decode_member(session, member, object_get(state, member->name), false);
  }
  return host->make_map(session->call, pairs, shape_count(shape));
}

const HearthValue *decode_result(Session *session, const Shape *shape, Object result) {
  return decode(&(Decoder){session->call, &session->secrets, false}, shape, result);
}
