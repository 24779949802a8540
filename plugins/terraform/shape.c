#include "plugins/terraform/shape.h"

#include <yajl/yajl_tree.h>

/* Field numbers. */
enum { BLOCK_ATTRIBUTES = 2, BLOCK_BLOCKS = 3, BLOCK_DESCRIPTION = 4 };
enum {
  ATTRIBUTE_NAME = 1,
  ATTRIBUTE_TYPE = 2,
  ATTRIBUTE_DESCRIPTION = 3,
  ATTRIBUTE_REQUIRED = 4,
  ATTRIBUTE_OPTIONAL = 5,
  ATTRIBUTE_COMPUTED = 6,
  ATTRIBUTE_SENSITIVE = 7,
  ATTRIBUTE_WRITE_ONLY_5 = 10,
  ATTRIBUTE_NESTED_6 = 10,
  ATTRIBUTE_WRITE_ONLY_6 = 11,
};
enum { NESTED_NAME = 1, NESTED_BLOCK = 2, NESTED_NESTING = 3, NESTED_MIN = 4, NESTED_MAX = 5 };
enum { OBJECT_ATTRIBUTES = 1, OBJECT_NESTING = 3 };

enum { NESTING_SINGLE = 1, NESTING_LIST, NESTING_SET, NESTING_MAP, NESTING_GROUP };

void shape_free(Shape *shape) {
  g_clear_pointer(&shape->element, shape_free);
  g_clear_pointer(&shape->members, g_ptr_array_unref);
  g_free(shape->name);
  g_free(shape->description);
  g_free(shape);
}

static Shape *shape_new(ShapeKind kind) {
  Shape *shape = g_new0(Shape, 1);
  shape->kind = kind;
  if (kind == SHAPE_OBJECT || kind == SHAPE_TUPLE)
    shape->members = g_ptr_array_new_with_free_func((GDestroyNotify)shape_free);
  return shape;
}

/* These two take the part, which is NULL if it could not be read. */
static Shape *collection_of(ShapeKind kind, Shape *element) {
  Shape *shape = element ? shape_new(kind) : NULL;
  if (shape)
    shape->element = element;
  return shape;
}

static bool add_member(Shape *shape, Shape *member) {
  if (member)
    g_ptr_array_add(shape->members, member);
  return member;
}

static Shape *read_type(yajl_val type);

static Shape *read_object_type(yajl_val members) {
  g_autoptr(Shape) shape = shape_new(SHAPE_OBJECT);
  for (size_t i = 0; i < members->u.object.len; i++) {
    Shape *member = read_type(members->u.object.values[i]);
    if (!add_member(shape, member))
      return NULL;
    member->name = g_strdup(members->u.object.keys[i]);
    member->optional = true;
  }
  return g_steal_pointer(&shape);
}

static Shape *read_tuple_type(yajl_val members) {
  g_autoptr(Shape) shape = shape_new(SHAPE_TUPLE);
  for (size_t i = 0; i < members->u.array.len; i++)
    if (!add_member(shape, read_type(members->u.array.values[i])))
      return NULL;
  return g_steal_pointer(&shape);
}

static int kind_named(yajl_val name) {
  static const char *const names[] = {"string", "number", "bool",   "dynamic", "list",
                                      "set",    "map",    "object", "tuple"};
  for (size_t kind = 0; YAJL_IS_STRING(name) && kind < G_N_ELEMENTS(names); kind++)
    if (g_str_equal(name->u.string, names[kind]))
      return (int)kind;
  return -1;
}

static Shape *read_type(yajl_val type) {
  bool is_compound = YAJL_IS_ARRAY(type) && type->u.array.len >= 2;
  int kind = kind_named(is_compound ? type->u.array.values[0] : type);
  if (kind < 0 || is_compound != (kind >= SHAPE_LIST))
    return NULL;
  if (!is_compound)
    return shape_new(kind);
  yajl_val inner = type->u.array.values[1];
  if (kind == SHAPE_OBJECT)
    return YAJL_IS_OBJECT(inner) ? read_object_type(inner) : NULL;
  if (kind == SHAPE_TUPLE)
    return YAJL_IS_ARRAY(inner) ? read_tuple_type(inner) : NULL;
  return collection_of(kind, read_type(inner));
}

Shape *shape_from_type(const char *json, size_t size) {
  g_autofree char *text = g_strndup(json, size);
  yajl_val type = text ? yajl_tree_parse(text, NULL, 0) : NULL;
  Shape *shape = read_type(type);
  yajl_tree_free(type);
  return shape;
}

