#include "plugins/terraform/object.h"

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

Object object_copy_string(Zone *zone, const char *text) {
  size_t size = strlen(text);
  return object_string(memcpy(allocate(zone, size + 1), text, size + 1), size);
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
  Object copy = object_is_map(container) ? object_map(zone, count) : object_array(zone, count);
  for (size_t i = 0; i < count; i++)
    if (object_is_map(container))
      copy.via.map.ptr[i] = container.via.map.ptr[i];
    else
      copy.via.array.ptr[i] = container.via.array.ptr[i];
  return copy;
}

size_t object_count(Object container) {
  if (object_is_map(container))
    return container.via.map.size;
  return object_is_array(container) ? container.via.array.size : 0;
}

Object *object_slot(Object container, size_t index) {
  return object_is_map(container) ? &container.via.map.ptr[index].val
                                  : &container.via.array.ptr[index];
}

Object object_item(Object container, size_t index) {
  return index < object_count(container) ? *object_slot(container, index) : OBJECT_NULL;
}

Object object_key(Object map, size_t index) {
  return object_is_map(map) && index < map.via.map.size ? map.via.map.ptr[index].key : OBJECT_NULL;
}

size_t object_find(Object map, Object key) {
  size_t i = 0;
  while (i < object_count(map) && !msgpack_object_equal(object_key(map, i), key))
    i++;
  return i;
}

Object object_lookup(Object map, Object key) { return object_item(map, object_find(map, key)); }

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
  if (!object_is_array(pair) || object_count(pair) != 2 || type.type != MSGPACK_OBJECT_BIN)
    return NULL;
  return shape_from_type(type.via.bin.ptr, type.via.bin.size);
}

Typed typed_unwrap(Typed value, Shape **actual) {
  *actual = value.shape->kind == SHAPE_DYNAMIC ? object_dynamic_shape(value.object) : NULL;
  return *actual ? (Typed){*actual, object_item(value.object, 1)} : value;
}

Object object_rewrite(Zone *zone, const Shape *shape, Object object, Rewrite *rewrite) {
  object = rewrite(zone, shape, object);
  if (!object_count(object))
    return object;
  g_autoptr(Shape) actual = shape->kind == SHAPE_DYNAMIC ? object_dynamic_shape(object) : NULL;
  Object copy = object_copy(zone, object);
  for (size_t i = 0; i < object_count(object); i++) {
    const Shape *inner = actual && i == 1 ? actual : object_entry_shape(shape, object, i);
    if (inner)
      *object_slot(copy, i) = object_rewrite(zone, inner, object_item(object, i), rewrite);
  }
  return copy;
}

Object object_unknowns_to_null(Zone *zone, Object object) {
  if (!object_count(object))
    return object_is_unknown(object) ? OBJECT_NULL : object;
  Object settled = object_copy(zone, object);
  for (size_t i = 0; i < object_count(object); i++)
    *object_slot(settled, i) = object_unknowns_to_null(zone, object_item(object, i));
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
