/* Plans and stored steps as text. */
#include "cli/preview.h"

#include "base/text.h"
#include "cli/print.h"

#include <string.h>

static const struct {
  const char *sign, *paint, *past;
} action_styles[ACTION_COUNT] = {
    [ACTION_CREATE] = {"+", "\033[32m", "created"},
    [ACTION_UPDATE] = {"~", "\033[33m", "updated"},
    [ACTION_REPLACE] = {"-/+", "\033[35m", "replaced"},
    [ACTION_DELETE] = {"-", "\033[31m", "deleted"},
    [ACTION_IMPORT] = {"=", "\033[36m", "imported"},
};

static const struct {
  Action like;
  const char *past;
} edit_styles[EDIT_COUNT] = {
    [EDIT_DRIFT] = {ACTION_UPDATE, "drifted"},
    [EDIT_VANISH] = {ACTION_DELETE, "vanished"},
    [EDIT_MOVE] = {ACTION_IMPORT, "moved"},
    [EDIT_FORGET] = {ACTION_DELETE, "forgotten"},
    [EDIT_METADATA] = {ACTION_UPDATE, "given metadata"},
    [EDIT_MARK] = {ACTION_UPDATE, "marked"},
};

static void append_title(GString *out, const Step *step, const char *verb, bool colour) {
  g_string_append_printf(out, "%s%3s %s%s ", colour ? action_styles[step->action].paint : "",
                         action_styles[step->action].sign, verb, colour ? "\033[0m" : "");
  const char *path = *step->path ? step->path : "(the stack)";
  text_append_printable(out, path, strlen(path), false);
  if (!value_is_absent(step->type)) {
    append_cell(g_string_append(out, " ("), step->type, false);
    g_string_append_c(out, ')');
  }
  bool is_destructive = step->is_destructive && step->action == ACTION_UPDATE;
  g_string_append_printf(out, "%s%s\n", step->is_certain ? "" : ", uncertain",
                         is_destructive ? ", destructive" : "");
}

static void append_changes(GString *out, const Step *step, TextStyle style) {
  const int indent = 8;
  for (size_t i = 0; i < value_count(step->changes); i++) {
    const Value *change = value_item(step->changes, i);
    const Value *before = step->action == ACTION_CREATE ? NULL : value_get(change, "before");
    g_autoptr(GString) label = g_string_new(NULL);
    append_cell(label, value_get(change, "property"), style.reveals);
    const Value *after = step->action == ACTION_DELETE ? NULL : value_get(change, "after");
    append_change(out, (Change){label->str, before, after, .indent = indent}, style);
  }
}

static void append_step_details(GString *out, const Step *step, TextStyle style) {
  bool is_obvious = step->action == ACTION_CREATE && step->is_certain;
  for (size_t i = 0; !is_obvious && i < value_count(step->reasons); i++) {
    append_cell(g_string_append(out, "      "), value_item(step->reasons, i), style.reveals);
    g_string_append_c(out, '\n');
  }
  append_changes(out, step, style);
}

void append_plan(GString *out, const Plan *plan, TextStyle style) {
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    append_title(out, step, action_names[step->action], style.colour);
    append_step_details(out, step, style);
  }
}

void append_drift(GString *out, const Plan *drift, TextStyle style) {
  for (guint i = 0; i < drift->steps->len; i++) {
    const Step *step = plan_step(drift, i);
    append_title(out, step, step->action == ACTION_DELETE ? "vanished" : "drifted", style.colour);
    append_changes(out, step, style);
  }
}

static void append_fact(GString *out, const char *label, const Value *value, TextStyle style) {
  if (value_is_absent(value))
    return;
  g_string_append_printf(out, "      %s: ", label);
  append_cell(out, value, style.reveals);
  g_string_append_c(out, '\n');
}

static void append_outcome(GString *out, const Value *step, TextStyle style) {
  const Value *status = value_get(step, "status"), *time = value_get(step, "milliseconds");
  const Value *id = value_get(step, "physical_id"), *old_id = value_get(step, "old_physical_id");
  append_fact(out, "physical id", id, style);
  if (!value_equal(id, old_id, LIKENESS_TYPED))
    append_fact(out, "old physical id", old_id, style);
  if (!status) /* a diff has no reasons that would mention the move */
    append_fact(out, "moved from", value_get(step, "moved_from"), style);
  if (!status || text_index(edit_names, value_get(step, "action")) > 0)
    return;
  g_string_append_printf(out, "      %s", value_text(status));
  if (value_is(time, VALUE_INTEGER))
    g_string_append_printf(out, " after %.3f s", (double)time->as.integer / 1000);
  if (!value_is_absent(value_get(step, "status_reason")))
    append_cell(g_string_append(out, ": "), value_get(step, "status_reason"), style.reveals);
  g_string_append_c(out, '\n');
}

