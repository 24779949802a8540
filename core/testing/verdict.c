#include "core/testing/verdict.h"

#include "base/json.h"
#include "base/line_diff.h"
#include "base/suggest.h"
#include "base/text.h"

#include <inttypes.h>

void verdict_fail(Verdict *verdict, const Value *node, const char *format, ...) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s:%" PRIu32 ":%" PRIu32 ": ", verdict->source->name, node->mark.line,
                  node->mark.column);
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(text, format, arguments);
  va_end(arguments);
  builder_add(&verdict->failures, value_string_take(g_utf8_make_valid(text->str, -1)));
}

static void add_diagnostic(Verdict *verdict, const Diagnostic *diagnostic) {
  g_autoptr(GString) text = g_string_new(NULL);
  diagnostic_append_text(text, diagnostic, false);
  builder_add(&verdict->failures, value_string(g_strchomp(text->str)));
}

/* A text of several lines is compared by its lines, and anything else as JSON. */
static GPtrArray *lines_of(const Verdict *verdict, const Value *value, bool is_text) {
  g_autoptr(GString) text = g_string_new(is_text ? value_text(value) : NULL);
  if (!is_text)
    json_append(text, value,
                JSON_INDENTED | JSON_SORTED | (verdict->shows_secrets ? 0 : JSON_MASKED));
  g_auto(GStrv) parts = g_strsplit(text->str, "\n", -1);
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  for (char **part = parts; *part; part++)
    g_ptr_array_add(lines, g_strdup(*part));
  return lines;
}

static char *describe_difference(const Verdict *verdict, const Value *expected,
                                 const Value *actual) {
  bool is_masked = value_has_secret(actual) && !verdict->shows_secrets;
  bool are_texts = value_is(expected, VALUE_STRING) && value_is(actual, VALUE_STRING) &&
                   !is_masked && strchr(value_text(expected), '\n');
  g_autoptr(GPtrArray) before = lines_of(verdict, expected, are_texts);
  g_autoptr(GPtrArray) after = lines_of(verdict, actual, are_texts);
  g_autoptr(GArray) diff = line_diff(before, after);
  GString *text = g_string_new(is_masked ? "(- expected, + actual; --show-secrets shows all)"
                                         : "(- expected, + actual)");
  for (guint i = 0; i < diff->len; i++) {
    const DiffLine *line = &g_array_index(diff, DiffLine, i);
    g_string_append_printf(text, "\n%c %s", line->sign, line->text);
  }
  return g_string_free(text, false);
}

void verdict_on_values(Verdict *verdict, const char *what, const Value *expected,
                       const Value *actual) {
  for (size_t i = 0; i < value_count(expected); i++) {
    const Value *name = value_key(expected, i);
    const Value *found = value_lookup(actual, name);
    if (!found) {
      g_autofree char *guess = suggest_from(value_text(name), actual);
      verdict_fail(verdict, name, "there is no %s \"%s\"%s", what, value_text(name), guess);
    } else if (!value_equal(value_item(expected, i), found, LIKENESS_TYPED)) {
      g_autofree char *difference = describe_difference(verdict, value_item(expected, i), found);
      verdict_fail(verdict, name, "the %s \"%s\" differs %s", what, value_text(name), difference);
    }
  }
}

void verdict_on_steps(Verdict *verdict, const Value *expected, const Plan *plan) {
  g_auto(Builder) actions = {0};
  for (guint i = 0; i < plan->steps->len; i++)
    builder_set(&actions, plan_step(plan, i)->path,
                value_string(action_names[plan_step(plan, i)->action]));
  g_autoptr(Value) actual = builder_map(&actions);
  if (!expected || value_equal(expected, actual, LIKENESS_TYPED))
    return;
  g_autofree char *difference = describe_difference(verdict, expected, actual);
  verdict_fail(verdict, expected, "the steps differ %s", difference);
}

static bool has_part(const Value *expected, const char *key, const char *actual, bool is_whole) {
  const Value *part = value_get(expected, key);
  g_autoptr(Value) text = value_is_absent(part) ? NULL : text_plain(part);
  return !text ||
         (actual && (is_whole ? value_is_text(text, actual) : !!strstr(actual, value_text(text))));
}

static bool matches(const Value *expected, const Diagnostic *diagnostic) {
  return has_part(expected, "code", problem_code(diagnostic->problem), true) &&
         has_part(expected, "path", diagnostic->path, true) &&
         has_part(expected, "message", diagnostic->detail, false);
}

void verdict_on_diagnostics(Verdict *verdict, const Value *expected, Diagnostics *actual) {
  diagnostics_sort(actual);
  const GPtrArray *found = actual->items;
  g_autofree bool *is_expected = g_new0(bool, found->len);
  for (size_t i = 0; i < value_count(expected); i++) {
    bool is_met = false;
    for (guint j = 0; j < found->len; j++)
      if (matches(value_item(expected, i), found->pdata[j]))
        is_met = is_expected[j] = true;
    if (!is_met)
      verdict_fail(verdict, value_item(expected, i), "there was no such diagnostic");
  }
  bool shows_warnings = expected || verdict->failures.count;
  for (guint i = 0; i < found->len; i++) {
    const Diagnostic *diagnostic = found->pdata[i];
    if (!is_expected[i] && (shows_warnings || !diagnostic->is_warning))
      add_diagnostic(verdict, diagnostic);
  }
}
