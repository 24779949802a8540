/* Fn::MemberListToMap: a map from lines such as ".member.0.Name=key" and ".member.0.Value=door". */
#include "functions/cfn/cfn.h"

#include <string.h>

#define PREFIX ".member."

typedef struct {
  Span number; /* without leading zeros */
  Span name, text;
} Field;

static bool is_same(Span a, Span b) {
  return a.length == b.length && !memcmp(a.start, b.start, a.length);
}

static int compare_numbers(const void *left, const void *right) {
  Span a = ((const Field *)left)->number;
  Span b = ((const Field *)right)->number;
  return a.length == b.length ? memcmp(a.start, b.start, a.length) : a.length < b.length ? -1 : 1;
}

/* A line of another form is skipped, provided that it has its '='. */
static bool read_line(HearthCall *call, const HearthValue *value, GArray *fields) {
  Span line = span_of(call, value);
  const char *equals = line.start ? memchr(line.start, '=', line.length) : NULL;
  if (!equals)
    return reject(call, value, "an item", "a string such as \".member.0.Name=key\"");
  if (!g_str_has_prefix(line.start, PREFIX))
    return true;
  const char *digits = line.start + strlen(PREFIX);
  const char *dot = digits + strspn(digits, "0123456789");
  if (dot == digits || *dot != '.')
    return true;
  digits += strspn(digits, "0");
  Field field = {{digits, dot - digits},
                 {dot + 1, equals - (dot + 1)},
                 {equals + 1, line.start + line.length - (equals + 1)}};
  g_array_append_val(fields, field);
  return true;
}

void cfn_check_member_list_to_map(HearthCall *call, const HearthValue *arguments) {
  if (!expect_arguments(call, arguments, 3, 3, "[name of the keys, name of the values, list]"))
    return;
  for (size_t i = 0; i < 2; i++)
    if (!is_kind(call, hearth->item(call, arguments, i), HEARTH_STRING))
      reject(call, hearth->item(call, arguments, i), "a name", "written as a string");
}

const HearthValue *cfn_member_list_to_map(HearthCall *call, const HearthValue *arguments) {
  Span key_name = span_of(call, hearth->item(call, arguments, 0));
  Span value_name = span_of(call, hearth->item(call, arguments, 1));
  const HearthValue *lines = hearth->item(call, arguments, 2);
  g_autoptr(GArray) fields = g_array_new(false, false, sizeof(Field));

  if (!is_empty_string(call, lines) && !expect(call, lines, HEARTH_LIST, "the members"))
    return unknown_result(call);
  bool passes = true;
  for (size_t i = 0; i < hearth->count(call, lines); i++) {
    const HearthValue *line = hearth->item(call, lines, i);
    passes &= !is_unknown(call, line) && read_line(call, line, fields);
  }
  if (!passes)
    return unknown_result(call);
  g_array_sort(fields, compare_numbers); /* stable, so a member's last line wins */

  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  Span key = {0};
  Span value = {0};
  for (guint i = 0; i < fields->len; i++) {
    const Field *field = &g_array_index(fields, Field, i);
    key = is_same(field->name, key_name) ? field->text : key;
    value = is_same(field->name, value_name) ? field->text : value;
    if (i + 1 < fields->len && !compare_numbers(field, field + 1))
      continue;
    if (key.start && value.start) {
      add_value(pairs, hearth->make_string(call, key.start, key.length));
      add_value(pairs, hearth->make_string(call, value.start, value.length));
    }
    key = value = (Span){0};
  }
  return map_of(call, pairs);
}