void append_stored_steps(GString *out, const Value *steps, TextStyle style) {
  for (size_t i = 0; i < steps->length; i++) {
    const Value *stored = value_item(steps, i), *action = value_get(stored, "action");
    int edit = text_index(edit_names, action);
    Step step = {.path = (char *)value_text(value_get(stored, "path")),
                 .type = (Value *)value_get(stored, "type"),
                 .action = edit > 0 ? edit_styles[edit].like
                                    : (Action)MAX(text_index(action_names, action), ACTION_CREATE),
                 .is_certain = true,
                 .reasons = (Value *)value_get(stored, "reasons"),
                 .changes = (Value *)value_get(stored, "changes")};
    append_title(out, &step, value_text(action), style.colour);
    append_step_details(out, &step, style);
    step.changes = (Value *)value_get(stored, "metadata_changes");
    if (step.changes->length)
      append_changes(g_string_append(out, "      metadata:\n"), &step, style);
    append_outcome(out, stored, style);
  }
}

static void append_reviewed(GString *out, const Value *entry, TextStyle style) {
  int action = MAX(text_index(action_names, value_get(entry, "action")), ACTION_CREATE);
  const Value *name = value_get(entry, "name");
  const Value *consumers = value_get(entry, "consumers");
  g_autoptr(GString) label = g_string_new(NULL);
  g_string_printf(label, "%s%s%s ", style.colour ? action_styles[action].paint : "",
                  action_styles[action].sign, style.colour ? "\033[0m" : "");
  append_cell(label, name ? name : value_get(entry, "path"), false);
  if (name)
    append_change(out,
                  (Change){label->str, action == ACTION_CREATE ? NULL : value_get(entry, "before"),
                           action == ACTION_DELETE ? NULL : value_get(entry, "after"), .indent = 2},
                  style);
  else
    g_string_append_printf(out, "  %s\n", label->str);
  for (size_t i = 0; i < value_count(consumers); i++) {
    append_cell(g_string_append(out, "      it is read through "), value_item(consumers, i), false);
    g_string_append_c(out, '\n');
  }
}

void append_review(GString *out, const Value *review, TextStyle style) {
  static const char *const sections[][2] = {
      {"files", "Files"}, {"parameters", "Parameters"}, {"outputs", "Outputs"}};
  for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
    const Value *entries = value_get(review, sections[i][0]);
    if (!value_count(entries))
      continue;
    g_string_append_printf(out, "%s:\n", sections[i][1]);
    for (size_t j = 0; j < entries->length; j++)
      append_reviewed(out, value_item(entries, j), style);
    g_string_append_c(out, '\n');
  }
}

char *describe_preview(const Preview *preview) {
  size_t outputs = value_count(value_get(preview->review, "outputs"));
  if (preview->plan->steps->len || !outputs)
    return describe_counts(preview->plan->counts, false);
  return g_strdup_printf("%zu %s to change, and no resource", outputs,
                         outputs == 1 ? "output" : "outputs");
}

char *describe_counts(const size_t *counts, bool past) {
  GString *text = g_string_new(NULL);
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    if (counts[action])
      g_string_append_printf(text, "%s%zu %s%s", text->len ? ", " : "", counts[action],
                             past ? "" : "to ",
                             past ? action_styles[action].past : action_names[action]);
  return g_string_free(text->len ? text : g_string_append(text, "no changes"), false);
}

char *describe_stored_counts(const Value *counts) {
  size_t steps[ACTION_COUNT] = {0};
  counts_add_value(steps, counts);
  g_autofree char *done = describe_counts(steps, true);
  GString *text = g_string_new(NULL);
  for (Edit edit = EDIT_DRIFT; edit < EDIT_COUNT; edit++) {
    const Value *count = value_get(counts, edit_names[edit]);
    if (value_is(count, VALUE_INTEGER))
      g_string_append_printf(text, "%s%" G_GINT64_FORMAT " %s", text->len ? ", " : "",
                             count->as.integer, edit_styles[edit].past);
  }
  if (!text->len || counts_total(steps))
    g_string_append_printf(text, "%s%s", text->len ? ", " : "", done);
  return g_string_free(text, false);
}
