#include "plugins/terraform/normalize.h"

#include "plugins/terraform/number.h"

static Object empty_block(Zone *zone, const Shape *shape) {
  if (shape->kind == SHAPE_LIST || shape->kind == SHAPE_SET)
    return object_array(zone, 0);
  Object block = object_map(zone, shape_count(shape));
  for (size_t i = 0; i < shape_count(shape); i++) {
    const char *name = shape_at(shape, i)->name;
    block.via.map.ptr[i].key = object_string(name, strlen(name));
  }
  return block;
}

static Object to_config_form(Zone *zone, const Shape *shape, Object object) {
  return object_is_null(object) && shape->is_never_null ? empty_block(zone, shape)
                                                        : number_to_wire(zone, object);
}

Object normalize_for_provider(Zone *zone, const Shape *shape, Object state) {
  return object_rewrite(zone, shape, state, to_config_form);
}

static Object to_double_form(G_GNUC_UNUSED Zone *zone, const Shape *shape, Object object) {
  return shape->kind == SHAPE_NUMBER ? number_from_wire(object) : object;
}

Object normalize_for_storage(Zone *zone, const Shape *shape, Object state) {
  return object_rewrite(zone, shape, state, to_double_form);
}

static Object drop_removed_members(Zone *zone, const Shape *shape, Object object) {
  if (shape->kind != SHAPE_OBJECT || !object_is_map(object))
    return object;
  Object kept = object_map(zone, object_count(object));
  kept.via.map.size = 0;
  for (size_t i = 0; i < object_count(object); i++)
    if (object_entry_shape(shape, object, i))
      kept.via.map.ptr[kept.via.map.size++] = object.via.map.ptr[i];
  return kept;
}

Object normalize_for_upgrade(Zone *zone, const Shape *shape, Object state) {
  return object_rewrite(zone, shape, state, drop_removed_members);
}
