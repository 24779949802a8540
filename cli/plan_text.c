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
  text_append_printable(out, text, strlen(text), false);
}

static void append_change(GString *out, const Value *change, Action action, bool reveals) {
  g_string_append(out, "        ");
  append_cell(out, value_get(change, "property"), reveals);
  g_string_append(out, ": ");
  if (action != ACTION_CREATE) {
    append_brief(out, value_get(change, "before"), reveals);
    g_string_append(out, " -> ");
  }
  append_brief(out, value_get(change, "after"), reveals);
  g_string_append_c(out, '\n');
}

void append_plan(GString *out, const Plan *plan, bool reveals, bool colour) {
  for (guint i = 0; i < plan->steps->len; i++) {
    const PlanStep *step = plan_step(plan, i);
    g_string_append_printf(out, "%s%3s %s%s ", colour ? looks[step->action].paint : "",
                           looks[step->action].sign, action_names[step->action],
                           colour ? "\033[0m" : "");
    text_append_printable(out, step->path, strlen(step->path), false);
    g_string_append(out, " (");
    append_cell(out, step->type, reveals);
    g_string_append(out, step->is_certain ? ")\n" : "), uncertain\n");
    bool is_obvious = step->action == ACTION_CREATE && step->is_certain;
    for (size_t j = 0; !is_obvious && j < value_count(step->reasons); j++) {
      g_string_append(out, "      ");
      append_cell(out, value_item(step->reasons, j), reveals);
      g_string_append_c(out, '\n');
    }
    for (size_t j = 0; j < value_count(step->changes); j++)
      append_change(out, value_item(step->changes, j), step->action, reveals);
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