/* Takes `object`, which is nullable. */
static Shape *nest(Shape *object, int64_t nesting) {
  switch (nesting) {
  case NESTING_SINGLE:
  case NESTING_GROUP:
    return object;
  case NESTING_LIST:
    return collection_of(SHAPE_LIST, object);
  case NESTING_SET:
    return collection_of(SHAPE_SET, object);
  case NESTING_MAP:
    return collection_of(SHAPE_MAP, object);
  default:
    g_clear_pointer(&object, shape_free);
    return NULL;
  }
}

static Shape *read_attribute(Proto attribute, int protocol);

static Shape *read_attributes(Proto message, unsigned field, int protocol) {
  g_autoptr(Shape) shape = shape_new(SHAPE_OBJECT);
  for (Proto rest = message, item; proto_next(&rest, field, &item);)
    if (!add_member(shape, read_attribute(item, protocol)))
      return NULL;
  return g_steal_pointer(&shape);
}

static bool is_nested(Proto attribute, int protocol) {
  return protocol == 6 && proto_has(attribute, ATTRIBUTE_NESTED_6);
}

static Shape *read_attribute_type(Proto attribute, int protocol) {
  if (is_nested(attribute, protocol)) {
    Proto object = proto_get(attribute, ATTRIBUTE_NESTED_6);
    return nest(read_attributes(object, OBJECT_ATTRIBUTES, protocol),
                proto_int(object, OBJECT_NESTING));
  }
  Proto type = proto_get(attribute, ATTRIBUTE_TYPE);
  return shape_from_type((const char *)type.data, type.size);
}

static Shape *read_attribute(Proto attribute, int protocol) {
  Shape *shape = read_attribute_type(attribute, protocol);
  if (!shape)
    return NULL;
  shape->name = proto_dup_string(attribute, ATTRIBUTE_NAME);
  shape->is_nested = is_nested(attribute, protocol);
  shape->description = proto_dup_string(attribute, ATTRIBUTE_DESCRIPTION);
  shape->required = proto_int(attribute, ATTRIBUTE_REQUIRED);
  shape->optional = proto_int(attribute, ATTRIBUTE_OPTIONAL);
  shape->computed = proto_int(attribute, ATTRIBUTE_COMPUTED);
  shape->write_only =
      proto_int(attribute, protocol == 6 ? ATTRIBUTE_WRITE_ONLY_6 : ATTRIBUTE_WRITE_ONLY_5);
  shape->sensitive = shape->write_only || proto_int(attribute, ATTRIBUTE_SENSITIVE);
  return shape;
}

static Shape *read_nested_block(Proto nested, int protocol) {
  Proto block = proto_get(nested, NESTED_BLOCK);
  int64_t nesting = proto_int(nested, NESTED_NESTING);
  Shape *shape = nest(shape_from_block(block, protocol), nesting);
  if (!shape)
    return NULL;
  shape->name = proto_dup_string(nested, NESTED_NAME);
  if (!shape->description)
    shape->description = proto_dup_string(block, BLOCK_DESCRIPTION);
  shape->min_items = proto_int(nested, NESTED_MIN);
  shape->max_items = proto_int(nested, NESTED_MAX);
  shape->required = shape->min_items > 0;
  shape->optional = !shape->required;
  shape->is_never_null = nesting != NESTING_SINGLE;
  return shape;
}

Shape *shape_from_block(Proto block, int protocol) {
  g_autoptr(Shape) shape = read_attributes(block, BLOCK_ATTRIBUTES, protocol);
  if (!shape)
    return NULL;
  shape->description = proto_dup_string(block, BLOCK_DESCRIPTION);
  for (Proto rest = block, item; proto_next(&rest, BLOCK_BLOCKS, &item);)
    if (!add_member(shape, read_nested_block(item, protocol)))
      return NULL;
  return g_steal_pointer(&shape);
}

const Shape *shape_member(const Shape *shape, const char *name, size_t size) {
  for (size_t i = 0; shape->kind == SHAPE_OBJECT && i < shape_count(shape); i++) {
    const Shape *member = shape_at(shape, i);
    if (strlen(member->name) == size && !memcmp(member->name, name, size))
      return member;
  }
  return NULL;
}

const Shape *shape_item(const Shape *shape, size_t index) {
  if (shape->kind == SHAPE_TUPLE)
    return index < shape_count(shape) ? shape_at(shape, index) : NULL;
  return shape->element;
}
