/* A plan, for people. */
#include "cli/print.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

static const struct {
  const char *sign, *paint, *past;
} looks[ACTION_COUNT] = {
    [ACTION_CREATE] = {"+", "\033[32m", "created"},
    [ACTION_UPDATE] = {"~", "\033[33m", "updated"},
    [ACTION_REPLACE] = {"-/+", "\033[35m", "replaced"},
    [ACTION_DELETE] = {"-", "\033[31m", "deleted"},
    [ACTION_IMPORT] = {"=", "\033[36m", "imported"},
};

/* -f json has the whole value. */
static void append_brief(GString *out, const Value *value, bool reveals) {
  g_autoptr(Value) shown = reveals ? value_with_secrecy(value, false) : value_ref(value);
  g_autofree char *text = text_describe(shown);
  append_json_text(out, text);
}

/* How much of two values' JSON to leave out, so that their first difference is in sight. */
static size_t common_lead(const GString *before, const GString *after) {
  const size_t context = 24;
  size_t same = 0;
  while (same < MIN(before->len, after->len) && before->str[same] == after->str[same])
    same++;
  if (same <= 2 * context || (same == before->len && same == after->len))
    return 0;
  return g_utf8_find_prev_char(before->str, before->str + same - context) - before->str;
}

static void append_from(GString *out, const GString *json, size_t start) {
  const long longest = 77;
  const char *text = json->str + start;
  bool is_cut = g_utf8_strlen(text, -1) > longest;
  g_autofree char *shown = is_cut ? g_utf8_substring(text, 0, longest) : g_strdup(text);
  append_json_text(g_string_append(out, "..."), shown);
  g_string_append(out, is_cut ? "..." : "");
}

static void append_change(GString *out, const Value *change, Action action, bool reveals) {
  const Value *sides[] = {value_get(change, "before"), value_get(change, "after")};
  g_autoptr(GString) before = g_string_new(NULL);
  g_autoptr(GString) after = g_string_new(NULL);
  json_append(before, sides[0], JSON_SPACED | (reveals ? 0 : JSON_MASKED));
  json_append(after, sides[1], JSON_SPACED | (reveals ? 0 : JSON_MASKED));
  size_t lead = common_lead(before, after);
  g_string_append(out, "        ");
  append_cell(out, value_get(change, "property"), reveals);
  g_string_append(out, ": ");
  for (size_t side = action == ACTION_CREATE; side < 2; side++) {
    if (lead)
      append_from(out, side ? after : before, lead);
    else
      append_brief(out, sides[side], reveals);
    g_string_append(out, side ? "\n" : " -> ");
  }
}

static void append_title(GString *out, const Step *step, const char *verb, bool colour) {
  g_string_append_printf(out, "%s%3s %s%s ", colour ? looks[step->action].paint : "",
                         looks[step->action].sign, verb, colour ? "\033[0m" : "");
  text_append_printable(out, step->path, strlen(step->path), false);
  append_cell(g_string_append(out, " ("), step->type, false);
  bool is_destructive = step->is_destructive && step->action == ACTION_UPDATE;
  g_string_append_printf(out, ")%s%s\n", step->is_certain ? "" : ", uncertain",
                         is_destructive ? ", destructive" : "");
}

static void append_changes(GString *out, const Step *step, bool reveals) {
  for (size_t i = 0; i < value_count(step->changes); i++)
    append_change(out, value_item(step->changes, i), step->action, reveals);
}

void append_plan(GString *out, const Plan *plan, bool reveals, bool colour) {
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    append_title(out, step, action_names[step->action], colour);
    bool is_obvious = step->action == ACTION_CREATE && step->is_certain;
    for (size_t j = 0; !is_obvious && j < value_count(step->reasons); j++) {
      append_cell(g_string_append(out, "      "), value_item(step->reasons, j), reveals);
      g_string_append_c(out, '\n');
    }
    append_changes(out, step, reveals);
  }
}

void append_drift(GString *out, const Plan *drift, bool reveals, bool colour) {
  for (guint i = 0; i < drift->steps->len; i++) {
    const Step *step = plan_step(drift, i);
    append_title(out, step, step->action == ACTION_DELETE ? "vanished" : "drifted", colour);
    append_changes(out, step, reveals);
  }
}

char *describe_counts(const size_t *counts, bool past) {
  GString *text = g_string_new(NULL);
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    if (counts[action])
      g_string_append_printf(text, "%s%zu %s%s", text->len ? ", " : "", counts[action],
                             past ? "" : "to ", past ? looks[action].past : action_names[action]);
  return g_string_free(text->len ? text : g_string_append(text, "no changes"), false);
}
