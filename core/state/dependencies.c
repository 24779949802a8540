#include "core/state/dependencies.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b) {
  int64_t left = (*(Value *const *)a)->as.integer;
  int64_t right = (*(Value *const *)b)->as.integer;
  return (left > right) - (left < right);
}

Value *dependencies_from(Builder *ids) {
  if (ids->count < 2)
    return ids->count ? builder_list(ids) : NULL;
  g_auto(Builder) distinct = {0};
  Value **parts = builder_parts(ids);
  qsort(parts, ids->count, sizeof(Value *), compare_ids);
  for (size_t i = 0; i < ids->count; i++)
    if (!i || compare_ids(&parts[i - 1], &parts[i]))
      builder_add(&distinct, value_ref(parts[i]));
  return builder_list(&distinct);
}

Value *dependencies_union(const Value *a, const Value *b) {
  g_auto(Builder) ids = {0};
  builder_extend(&ids, a);
  builder_extend(&ids, b);
  return dependencies_from(&ids);
}

bool dependencies_hold(const Value *ids, int64_t id) {
  for (size_t i = 0; i < value_count(ids); i++)
    if (value_item(ids, i)->as.integer == id)
      return true;
  return false;
}
