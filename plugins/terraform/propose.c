#include "plugins/terraform/propose.h"

#include "plugins/terraform/compare.h"

/* Set elements have no keys. A prior element matches if it equals the configured one apart from
 * computed attributes. */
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

/* Whether a nested attribute holds a value that the provider cannot have computed. */
static bool was_configured(const Shape *shape, Object prior) {
  for (size_t i = 0; i < object_count(prior); i++) {
    const Shape *inner = object_entry_shape(shape, prior, i);
    Object item = object_item(prior, i);
    if (!inner || object_is_null(item))
      continue;
    bool is_attribute = shape->kind == SHAPE_OBJECT;
    if ((is_attribute && !inner->computed) ||
        ((!is_attribute || inner->is_nested) && was_configured(inner, item)))
      return true;
  }
  return false;
}

Object object_propose(Zone *zone, const Shape *shape, Object prior, Object config) {
  if (shape->write_only)
    return OBJECT_NULL;
  if (object_is_null(config) && shape->computed)
    return shape->optional && shape->is_nested && was_configured(shape, prior) ? config : prior;
  if (!object_count(config) || shape->kind == SHAPE_DYNAMIC)
    return config;
  g_autofree bool *is_taken = g_new0(bool, object_count(prior) + 1);
  Object proposed = object_copy(zone, config);
  for (size_t i = 0; i < object_count(config); i++) {
    const Shape *inner = object_entry_shape(shape, config, i);
    Object *slot = object_slot(proposed, i);
    Object before = shape->kind == SHAPE_SET ? take_counterpart(zone, inner, prior, *slot, is_taken)
                    : object_is_map(config)  ? object_lookup(prior, object_key(config, i))
                                             : object_item(prior, i);
    *slot = object_propose(zone, inner, before, *slot);
  }
  return proposed;
}
