#include "core/plan/goal.h"

#include "base/builder.h"

#include <string.h>

void goal_clear(Goal *goal) {
  resource_row_clear(&goal->row);
  value_replace(&goal->parameters, NULL);
  value_replace(&goal->moved_from, NULL);
  goal->ignored = NULL;
}

Value *keep_old_at(const Value *map, const Value *old, const char *path) {
  const char *dot = value_get(map, path) || value_get(old, path) ? NULL : strchr(path, '.');
  g_autoptr(Value) key = value_string_sized(path, dot ? (size_t)(dot - path) : strlen(path));
  const Value *before = value_lookup(old, key);
  const Value *after = value_lookup(map, key);
  if (map->kind != VALUE_MAP || (dot && !after))
    return value_ref(map);
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < map->length; i++)
    if (before || dot || !value_string_equal(value_key(map, i), key))
      builder_put(&entries, value_key(map, i), value_ref(value_item(map, i)));
  if (before || dot)
    builder_put(&entries, key, dot ? keep_old_at(after, before, dot + 1) : value_ref(before));
  return builder_like(&entries, map);
}

Value *keep_ignored(const Value *paths, const Value *map, const Value *old) {
  Value *result = value_ref(map);
  for (size_t i = 0; map && old && i < value_count(paths); i++) {
    const Value *path = value_item(paths, i);
    value_replace(&result, value_is_text(path, "*") ? value_ref(old)
                                                    : keep_old_at(result, old, value_text(path)));
  }
  return result;
}

Value *goal_properties_over(const Goal *goal, const Value *old) {
  const Value *wanted = goal->row.properties;
  g_autoptr(Value) properties = keep_ignored(goal->ignored, wanted, old);
  bool has_settings = goal->ignored && goal->type && goal->type->api.provider &&
                      value_get(wanted, PROVIDER_PROPERTY);
  return has_settings ? keep_old_at(properties, wanted, PROVIDER_PROPERTY)
                      : g_steal_pointer(&properties);
}
