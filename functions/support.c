#include "functions/support.h"

const HearthValue *reject(HearthCall *call, const HearthValue *value, const char *what,
                          const char *wanted) {
  /* All in the format, so that it is not masked with the arguments after a secret was read. */
  g_autofree char *format = g_strconcat(what, " must be ", wanted, ", not %s", NULL);
  hearth->blame(call, value);
  return hearth->fail(call, format, hearth->text(call, value, HEARTH_TEXT_BRIEF, NULL));
}

bool expect(HearthCall *call, const HearthValue *value, int32_t kind, const char *what) {
  static const char *const names[] = {"null",     "true or false", "an integer", "a number",
                                      "a string", "a list",        "a map"};
  int32_t actual = hearth->kind(call, value);
  if (actual != kind && actual != HEARTH_UNKNOWN)
    reject(call, value, what, names[kind]);
  return actual == kind;
}

bool expect_arguments(HearthCall *call, const HearthValue *arguments, size_t least, size_t most,
                      const char *form) {
  size_t count = hearth->count(call, arguments);
  return (is_kind(call, arguments, HEARTH_LIST) && count >= least && count <= most) ||
         reject(call, arguments, "the arguments", form);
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
