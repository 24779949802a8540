/* Lists and maps made from others. Their items are passed on as they are, so each keeps its own
 * secrecy, stays shared, and may be unknown unless it has to be compared. */
#include "functions/hot/hot.h"
#include "functions/hot/value_set.h"

#include <string.h>

static void add_contents(HearthCall *call, GPtrArray *parts, const HearthValue *container) {
  bool is_map = is_kind(call, container, HEARTH_MAP);
  for (size_t i = 0, count = hearth->count(call, container); i < count; i++) {
    if (is_map)
      add_value(parts, hearth->key(call, container, i));
    add_value(parts, hearth->item(call, container, i));
  }
}

/* Concatenates lists, or merges maps. Null counts as empty. */
static const HearthValue *combine(HearthCall *call, const HearthValue *containers, int32_t kind) {
  if (!expect(call, containers, HEARTH_LIST, "the arguments"))
    return unknown_result(call);
  bool passes = true;
  const HearthValue *last_filled = NULL;
  size_t count = hearth->count(call, containers);
  size_t total = 0;
  for (size_t i = 0; i < count; i++) {
    const HearthValue *container = hearth->item(call, containers, i);
    passes &= expect_or_null(call, container, kind, "each argument");
    size_t length = passes ? hearth->count(call, container) : 0;
    total += length;
    last_filled = length ? container : last_filled;
  }
  if (!passes)
    return unknown_result(call);
  if (last_filled && hearth->count(call, last_filled) == total)
    return last_filled;
  g_autoptr(GPtrArray) parts = g_ptr_array_sized_new(kind == HEARTH_MAP ? 2 * total : total);
  for (size_t i = 0; i < count; i++)
    add_contents(call, parts, hearth->item(call, containers, i));
  return kind == HEARTH_MAP ? map_of(call, parts) : list_of(call, parts);
}

static const HearthValue *map_merge(HearthCall *call, const HearthValue *maps) {
  if (is_empty_string(call, maps))
    return hearth->make_map(call, NULL, 0);
  return combine(call, maps, HEARTH_MAP);
}

static const HearthValue *list_concat(HearthCall *call, const HearthValue *lists) {
  return combine(call, lists, HEARTH_LIST);
}

/* Whether an item with unknowns in it may turn out equal to one of `others`, but for itself. */
static bool may_match(HearthCall *call, const HearthValue *list, const HearthValue *others,
                      bool is_same_list) {
  size_t count = has_unknown(call, list) ? hearth->count(call, list) : 0;
  for (size_t i = 0; i < count; i++) {
    const HearthValue *item = hearth->item(call, list, i);
    for (size_t j = 0; has_unknown(call, item) && j < hearth->count(call, others); j++)
      if (!(is_same_list && i == j) &&
          (!hearth->spend(call, 1, 0) || may_equal(call, item, hearth->item(call, others, j))))
        return true;
  }
  return false;
}

static const HearthValue *list_concat_unique(HearthCall *call, const HearthValue *lists) {
  const HearthValue *all = list_concat(call, lists);
  if (is_unknown(call, all) || may_match(call, all, all, true))
    return unknown_result(call);
  g_autoptr(ValueSet) seen = value_set_new();
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (size_t i = 0, count = hearth->count(call, all); i < count; i++)
    if (value_set_add(seen, call, hearth->item(call, all, i)))
      add_value(kept, hearth->item(call, all, i));
  return kept->len == hearth->count(call, all) ? all : list_of(call, kept);
}

/* filter and contains are lazy only so that an argument left out by `if` keeps its place. */
static void check_pair(HearthCall *call, const HearthValue *arguments, const char *form) {
  expect_arguments(call, arguments, 2, 2, form);
  hearth->check_argument(call, HEARTH_WHOLE);
}

static void check_filter(HearthCall *call, const HearthValue *arguments) {
  check_pair(call, arguments, "[values to remove, list]");
}

