#include "core/state/footprint.h"

#include "base/builder.h"

#include <stdlib.h>
#include <string.h>

void footprint_clear(Footprint *footprint) { value_replace(&footprint->files, NULL); }

static void add_path(Footprint *footprint, const Value *path) {
  if (!value_lookup(footprint->files, path))
    value_replace(&footprint->files, value_map_with(footprint->files, path, value_null()));
}

void footprint_add_file(Footprint *footprint, const char *path) {
  g_autoptr(Value) key = value_string(path);
  add_path(footprint, key);
}

void footprint_add_stored(Footprint *footprint, const StackRow *row) {
  const Value *files = value_get(row->footprint, "files");
  for (size_t i = 0; i < value_count(files); i++)
    add_path(footprint, value_item(files, i));
  footprint->resources += footprint_resources(row);
  footprint->has_effects |= footprint_has_effects(row);
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(value_text(*(Value *const *)a), value_text(*(Value *const *)b));
}

Value *footprint_pack(const Footprint *footprint) {
  g_auto(Builder) files = {0};
  for (size_t i = 0; i < value_count(footprint->files); i++)
    builder_add(&files, value_ref(value_key(footprint->files, i)));
  qsort(builder_parts(&files), files.count, sizeof(Value *), compare_paths);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "files", builder_list(&files));
  builder_set(&fields, "resources", value_integer((int64_t)footprint->resources));
  if (footprint->has_effects)
    builder_set(&fields, "effects", value_boolean(true));
  return builder_map(&fields);
}

bool footprint_is_intact(const StackRow *row, const Value *changed_files) {
  const Value *files = value_get(row->footprint, "files");
  for (size_t i = 0; i < value_count(files); i++)
    if (!value_is(value_item(files, i), VALUE_STRING) ||
        value_lookup(changed_files, value_item(files, i)))
      return false;
  return value_is(files, VALUE_LIST);
}

size_t footprint_resources(const StackRow *row) {
  const Value *count = value_get(row->footprint, "resources");
  return value_is(count, VALUE_INTEGER) ? (size_t)count->as.integer : 0;
}

bool footprint_has_effects(const StackRow *row) {
  return value_is_true(value_get(row->footprint, "effects"));
}
