#include "plugins/terraform/object.h"

#include <math.h>

static bool is_map(Object object) { return object.type == MSGPACK_OBJECT_MAP; }
static bool is_array(Object object) { return object.type == MSGPACK_OBJECT_ARRAY; }

bool object_has_unknown(Object object) {
  for (size_t i = 0; i < object_count(object); i++)
    if (object_has_unknown(object_item(object, i)))
      return true;
  return object_is_unknown(object);
}

Object object_string(const char *text, size_t size) {
  return (Object){.type = MSGPACK_OBJECT_STR, .via.str = {size, text}};
}

static void *allocate(Zone *zone, size_t size) {
  void *memory = msgpack_zone_malloc(zone, size);
  if (!memory)
    g_error("out of memory");
  return memset(memory, 0, size);
}

Object object_array(Zone *zone, size_t count) {
  return (Object){.type = MSGPACK_OBJECT_ARRAY,
                  .via.array = {count, allocate(zone, count * sizeof(Object))}};
}

Object object_map(Zone *zone, size_t count) {
  return (Object){.type = MSGPACK_OBJECT_MAP,
                  .via.map = {count, allocate(zone, count * sizeof(msgpack_object_kv))}};
}

Object object_copy(Zone *zone, Object container) {
  size_t count = object_count(container);
  Object copy = is_map(container) ? object_map(zone, count) : object_array(zone, count);
  for (size_t i = 0; i < count; i++)
    if (is_map(container))
      copy.via.map.ptr[i] = container.via.map.ptr[i];
    else
      copy.via.array.ptr[i] = container.via.array.ptr[i];
  return copy;
}

size_t object_count(Object container) {
  if (is_map(container))
    return container.via.map.size;
  return is_array(container) ? container.via.array.size : 0;
}

Object *object_slot(Object container, size_t index) {
  return is_map(container) ? &container.via.map.ptr[index].val : &container.via.array.ptr[index];
}

Object object_item(Object container, size_t index) {
  return index < object_count(container) ? *object_slot(container, index) : OBJECT_NULL;
}

Object object_key(Object map, size_t index) {
  return is_map(map) && index < map.via.map.size ? map.via.map.ptr[index].key : OBJECT_NULL;
}

static const Object *find_entry(Object map, Object key) {
  for (size_t i = 0; is_map(map) && i < map.via.map.size; i++)
    if (msgpack_object_equal(object_key(map, i), key))
      return object_slot(map, i);
  return NULL;
}

Object object_lookup(Object map, Object key) {
  const Object *found = find_entry(map, key);
  return found ? *found : OBJECT_NULL;
}

Object object_get(Object map, const char *key) {
  return object_lookup(map, object_string(key, strlen(key)));
}

const Shape *object_entry_shape(const Shape *shape, Object container, size_t index) {
  Object key = object_key(container, index);
  if (shape->kind != SHAPE_OBJECT)
    return shape_item(shape, index);
  return key.type == MSGPACK_OBJECT_STR ? shape_member(shape, key.via.str.ptr, key.via.str.size)
                                        : NULL;
}

Shape *object_dynamic_shape(Object pair) {
  Object type = object_item(pair, 0);
  if (!is_array(pair) || object_count(pair) != 2 || type.type != MSGPACK_OBJECT_BIN)
    return NULL;
  return shape_from_type(type.via.bin.ptr, type.via.bin.size);
}

/* A number travels as an integer, as a float, or as text if neither holds it. */
static long double number_of(Object number) {
  switch (number.type) {
  case MSGPACK_OBJECT_POSITIVE_INTEGER:
    return number.via.u64;
  case MSGPACK_OBJECT_NEGATIVE_INTEGER:
    return number.via.i64;
  case MSGPACK_OBJECT_FLOAT32:
  case MSGPACK_OBJECT_FLOAT64:
    return number.via.f64;
  case MSGPACK_OBJECT_STR: {
    g_autofree char *text = g_strndup(number.via.str.ptr, number.via.str.size);
    return g_ascii_strtod(text, NULL);
  }
  default:
    return NAN;
  }
}

static bool is_blank(Object object) {
  if (object.type == MSGPACK_OBJECT_STR)
    return !object.via.str.size;
  if (object.type == MSGPACK_OBJECT_BOOLEAN)
    return !object.via.boolean;
  return is_map(object) || is_array(object) ? !object_count(object) : number_of(object) == 0;
}

static bool sets_equal(const Shape *element, Object a, Object b, Likeness likeness) {
  size_t count = object_count(a);
  g_autofree bool *is_taken = g_new0(bool, count + 1);
  for (size_t i = 0; i < count; i++) {
    size_t j = 0;
    while (j < count &&
           (is_taken[j] || !object_equal(element, object_item(a, i), object_item(b, j), likeness)))
      j++;
    if (j == count)
      return false;
    is_taken[j] = true;
  }
  return true;
}

static bool entries_equal(const Shape *shape, Object a, Object b, Likeness likeness) {
  for (size_t i = 0; i < object_count(a); i++) {
    const Shape *inner = object_entry_shape(shape, a, i);
    const Object *other = is_map(a) ? find_entry(b, object_key(a, i)) : object_slot(b, i);
    if (!inner || !other || !object_equal(inner, object_item(a, i), *other, likeness))
      return false;
  }
  return true;
}