static const HearthValue *filter(HearthCall *call, G_GNUC_UNUSED const HearthValue *arguments) {
  const HearthValue *list = hearth->argument(call, 1);
  if (!is_unknown(call, list) && !hearth->truth(call, list))
    return list == hearth->omit(call) ? hearth->make_null(call) : list;
  bool passes = expect(call, list, HEARTH_LIST, "what is filtered");
  if (!passes && !is_unknown(call, list))
    return NULL;
  const HearthValue *values = hearth->argument(call, 0);
  if (!is_unknown(call, values) && !hearth->truth(call, values))
    return list;
  if (!expect(call, values, HEARTH_LIST, "the values to remove") || !passes)
    return unknown_result(call);

  g_autoptr(ValueSet) unwanted = value_set_new();
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (size_t i = 0, count = hearth->count(call, values); i < count; i++)
    if (!is_unknown(call, hearth->item(call, values, i))) /* they would all collide */
      value_set_add(unwanted, call, hearth->item(call, values, i));
  for (size_t i = 0, count = hearth->count(call, list); i < count; i++)
    if (!value_set_has(unwanted, call, hearth->item(call, list, i)))
      add_value(kept, hearth->item(call, list, i));
  const HearthValue *rest = list_of(call, kept);
  return may_match(call, rest, values, false) || may_match(call, values, rest, false)
             ? unknown_result(call)
             : rest;
}

static void check_contains(HearthCall *call, const HearthValue *arguments) {
  check_pair(call, arguments, "[value, list]");
}

static const HearthValue *contains_text(HearthCall *call, const HearthValue *string,
                                        const HearthValue *sought) {
  if (!expect(call, sought, HEARTH_STRING, "what is sought in a string"))
    return unknown_result(call);
  Span whole = span_of(call, string);
  Span part = span_of(call, sought);
  return hearth->make_boolean(call,
                              memmem(whole.start, whole.length, part.start, part.length) != NULL);
}

static const HearthValue *contains(HearthCall *call, G_GNUC_UNUSED const HearthValue *arguments) {
  const HearthValue *sought = hearth->argument(call, 0);
  const HearthValue *list = hearth->argument(call, 1);
  if (is_kind(call, list, HEARTH_STRING))
    return contains_text(call, list, sought);
  if (!expect(call, list, HEARTH_LIST, "what is searched"))
    return unknown_result(call);
  size_t count = hearth->count(call, list);
  for (size_t i = 0; i < count; i++)
    if (hearth->equal(call, sought, hearth->item(call, list, i)))
      return hearth->make_boolean(call, true);
  if (count && (has_unknown(call, sought) || has_unknown(call, list)))
    for (size_t i = 0; i < count; i++)
      if (may_equal(call, sought, hearth->item(call, list, i)))
        return unknown_result(call);
  return hearth->make_boolean(call, false);
}

/* Checks the form of the replacements. The values in them may be unknown. */
static bool expect_replacements(HearthCall *call, const HearthValue *replacements) {
  if (!expect_or_null(call, replacements, HEARTH_MAP, "the replacements"))
    return false;
  for (size_t i = 0; i < hearth->count(call, replacements); i++) {
    const HearthValue *key = hearth->key(call, replacements, i);
    const char *name = hearth->string(call, key, NULL);
    if (strcmp(name, "keys") != 0 && strcmp(name, "values") != 0)
      return reject(call, key, "a key of the replacements", "keys or values");
    expect_or_null(call, hearth->item(call, replacements, i), HEARTH_MAP,
                   *name == 'k' ? "keys" : "values");
  }
  return true;
}

/* A number or a boolean names a key as it does in JSON. */
static const HearthValue *as_key(HearthCall *call, const HearthValue *name) {
  int32_t kind = hearth->kind(call, name);
  if (kind == HEARTH_STRING)
    return name;
  if (kind == HEARTH_LIST || kind == HEARTH_MAP)
    return reject(call, name, "a new key", "a string");
  size_t length;
  const char *text = hearth->text(call, name, HEARTH_TEXT_JSON, &length);
  return hearth->make_string(call, text, length);
}

