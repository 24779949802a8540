#include "ui/values.h"

#include "base/builder.h"
#include "base/json.h"
#include "base/line_diff.h"
#include "base/text.h"

enum { MOST_TEXT_BYTES = 200000, MOST_LINES = 400, CONTEXT_LINES = 3 };

static bool is_plain_string(const Value *value) {
  return value_is(value, VALUE_STRING) && !value_is_secret(value);
}

/* A string is itself, unless it `is_quoted`. Anything else is JSON. */
static GString *text_of(const Value *value, bool is_quoted) {
  GString *text = g_string_new(NULL);
  if (value_is_secret(value))
    g_string_append(text, SECRET_MASK);
  else if (is_plain_string(value) && value->length && !is_quoted)
    text_append_printable(text, value_text(value), value->length, true);
  else
    json_append(text, value, JSON_INDENTED | JSON_MASKED);
  return text;
}

static Value *entry_as_text(const Value *name, const Value *value) {
  g_autoptr(GString) text = text_of(value, false);
  if (text->len > MOST_TEXT_BYTES) {
    g_string_truncate(text, g_utf8_prev_char(text->str + MOST_TEXT_BYTES) - text->str);
    g_string_append(text, "\n… hearth show prints the rest");
  }
  g_auto(Builder) fields = {0};
  builder_set(&fields, "name", value_ref(name));
  builder_set(&fields, "text", value_string_from(text));
  builder_set(&fields, "secret", value_boolean(value_is_secret(value)));
  return builder_map(&fields);
}

Value *entries_as_text(const Value *map) {
  g_autoptr(Value) all = value_string("(all)");
  if (value_is_secret(map)) /* then so are its keys */
    return value_list((Value *[]){entry_as_text(all, map)}, 1);
  g_auto(Builder) entries = {0};
  for (size_t i = 0; value_is(map, VALUE_MAP) && i < map->length; i++)
    builder_add(&entries, entry_as_text(value_key(map, i), value_item(map, i)));
  return builder_list(&entries);
}

/* Only a string of several lines goes without quotes, so that 1 differs from "1". */
static GPtrArray *lines_of(const Value *value) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  if (value_is_absent(value) && !value_is_secret(value))
    return lines;
  g_autoptr(GString) text =
      text_of(value, !is_plain_string(value) || !strchr(value_text(value), '\n'));
  for (const char *at = text->str; at;) {
    const char *end = strchr(at, '\n');
    g_ptr_array_add(lines, end ? g_strndup(at, end - at) : g_strdup(at));
    at = end ? end + 1 : NULL;
  }
  return lines;
}

static Value *lines_between(const Value *before, const Value *after) {
  g_autoptr(GPtrArray) old = lines_of(before);
  g_autoptr(GPtrArray) new = lines_of(after);
  g_autoptr(GArray) diff = line_diff(old, new);
  g_auto(Builder) lines = {0};
  guint next = 0; /* after the last that is shown */
  for (guint i = 0; i < diff->len && lines.count < MOST_LINES; i++) {
    const DiffLine *line = &g_array_index(diff, DiffLine, i);
    if (!line_diff_is_near_change(diff, i, CONTEXT_LINES))
      continue;
    if (i > next)
      builder_add(&lines, value_string("@…"));
    builder_add(&lines, value_string_take(g_strdup_printf("%c%s", line->sign, line->text)));
    next = i + 1;
  }
  if (!lines.count && (value_has_secret(before) || value_has_secret(after)))
    builder_add(&lines, value_string("@a secret has changed"));
  else if (next < diff->len)
    builder_add(&lines,
                value_string(lines.count < MOST_LINES ? "@…" : "@… too long to show whole"));
  return builder_list(&lines);
}

Value *change_as_lines(const Value *change) {
  const Value *name = value_get(change, value_get(change, "name") ? "name" : "property");
  g_auto(Builder) fields = {0};
  builder_set(&fields, "name", value_ref(name));
  builder_set(&fields, "replaces", value_boolean(value_is_true(value_get(change, "replaces"))));
  builder_set(&fields, "lines",
              lines_between(value_get(change, "before"), value_get(change, "after")));
  return builder_map(&fields);
}
