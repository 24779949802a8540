/* Prints the change to one value. Only unchanged lines are ever left out. */
#include "cli/preview.h"

#include "base/json.h"
#include "base/line_diff.h"
#include "base/text.h"
#include "cli/print.h"

#include <string.h>

enum { LONGEST_BRIEF = 80, CONTEXT_LINES = 2 };

static bool is_masked(const Value *value, TextStyle style) {
  return value_is_secret(value) && !style.reveals;
}

static GString *as_json(const Value *value, TextStyle style, unsigned layout) {
  GString *json = g_string_new(NULL);
  json_append(json, value, layout | (style.reveals ? 0 : JSON_MASKED));
  return json;
}

static bool has_lines(const Value *value, TextStyle style) {
  if (is_masked(value, style))
    return false;
  for (size_t i = 0; i < value_count(value); i++)
    if (has_lines(value_item(value, i), style))
      return true;
  return value->kind == VALUE_STRING && value->length &&
         memchr(value_text(value), '\n', value->length - 1);
}

/* Whether it fits on one line. `value` is nullable. */
static bool is_brief(const Value *value, TextStyle style) {
  g_autoptr(GString) json = value ? as_json(value, style, JSON_SPACED) : NULL;
  return !value || (g_utf8_strlen(json->str, -1) <= LONGEST_BRIEF && !has_lines(value, style));
}

static void append_brief(GString *out, const Value *value, TextStyle style) {
  g_autoptr(GString) json = as_json(value, style, JSON_SPACED);
  append_json_text(out, is_masked(value, style) ? SECRET_MASK : json->str);
}

/* A string's own lines, or else those of the value's JSON, escaped for a terminal. */
static GPtrArray *lines_of(const Value *value, TextStyle style) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  if (!value)
    return lines;
  bool is_text = value->kind == VALUE_STRING && !is_masked(value, style);
  g_autoptr(GString) json = is_text ? NULL : as_json(value, style, JSON_SPACED | JSON_INDENTED);
  const char *at = is_text ? value_text(value) : json->str;
  const char *end = at + (is_text ? value->length : json->len);
  if (value->kind == VALUE_UNKNOWN || is_masked(value, style)) {
    append_brief(g_string_truncate(json, 0), value, style);
    g_ptr_array_add(lines, g_strdup(json->str));
    return lines;
  }
  while (at < end) {
    const char *stop = memchr(at, '\n', end - at);
    GString *line = g_string_new(NULL);
    text_append_printable(line, at, (stop ? stop : end) - at, false);
    if (!is_text)
      g_string_replace(line, "{\"$unknown\": true}", "(unknown)", 0);
    g_ptr_array_add(lines, g_string_free(line, false));
    at = stop ? stop + 1 : end;
  }
  return lines;
}

static bool ends_in_newline(const Value *text) {
  return text->length && value_text(text)[text->length - 1] == '\n';
}

static void append_lines(GString *out, Change change, TextStyle style) {
  g_autoptr(GPtrArray) before = lines_of(change.before, style);
  g_autoptr(GPtrArray) after = lines_of(change.after, style);
  g_autoptr(GArray) diff = line_diff(before, after);
  int indent = change.indent + 2;
  g_string_append_printf(out, "%*s%s:\n", change.indent, "", change.label);
  for (guint i = 0; i < diff->len; i++) {
    DiffLine line = g_array_index(diff, DiffLine, i);
    const char *paint = !style.colour || line.sign == ' ' ? ""
                        : line.sign == '+'                ? "\033[32m"
                                                          : "\033[31m";
    if (line_diff_is_near_change(diff, i, CONTEXT_LINES))
      g_string_append_printf(out, "%*s%s%c%s%s%s\n", indent, "", paint, line.sign,
                             *line.text ? " " : "", line.text, *paint ? "\033[0m" : "");
    else if (!i || line_diff_is_near_change(diff, i - 1, CONTEXT_LINES))
      g_string_append_printf(out, "%*s  ...\n", indent, "");
  }
  if (value_is(change.before, VALUE_STRING) && value_is(change.after, VALUE_STRING) &&
      !is_masked(change.before, style) && !is_masked(change.after, style) &&
      ends_in_newline(change.before) != ends_in_newline(change.after))
    g_string_append_printf(out, "%*s(the last newline is %s)\n", indent, "",
                           ends_in_newline(change.after) ? "added" : "removed");
}

static void append_part(GString *out, Change whole, const Value *key, size_t index,
                        TextStyle style) {
  const Value *before = key            ? value_lookup(whole.before, key)
                        : whole.before ? value_item(whole.before, index)
                                       : NULL;
  const Value *after = key           ? value_lookup(whole.after, key)
                       : whole.after ? value_item(whole.after, index)
                                     : NULL;
  if (before && after && !value_has_unknown(after) && value_equal(before, after, LIKENESS_TYPED))
    return;
  g_autoptr(GString) label = g_string_new(whole.label);
  if (key)
    append_cell(g_string_append_c(label, '.'), key, style.reveals);
  else
    g_string_append_printf(label, "[%zu]", index);
  Change part = {label->str, before, after, whole.indent,
                 .shows_absence = whole.before && whole.after};
  append_change(out, part, style);
}

/* Maps, and lists of one length, are shown part by part, so that a text inside is still lines. */
static bool is_in_parts(Change change, TextStyle style) {
  const Value *model = change.after ? change.after : change.before;
  const Value *other = change.after ? change.before : NULL;
  return value_count(model) && !is_masked(model, style) && !is_masked(other, style) &&
         (!other || (other->kind == model->kind &&
                     (model->kind == VALUE_MAP || other->length == model->length)));
}

void append_change(GString *out, Change change, TextStyle style) {
  if (is_brief(change.before, style) && is_brief(change.after, style)) {
    g_string_append_printf(out, "%*s%s: ", change.indent, "", change.label);
    const Value *sides[] = {change.before, change.after};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
      if (sides[i])
        append_brief(out, sides[i], style);
      else if (change.shows_absence)
        g_string_append(out, "(absent)");
      g_string_append(out, i                                                         ? "\n"
                           : change.shows_absence || (change.before && change.after) ? " -> "
                                                                                     : "");
    }
  } else if (is_in_parts(change, style)) {
    const Value *model = change.after ? change.after : change.before;
    for (size_t i = 0; i < model->length; i++)
      append_part(out, change, model->kind == VALUE_MAP ? value_key(model, i) : NULL, i, style);
    for (size_t i = 0;
         change.after && value_is(change.before, VALUE_MAP) && i < change.before->length; i++)
      if (!value_lookup(model, value_key(change.before, i)))
        append_part(out, change, value_key(change.before, i), i, style);
  } else {
    append_lines(out, change, style);
  }
}