/* NULL if it is unknown, or would take the place of another key of `map` or of one in `taken`. */
static const HearthValue *renamed(HearthCall *call, const HearthValue *key,
                                  const HearthValue *names, const HearthValue *map,
                                  ValueSet *taken) {
  const HearthValue *name = is_unknown(call, names) ? names : hearth->lookup(call, names, key);
  if (is_unknown(call, name))
    return NULL;
  if (!name || is_kind(call, name, HEARTH_NULL) ||
      (is_kind(call, name, HEARTH_STRING) && hearth->equal(call, name, key)))
    return key;
  const HearthValue *new_key = as_key(call, name);
  if (!new_key || (!hearth->lookup(call, map, new_key) && value_set_add(taken, call, new_key)))
    return new_key;
  hearth->blame(call, name);
  return hearth->fail(call, "the new key %s collides with another key",
                      hearth->text(call, name, HEARTH_TEXT_BRIEF, NULL));
}

/* Only a string can be a key of `values`. */
static const HearthValue *replaced(HearthCall *call, const HearthValue *value,
                                   const HearthValue *values) {
  if (!values || is_unknown(call, value))
    return value;
  if (is_unknown(call, values))
    return is_kind(call, value, HEARTH_STRING) ? values : value;
  const HearthValue *new_value = hearth->lookup(call, values, value);
  return new_value ? new_value : value;
}

static const HearthValue *map_replace(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *map = hearth->item(call, arguments, 0);
  const HearthValue *replacements = hearth->item(call, arguments, 1);
  if (!expect_arguments(call, arguments, 2, 2, "[map, {keys: map, values: map}]"))
    return NULL;
  bool passes = expect_or_null(call, map, HEARTH_MAP, "what is changed");
  if (!expect_replacements(call, replacements) || !passes)
    return unknown_result(call);
  const HearthValue *names = hearth->get(call, replacements, "keys");
  const HearthValue *values = hearth->get(call, replacements, "values");
  g_autoptr(ValueSet) taken = value_set_new();
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  for (size_t i = 0, count = hearth->count(call, map); i < count; i++) {
    const HearthValue *value = replaced(call, hearth->item(call, map, i), values);
    add_value(pairs, renamed(call, hearth->key(call, map, i), names, map, taken));
    add_value(pairs, value);
  }
  const HearthValue *result = map_of(call, pairs);
  return result ? result : unknown_result(call);
}

const HearthFunction *const collection_functions[] = {
    HOT_FUNCTION(.name = "map_merge", .signature = "[MAP, ...] -> map",
                 .example = "{map_merge: [{a: 1}, {b: 2}]}",
                 .summary = "Maps merged into one, where the last wins", .since = MITAKA,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .evaluate = map_merge),
    HOT_FUNCTION(.name = "map_replace", .signature = "[MAP, {keys: MAP, values: MAP}] -> map",
                 .example = "{map_replace: [{a: 1}, {keys: {a: b}}]}",
                 .summary = "A map with some keys and values replaced", .since = NEWTON,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .evaluate = map_replace),
    HOT_FUNCTION(.name = "filter", .signature = "[VALUES, LIST] -> list",
                 .example = "{filter: [[3], [1, 2, 3]]}",
                 .summary = "A list without certain values", .since = OCATA,
                 .flags = HEARTH_FUNCTION_LAZY | HEARTH_FUNCTION_HANDLES_UNKNOWN,
                 .check = check_filter, .evaluate = filter),
    HOT_FUNCTION(.name = "list_concat", .signature = "[LIST, ...] -> list",
                 .example = "{list_concat: [[1], [2]]}", .summary = "Lists joined into one",
                 .since = PIKE, .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .evaluate = list_concat),
    HOT_FUNCTION(.name = "list_concat_unique", .signature = "[LIST, ...] -> list",
                 .example = "{list_concat_unique: [[1, 2], [2, 3]]}",
                 .summary = "Lists joined into one, without repeats", .since = PIKE,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .evaluate = list_concat_unique),
    HOT_FUNCTION(.name = "contains", .signature = "[VALUE, LIST] -> boolean",
                 .example = "{contains: [a, [a, b]]}", .summary = "Whether a list holds a value",
                 .since = PIKE,
                 .flags = HEARTH_FUNCTION_LAZY | HEARTH_FUNCTION_IN_CONDITIONS |
                          HEARTH_FUNCTION_HANDLES_UNKNOWN,
                 .check = check_contains, .evaluate = contains),
    NULL,
};
