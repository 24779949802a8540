#include "core/plan/ignored.h"

#include "base/builder.h"

#include <string.h>

/* The first key or index of a path, and what follows it, or NULL. */
typedef struct {
  Value *name;
  const char *rest;
} Segment;

static void segment_clear(Segment *segment) { value_unref(segment->name); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Segment, segment_clear)

static Segment cut(const char *start, size_t length, const char *end) {
  return (Segment){value_string_sized(start, length), *end ? end + (*end == '.') : NULL};
}

/* A key may itself hold dots or brackets, so the longest that is there comes first. */
static Segment first_segment(const char *path, const Value *now, const Value *old) {
  size_t lengths[] = {strlen(path), strcspn(path, ".")};
  for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
    if (value_find_sized(now, path, lengths[i]) >= 0 ||
        value_find_sized(old, path, lengths[i]) >= 0)
      return cut(path, lengths[i], path + lengths[i]);
  const char *closing = *path == '[' ? strchr(path, ']') : NULL;
  if (closing)
    return cut(path + 1, closing - path - 1, closing + 1);
  size_t length = *path ? 1 + strcspn(path + 1, ".[") : 0;
  return cut(path, length, path + length);
}

/* What has become secret is masked from now on, although its value is kept. */
static Value *keep_whole(const Value *now, const Value *old) {
  if (!old || !value_has_secret(now) || value_has_secret(old))
    return value_ref(old);
  return value_equal(now, old, LIKENESS_TYPED) ? value_ref(now) : value_with_secrecy(old, true);
}

/* NULL for nothing. */
static Value *keep_below(const Value *now, const Value *old, const char *rest) {
  if (!rest)
    return keep_whole(now, old);
  return now ? keep_old_at(now, old, rest) : NULL;
}

/* A key in the place of an index applies to every item. An item that is new has nothing to keep. */
static Value *keep_in_list(const Value *list, const Value *old, const char *path) {
  g_auto(Segment) first = first_segment(path, NULL, NULL);
  guint64 index = 0;
  bool is_index =
      g_ascii_string_to_unsigned(value_text(first.name), 10, 0, G_MAXUINT32, &index, NULL);
  const char *rest = is_index || value_is_text(first.name, "*") ? first.rest : path;
  g_auto(Builder) items = {0};
  for (size_t i = 0; i < list->length; i++) {
    bool keeps = (!is_index || i == index) && value_is(old, VALUE_LIST) && i < old->length;
    builder_add(&items, keeps ? keep_below(value_item(list, i), value_item(old, i), rest)
                              : value_ref(value_item(list, i)));
  }
  return builder_like(&items, list);
}

static Value *keep_all(const Value *map, const Value *old) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < value_count(old); i++)
    builder_put(&entries, value_key(old, i),
                keep_whole(value_lookup(map, value_key(old, i)), value_item(old, i)));
  return value_has_secret(map) && old->kind == VALUE_MAP ? builder_like(&entries, old)
                                                         : value_ref(old);
}

static Value *keep_in_map(const Value *map, const Value *old, const char *path) {
  g_auto(Segment) first = first_segment(path, map, old);
  bool is_any = value_is_text(first.name, "*") && !value_lookup(map, first.name);
  if (is_any && !first.rest && value_is(old, VALUE_MAP))
    return keep_all(map, old);
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < map->length; i++) {
    const Value *key = value_key(map, i);
    Value *kept = is_any || value_string_equal(key, first.name)
                      ? keep_below(value_item(map, i), value_lookup(old, key), first.rest)
                      : value_ref(value_item(map, i));
    if (kept)
      builder_put(&entries, key, kept);
  }
  if (!first.rest && !value_lookup(map, first.name) && value_lookup(old, first.name))
    builder_put(&entries, first.name, value_ref(value_lookup(old, first.name)));
  return builder_like(&entries, map);
}

Value *keep_old_at(const Value *value, const Value *old, const char *path) {
  return value->kind == VALUE_MAP    ? keep_in_map(value, old, path)
         : value->kind == VALUE_LIST ? keep_in_list(value, old, path)
                                     : value_ref(value);
}

Value *keep_ignored(const Value *paths, const Value *map, const Value *old) {
  Value *result = value_ref(map);
  for (size_t i = 0; map && old && i < value_count(paths); i++) {
    const Value *path = value_item(paths, i);
    value_replace(&result, value_is_text(path, "*") ? keep_all(result, old)
                                                    : keep_old_at(result, old, value_text(path)));
  }
  return result;
}
