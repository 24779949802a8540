/* Joining strings, and splitting them. */
#include "functions/hot/hot.h"

#include <string.h>

enum { JSON_BYTES_PER_STEP = 4 };

Span hot_text(HearthCall *call, const HearthValue *value) {
  int32_t kind = hearth->kind(call, value);
  if (kind == HEARTH_STRING)
    return span_of(call, value);
  bool is_container = kind == HEARTH_LIST || kind == HEARTH_MAP;
  Span text = {"", 0};
  if (kind != HEARTH_NULL)
    text.start = hearth->text(call, value, is_container ? HEARTH_TEXT_JSON : HEARTH_TEXT_PLAIN,
                              &text.length);
  if (is_container) /* JSON within JSON doubles with each level, and escaping it is slow */
    hearth->spend(call, text.length / JSON_BYTES_PER_STEP, 0);
  return text;
}

static bool expect_joinable(HearthCall *call, const HearthValue *list, bool takes_containers) {
  if (is_unknown(call, list) ||
      (hearth->truth(call, list) && !expect(call, list, HEARTH_LIST, "what is joined")))
    return false;
  bool passes = true;
  for (size_t i = 0, count = hearth->count(call, list); i < count; i++) {
    const HearthValue *item = hearth->item(call, list, i);
    if (!takes_containers || is_unknown(call, item)) {
      passes &= expect_or_null(call, item, HEARTH_STRING, "an item");
      continue;
    }
    int32_t kind = hearth->kind(call, item);
    if (kind == HEARTH_BOOLEAN || kind == HEARTH_INTEGER || kind == HEARTH_FLOAT)
      return reject(call, item, "an item", "a string, a list or a map");
  }
  return passes;
}

static const HearthValue *join(HearthCall *call, const HearthValue *arguments,
                               bool takes_containers) {
  const HearthValue *delimiter = hearth->item(call, arguments, 0);
  size_t end = hearth->count(call, arguments);
  Span gap = expect(call, delimiter, HEARTH_STRING, "the delimiter") ? span_of(call, delimiter)
                                                                     : (Span){0};
  bool passes = true;
  for (size_t i = 1; i < end; i++)
    passes &= expect_joinable(call, hearth->item(call, arguments, i), takes_containers);
  if (!passes)
    return unknown_result(call);

  g_autoptr(GString) out = g_string_new(NULL);
  bool is_first = true;
  for (size_t i = 1; i < end; i++) {
    const HearthValue *list = hearth->item(call, arguments, i);
    for (size_t j = 0, count = hearth->count(call, list); j < count; j++, is_first = false) {
      Span text = hot_text(call, hearth->item(call, list, j));
      if ((!is_first && !append_within_limit(call, out, gap.start, gap.length)) ||
          !append_within_limit(call, out, text.start, text.length))
        return unknown_result(call);
    }
  }
  return hearth->make_string(call, out->str, out->len);
}

void hot_check_join_strings(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 2, 2, "[delimiter, list]");
}

const HearthValue *hot_join_strings(HearthCall *call, const HearthValue *arguments) {
  expect_or_null(call, hearth->item(call, arguments, 1), HEARTH_LIST, "what is joined");
  return join(call, arguments, false);
}

static void check_list_join(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 2, SIZE_MAX, "[delimiter, list, ...]");
}

static const HearthValue *list_join(HearthCall *call, const HearthValue *arguments) {
  return join(call, arguments, true);
}

/* Python also counts the vertical tab, the four separators and NEL. */
static bool is_space(gunichar c) {
  return g_unichar_isspace(c) || c == '\v' || (c >= 0x1c && c <= 0x1f) || c == 0x85;
}

/* The next delimiter, or without one the next white space. At the end, its start is NULL. */
static Span find_gap(const char *at, const char *end, Span delimiter) {
  if (delimiter.start)
    return (Span){memmem(at, end - at, delimiter.start, delimiter.length), delimiter.length};
  while (at < end && !is_space(g_utf8_get_char(at)))
    at = g_utf8_next_char(at);
  return at < end ? (Span){at, g_utf8_next_char(at) - at} : (Span){0};
}

const HearthValue *hot_split(HearthCall *call, const HearthValue *delimiter,
                             const HearthValue *string) {
  bool has_delimiter = expect_or_null(call, delimiter, HEARTH_STRING, "the delimiter");
  bool has_string = expect(call, string, HEARTH_STRING, "what is split");
  Span separator = has_delimiter ? span_of(call, delimiter) : (Span){0};
  if (separator.start && !separator.length)
    return reject(call, delimiter, "the delimiter", "at least one character");
  if (!has_delimiter || !has_string)
    return unknown_result(call);
  Span text = span_of(call, string);
  const char *end = text.start + text.length;
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  for (const char *at = text.start; at && hearth->spend(call, 1, 0);) {
    Span gap = find_gap(at, end, separator);
    size_t length = (gap.start ? gap.start : end) - at;
    if (length || separator.start)
      add_value(pieces, hearth->make_string(call, at, length));
    at = gap.start ? gap.start + gap.length : NULL;
  }
  return list_of(call, pieces);
}

#define SPLIT_FORM "[delimiter, string] or [delimiter, string, index]"

static void check_str_split(HearthCall *call, const HearthValue *arguments) {
  if (is_kind(call, arguments, HEARTH_STRING) || is_kind(call, arguments, HEARTH_MAP))
    reject(call, arguments, "the arguments", SPLIT_FORM);
  else if (hearth->count(call, arguments) > 3)
    hearth->warn(call, "the arguments after the index have no effect");
}

static const HearthValue *str_split(HearthCall *call, const HearthValue *arguments) {
  if (!expect_arguments(call, arguments, 2, SIZE_MAX, SPLIT_FORM))
    return NULL;
  const HearthValue *string = hearth->item(call, arguments, 1);
  if (!is_unknown(call, string) && is_kind(call, string, HEARTH_NULL))
    return string;
  const HearthValue *pieces = hot_split(call, hearth->item(call, arguments, 0), string);
  const HearthValue *position = hearth->item(call, arguments, 2);
  int64_t index;
  if (!pieces || !position)
    return pieces;
  if (is_unknown(call, position))
    return position;
  if (!read_integer(call, position, &index))
    return reject(call, position, "the index", "an integer");
  if (is_unknown(call, pieces))
    return pieces;
  const HearthValue *piece = item_at(call, pieces, index);
  hearth->blame(call, position);
  return piece ? piece
               : hearth->fail(call, "there is no piece %s: the string has %zu, counted from 0",
                              hearth->text(call, position, HEARTH_TEXT_BRIEF, NULL),
                              hearth->count(call, pieces));
}

#define LIST_JOIN                                                                                  \
  .name = "list_join", .signature = "[DELIMITER, LIST, ...] -> string",                            \
  .example = "{list_join: ['-', [a, b]]}",                                                         \
  .summary = "The items of lists, with a delimiter between them",                                  \
  .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN

const HearthFunction *const string_functions[] = {
    HOT_FUNCTION(LIST_JOIN, .until = LIBERTY, .check = hot_check_join_strings,
                 .evaluate = hot_join_strings),
    HOT_FUNCTION(LIST_JOIN, .since = LIBERTY, .check = check_list_join, .evaluate = list_join),
    HOT_FUNCTION(.name = "str_split", .signature = "[DELIMITER, TEXT, INDEX?] -> list or string",
                 .example = "{str_split: ['-', a-b]}",
                 .summary = "The pieces of a string, or one of them", .since = LIBERTY,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = check_str_split,
                 .evaluate = str_split),
    NULL,
};