bool object_equal(const Shape *shape, Object a, Object b, Likeness likeness) {
  if (object_is_unknown(a) || object_is_unknown(b))
    return false;
  if (object_is_null(a) || object_is_null(b))
    return a.type == b.type || (likeness == ROUGHLY && is_blank(object_is_null(a) ? b : a));
  if (shape->kind == SHAPE_NUMBER && a.type != b.type)
    return number_of(a) == number_of(b);
  if (!is_map(a) && !is_array(a))
    return msgpack_object_equal(a, b);
  if (a.type != b.type || object_count(a) != object_count(b))
    return false;
  if (shape->kind == SHAPE_DYNAMIC) {
    g_autoptr(Shape) actual = object_dynamic_shape(a);
    return actual && object_equal(actual, object_item(a, 1), object_item(b, 1), likeness);
  }
  return shape->kind == SHAPE_SET ? sets_equal(shape->element, a, b, likeness)
                                  : entries_equal(shape, a, b, likeness);
}

bool object_differs_in(const Shape *member, Object a, Object b, Likeness likeness) {
  return !object_equal(member, object_get(a, member->name), object_get(b, member->name), likeness);
}

/* A set's elements have no keys. The prior one is any that the configured one could have become. */
static Object take_counterpart(Zone *zone, const Shape *element, Object prior, Object config,
                               bool *is_taken) {
  for (size_t i = 0; element->kind == SHAPE_OBJECT && i < object_count(prior); i++) {
    Object candidate = object_item(prior, i);
    if (!is_taken[i] && object_equal(element, object_propose(zone, element, candidate, config),
                                     candidate, EXACTLY)) {
      is_taken[i] = true;
      return candidate;
    }
  }
  return OBJECT_NULL;
}

Object object_propose(Zone *zone, const Shape *shape, Object prior, Object config) {
  if (shape->write_only)
    return OBJECT_NULL;
  if (object_is_null(config) && shape->computed)
    return prior;
  if (!object_count(config) || shape->kind == SHAPE_DYNAMIC)
    return config;
  g_autofree bool *is_taken = g_new0(bool, object_count(prior) + 1);
  Object proposed = object_copy(zone, config);
  for (size_t i = 0; i < object_count(config); i++) {
    const Shape *inner = object_entry_shape(shape, config, i);
    Object *slot = object_slot(proposed, i);
    Object before = shape->kind == SHAPE_SET ? take_counterpart(zone, inner, prior, *slot, is_taken)
                    : is_map(config)         ? object_lookup(prior, object_key(config, i))
                                             : object_item(prior, i);
    *slot = object_propose(zone, inner, before, *slot);
  }
  return proposed;
}

Object object_settle(Zone *zone, Object object) {
  if (!object_count(object))
    return object_is_unknown(object) ? OBJECT_NULL : object;
  Object settled = object_copy(zone, object);
  for (size_t i = 0; i < object_count(object); i++)
    *object_slot(settled, i) = object_settle(zone, object_item(object, i));
  return settled;
}

bool object_unpack(Zone *zone, Proto bytes, Object *object) {
  return msgpack_unpack((const char *)bytes.data, bytes.size, NULL, zone, object) ==
         MSGPACK_UNPACK_SUCCESS;
}

static int append_packed(void *out, const char *bytes, size_t size) {
  g_byte_array_append(out, (const guint8 *)bytes, size);
  return 0;
}

GBytes *object_pack(Object object) {
  GByteArray *out = g_byte_array_new();
  msgpack_pack_object(&(msgpack_packer){out, append_packed}, object);
  return g_byte_array_free_to_bytes(out);
}

static void append_json_string(GString *out, msgpack_object_str text) {
  g_string_append_c(out, '"');
  for (size_t i = 0; i < text.size; i++) {
    guchar byte = text.ptr[i];
    if (byte < ' ' || byte == '"' || byte == '\\')
      g_string_append_printf(out, "\\u%04x", byte);
    else
      g_string_append_c(out, byte);
  }
  g_string_append_c(out, '"');
}

static void append_json(GString *out, Object object);

static void append_json_entries(GString *out, Object container) {
  Object type = object_item(container, 0);
  if (is_array(container) && type.type == MSGPACK_OBJECT_BIN) {
    g_string_append_printf(out, "{\"type\":%.*s,\"value\":", (int)type.via.bin.size,
                           type.via.bin.ptr);
    append_json(out, object_item(container, 1));
    g_string_append_c(out, '}');
    return;
  }
  g_string_append_c(out, is_map(container) ? '{' : '[');
  for (size_t i = 0; i < object_count(container); i++) {
    g_string_append(out, i ? "," : "");
    if (is_map(container)) {
      append_json(out, object_key(container, i));
      g_string_append_c(out, ':');
    }
    append_json(out, object_item(container, i));
  }
  g_string_append_c(out, is_map(container) ? '}' : ']');
}

/* A number that travelled as text stays text, which providers take for a number too. */
static void append_json(GString *out, Object object) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  if (is_map(object) || is_array(object))
    append_json_entries(out, object);
  else if (object.type == MSGPACK_OBJECT_STR)
    append_json_string(out, object.via.str);
  else if (object.type == MSGPACK_OBJECT_BOOLEAN)
    g_string_append(out, object.via.boolean ? "true" : "false");
  else if (object.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
    g_string_append_printf(out, "%ju", (uintmax_t)object.via.u64);
  else if (object.type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
    g_string_append_printf(out, "%jd", (intmax_t)object.via.i64);
  else if (isfinite(number_of(object)))
    g_string_append(out, g_ascii_dtostr(digits, sizeof digits, object.via.f64));
  else
    g_string_append(out, "null");
}

GBytes *object_to_json(Object object) {
  GString *out = g_string_new(NULL);
  append_json(out, object);
  return g_string_free_to_bytes(out);
}
