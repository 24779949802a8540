#include "functions/support.h"

#include <math.h>
#include <string.h>

const HearthValue *reject(HearthCall *call, const HearthValue *value, const char *what,
                          const char *wanted) {
  /* The fixed words go in the format, since the host masks the arguments once a secret was read. */
  g_autofree char *format = g_strconcat(what, " must be ", wanted, ", not %s", NULL);
  hearth->blame(call, value);
  /* A failure on an unknown is only reported from a check, where the unknown stands for a call. */
  return hearth->fail(call, format,
                      is_kind(call, value, HEARTH_UNKNOWN)
                          ? "a function call"
                          : hearth->text(call, value, HEARTH_TEXT_BRIEF, NULL));
}

bool expect(HearthCall *call, const HearthValue *value, int32_t kind, const char *what) {
  static const char *const names[] = {"null",     "true or false", "an integer", "a number",
                                      "a string", "a list",        "a map"};
  return !is_unknown(call, value) &&
         (is_kind(call, value, kind) || reject(call, value, what, names[kind]));
}

bool expect_arguments(HearthCall *call, const HearthValue *arguments, size_t least, size_t most,
                      const char *form) {
  size_t count = hearth->count(call, arguments);
  return (is_kind(call, arguments, HEARTH_LIST) && count >= least && count <= most) ||
         reject(call, arguments, "the arguments", form);
}

bool expect_keys(HearthCall *call, const HearthValue *arguments, const char *first,
                 const char *second, const char *optional) {
  if (!hearth->get(call, arguments, first) || !hearth->get(call, arguments, second)) {
    g_autofree char *form = g_strconcat("a map with the keys ", first, " and ", second, NULL);
    return reject(call, arguments, "the arguments", form);
  }
  for (size_t i = 0; i < hearth->count(call, arguments); i++) {
    const char *key = hearth->string(call, hearth->key(call, arguments, i), NULL);
    if (strcmp(key, first) != 0 && strcmp(key, second) != 0 && g_strcmp0(key, optional) != 0)
      hearth->warn(call, "the key \"%s\" has no effect in this template version", key);
  }
  return true;
}

bool expect_or_null(HearthCall *call, const HearthValue *value, int32_t kind, const char *what) {
  if (is_unknown(call, value))
    return false;
  int32_t actual = hearth->kind(call, value);
  return actual == kind || actual == HEARTH_NULL || expect(call, value, kind, what);
}

bool read_integer(HearthCall *call, const HearthValue *value, int64_t *out) {
  if (is_kind(call, value, HEARTH_STRING)) {
    Span text = span_of(call, value);
    value = hearth->parse_number(call, text.start, text.length);
    if (!is_kind(call, value, HEARTH_INTEGER))
      return false;
  }
  int32_t kind = hearth->kind(call, value);
  double number = kind == HEARTH_BOOLEAN ? hearth->truth(call, value) : hearth->number(call, value);
  if (kind != HEARTH_BOOLEAN && kind != HEARTH_INTEGER &&
      (kind != HEARTH_FLOAT || !isfinite(number)))
    return false;
  *out = (int64_t)CLAMP(number, -0x1p53, 0x1p53);
  return true;
}

const HearthValue *item_at(HearthCall *call, const HearthValue *list, int64_t index) {
  index += index < 0 ? (int64_t)hearth->count(call, list) : 0;
  return index < 0 ? NULL : hearth->item(call, list, index);
}

const HearthValue *list_from(HearthCall *call, const HearthValue *list, size_t first) {
  size_t count = hearth->count(call, list) - MIN(first, hearth->count(call, list));
  g_autofree const HearthValue **items = g_new(const HearthValue *, count + 1);
  for (size_t i = 0; i < count; i++)
    items[i] = hearth->item(call, list, first + i);
  return hearth->make_list(call, items, count);
}

bool append_within_limit(HearthCall *call, GString *out, const char *text, size_t length) {
  if (!text || !hearth->spend(call, 0, (uint64_t)out->len + length))
    return false;
  g_string_append_len(out, text, (gssize)length);
  return true;
}
