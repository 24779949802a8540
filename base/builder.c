#include "base/builder.h"

#include <string.h>

/* Empties the builder without releasing its parts. */
static void reset(Builder *builder) {
  g_clear_pointer(&builder->heap, g_free);
  builder->count = builder->capacity = 0;
}

void builder_clear(Builder *builder) {
  for (size_t i = 0; i < builder->count; i++)
    value_unref(builder_parts(builder)[i]);
  reset(builder);
}

void builder_add(Builder *builder, Value *value) {
  if (builder->count == MAX(builder->capacity, G_N_ELEMENTS(builder->local))) {
    bool was_local = !builder->heap;
    builder->capacity = 2 * builder->count;
    builder->heap = g_renew(Value *, builder->heap, builder->capacity);
    if (was_local)
      memcpy(builder->heap, builder->local, sizeof builder->local);
  }
  builder_parts(builder)[builder->count++] = value;
}

void builder_put(Builder *builder, const Value *key, Value *value) {
  builder_add(builder, value_ref(key));
  builder_add(builder, value);
}

void builder_set(Builder *builder, const char *key, Value *value) {
  builder_add(builder, value_string(key));
  builder_add(builder, value ? value : value_null());
}

void builder_extend(Builder *builder, const Value *container) {
  for (size_t i = 0; i < value_count(container); i++) {
    if (container->kind == VALUE_MAP)
      builder_add(builder, value_ref(value_key(container, i)));
    builder_add(builder, value_ref(value_item(container, i)));
  }
}

Value *builder_list(Builder *builder) {
  Value *list = value_list(builder_parts(builder), builder->count);
  reset(builder);
  return list;
}

Value *builder_map(Builder *builder) {
  Value *map = value_map(builder_parts(builder), builder->count / 2);
  reset(builder);
  return map;
}

Value *builder_like(Builder *builder, const Value *model) {
  Value *built = model->kind == VALUE_MAP ? builder_map(builder) : builder_list(builder);
  return value_is_secret(model) ? value_derived(built, model) : built;
}

Value *value_map_with(const Value *map, const Value *key, Value *value) {
  g_auto(Builder) entries = {0};
  builder_extend(&entries, map);
  builder_put(&entries, key, value);
  return builder_map(&entries);
}

Value *value_map_set(const Value *map, const char *key, Value *value) {
  g_auto(Builder) entries = {0};
  builder_extend(&entries, map);
  builder_set(&entries, key, value);
  return builder_map(&entries);
}

static bool is_among(const char *const *keys, const Value *key) {
  while (*keys && !value_is_text(key, *keys))
    keys++;
  return *keys;
}

Value *value_map_without(const Value *map, const char *const *keys) {
  g_auto(Builder) rest = {0};
  for (size_t i = 0; value_is(map, VALUE_MAP) && i < map->length; i++)
    if (!is_among(keys, value_key(map, i)))
      builder_put(&rest, value_key(map, i), value_ref(value_item(map, i)));
  return builder_map(&rest);
}

Value *value_with_each(const Value *container, Value *(*change)(const Value *item)) {
  g_auto(Builder) parts = {0};
  for (size_t i = 0; i < container->length; i++) {
    if (container->kind == VALUE_MAP)
      builder_add(&parts, value_ref(value_key(container, i)));
    builder_add(&parts, change(value_item(container, i)));
  }
  return builder_like(&parts, container);
}

Value *value_rewrite(const Value *value, Rewriter *rewrite, void *data) {
  Value *replacement = rewrite(value, data);
  if (replacement)
    return replacement;
  g_auto(Builder) parts = {0};
  bool is_changed = false;
  for (size_t i = 0; i < value_count(value); i++) {
    Value *part = value_rewrite(value_item(value, i), rewrite, data);
    is_changed |= part != value_item(value, i);
    if (value->kind == VALUE_MAP)
      builder_add(&parts, value_ref(value_key(value, i)));
    builder_add(&parts, part);
  }
  return is_changed ? builder_like(&parts, value) : value_ref(value);
}

Value *value_map_of(const char *key, ...) {
  g_auto(Builder) entries = {0};
  va_list arguments;
  va_start(arguments, key);
  for (; key; key = va_arg(arguments, const char *))
    builder_set(&entries, key, va_arg(arguments, Value *));
  va_end(arguments);
  return builder_map(&entries);
}
