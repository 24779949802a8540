#include "plugins/terraform/compare.h"

#include "plugins/terraform/number.h"

static bool is_container(Object object) { return object_is_map(object) || object_is_array(object); }

static bool is_blank(Object object) {
  if (object.type == MSGPACK_OBJECT_STR)
    return !object.via.str.size;
  if (object.type == MSGPACK_OBJECT_BOOLEAN)
    return !object.via.boolean;
  return is_container(object)
             ? !object_count(object)
             : numbers_equal(object, (Object){.type = MSGPACK_OBJECT_POSITIVE_INTEGER});
}

static bool entries_equal(Typed a, size_t in_a, Typed b, size_t in_b, Likeness likeness) {
  Typed entry_a = {object_entry_shape(a.shape, a.object, in_a), object_item(a.object, in_a)};
  Typed entry_b = {object_entry_shape(b.shape, b.object, in_b), object_item(b.object, in_b)};
  return entry_a.shape && entry_b.shape && typed_equal(entry_a, entry_b, likeness);
}

static bool sets_equal(Typed a, Typed b, Likeness likeness) {
  size_t count = object_count(a.object);
  g_autofree bool *is_taken = g_new0(bool, count + 1);
  for (size_t i = 0; i < count; i++) {
    size_t j = 0;
    while (j < count && (is_taken[j] || !entries_equal(a, i, b, j, likeness)))
      j++;
    if (j == count)
      return false;
    is_taken[j] = true;
  }
  return true;
}

static bool containers_equal(Typed a, Typed b, Likeness likeness) {
  size_t count = object_count(a.object);
  bool is_set = a.shape->kind == SHAPE_SET || b.shape->kind == SHAPE_SET;
  if (is_set && likeness == AS_PLANNED && object_has_unknown(a.object))
    return true; /* its elements cannot be paired, and some may turn out to be one */
  if (a.object.type != b.object.type || count != object_count(b.object))
    return false;
  if (is_set)
    return sets_equal(a, b, likeness);
  for (size_t i = 0; i < count; i++) {
    size_t j = object_is_map(a.object) ? object_find(b.object, object_key(a.object, i)) : i;
    if (j == count || !entries_equal(a, i, b, j, likeness))
      return false;
  }
  return true;
}

bool typed_equal(Typed a, Typed b, Likeness likeness) {
  g_autoptr(Shape) actual_a = NULL, actual_b = NULL;
  a = typed_unwrap(a, &actual_a);
  b = typed_unwrap(b, &actual_b);
  if (object_is_unknown(a.object) || object_is_unknown(b.object))
    return likeness == AS_PLANNED && object_is_unknown(a.object);
  if (object_is_null(a.object) || object_is_null(b.object))
    return a.object.type == b.object.type ||
           (likeness == ROUGHLY && is_blank(object_is_null(a.object) ? b.object : a.object));
  if (is_container(a.object))
    return containers_equal(a, b, likeness);
  if (a.shape->kind != b.shape->kind)
    return false;
  return a.shape->kind == SHAPE_NUMBER ? numbers_equal(a.object, b.object)
                                       : msgpack_object_equal(a.object, b.object);
}

bool object_equal(const Shape *shape, Object a, Object b, Likeness likeness) {
  return typed_equal((Typed){shape, a}, (Typed){shape, b}, likeness);
}

bool object_differs_in(const Shape *member, Object a, Object b, Likeness likeness) {
  return !object_equal(member, object_get(a, member->name), object_get(b, member->name), likeness);
}
