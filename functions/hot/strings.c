/* Joining strings, and filling them in. */
#include "functions/hot/hot.h"

#include <string.h>

/* Null is empty, and a list or map is JSON. */
static const char *as_text(HearthCall *call, const HearthValue *value, size_t *length) {
  int32_t kind = hearth->kind(call, value);
  *length = 0;
  return kind == HEARTH_NULL
             ? ""
             : hearth->text(call, value,
                            kind == HEARTH_LIST || kind == HEARTH_MAP ? HEARTH_TEXT_JSON
                                                                      : HEARTH_TEXT_PLAIN,
                            length);
}

static void check_list_join(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 2, SIZE_MAX, "[delimiter, list, ...]");
}

static const HearthValue *list_join(HearthCall *call, const HearthValue *arguments) {
  size_t gap_length;
  const char *gap = hearth->string(call, hearth->item(call, arguments, 0), &gap_length);
  g_autoptr(GString) out = g_string_new(NULL);
  bool is_first = true;
  if (!expect(call, hearth->item(call, arguments, 0), HEARTH_STRING, "the delimiter"))
    return NULL;
  for (size_t i = 1; i < hearth->count(call, arguments); i++) {
    const HearthValue *list = hearth->item(call, arguments, i);
    if (hearth->truth(call, list) && !expect(call, list, HEARTH_LIST, "what is joined"))
      return NULL;
    for (size_t j = 0; j < hearth->count(call, list); j++, is_first = false) {
      const HearthValue *item = hearth->item(call, list, j);
      int32_t kind = hearth->kind(call, item);
      size_t length;
      const char *text = as_text(call, item, &length);
      if (kind == HEARTH_BOOLEAN || kind == HEARTH_INTEGER || kind == HEARTH_FLOAT)
        return reject(call, item, "an item", "a string, a list or a map");
      if (!append_within_limit(call, out, gap, is_first ? 0 : gap_length) ||
          !append_within_limit(call, out, text, length))
        return NULL;
    }
  }
  return hearth->make_string(call, out->str, out->len);
}

typedef struct {
  const char *key, *text;
  size_t key_length, length;
} Replacement;

/* The longest key first, so that none is taken for a part of another. */
static int compare_replacements(const void *left, const void *right) {
  const Replacement *a = left;
  const Replacement *b = right;
  return a->key_length != b->key_length ? (a->key_length < b->key_length ? 1 : -1)
                                        : strcmp(a->key, b->key);
}

/* What has been put in is never looked at again. */
static bool fill(HearthCall *call, GString *out, const char *at, const char *end,
                 const Replacement *first, const Replacement *last) {
  for (; first < last; first++)
    for (const char *found; (found = memmem(at, end - at, first->key, first->key_length));
         at = found + first->key_length)
      if (!fill(call, out, at, found, first + 1, last) ||
          !append_within_limit(call, out, first->text, first->length))
        return false;
  return append_within_limit(call, out, at, end - at);
}

static const HearthValue *str_replace(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *params = hearth->get(call, arguments, "params");
  size_t length;
  const char *text = hearth->string(call, hearth->get(call, arguments, "template"), &length);
  if (!expect(call, hearth->get(call, arguments, "template"), HEARTH_STRING, "the template") ||
      !expect(call, params, HEARTH_MAP, "params"))
    return NULL;
  size_t count = hearth->count(call, params);
  g_autofree Replacement *replacements = g_new(Replacement, count + 1);
  for (size_t i = 0; i < count; i++) {
    replacements[i].key =
        hearth->string(call, hearth->key(call, params, i), &replacements[i].key_length);
    replacements[i].text = as_text(call, hearth->item(call, params, i), &replacements[i].length);
    if (!replacements[i].key_length)
      return hearth->fail(call, "a key of params is empty");
  }
  qsort(replacements, count, sizeof *replacements, compare_replacements);
  g_autoptr(GString) out = g_string_new(NULL);
  return fill(call, out, text, text + length, replacements, replacements + count)
             ? hearth->make_string(call, out->str, out->len)
             : NULL;
}

const HearthFunction *const string_functions[] = {
    HOT_FUNCTION(.name = "list_join",
                 .summary = "The items of lists, with a delimiter between them",
                 .check = check_list_join, .evaluate = list_join),
    HOT_FUNCTION(.name = "str_replace", .summary = "A text with its placeholders filled in",
                 .evaluate = str_replace),
    NULL,
};
