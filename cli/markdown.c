/* A preview as GitHub's Markdown, for a pull request. Users' text appears only as code, where it
 * can be neither markup nor a mention. */
#include "cli/preview.h"

#include "base/text.h"

#include <string.h>

/* Longer than any run of backticks in the text. */
static char *fence_for(const char *text, size_t shortest) {
  size_t longest = 0;
  for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
    longest = MAX(longest, strspn(at, "`"));
  return g_strnfill(MAX(longest + 1, shortest), '`');
}

static void append_code_cell(GString *out, const char *text) {
  g_autoptr(GString) shown = g_string_new(NULL);
  text_append_printable(shown, text, strlen(text), false);
  g_string_replace(shown, "|", "\\|", 0);
  g_autofree char *fence = fence_for(shown->str, 1);
  const char *padding = fence[1] ? " " : "";
  g_string_append_printf(out, " %s%s%s%s%s |", fence, padding, shown->str, padding, fence);
}

static void append_table(GString *out, const Plan *plan) {
  g_string_append(out, "\n| Action | Resource | Type |\n| --- | --- | --- |\n");
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    const char *stress = step_destroys(step) ? "**" : "";
    bool wipes = step->is_destructive && step->action == ACTION_UPDATE;
    g_string_append_printf(out, "| %s%s%s%s%s |", stress, action_names[step->action],
                           wipes ? ", destructive" : "", stress,
                           step->is_certain ? "" : ", uncertain");
    append_code_cell(out, step->path);
    append_code_cell(out, value_is(step->type, VALUE_STRING) ? value_text(step->type) : "?");
    g_string_append_c(out, '\n');
  }
}

/* A diff is coloured by each line's first character, so the signs go there. */
static void append_block(GString *out, const char *title, const GString *text) {
  if (!text->len)
    return;
  g_autofree char *fence = fence_for(text->str, 3);
  g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
  g_string_append_printf(out, "\n<details open><summary>%s</summary>\n\n%sdiff\n", title, fence);
  for (char **line = lines; *line; line++) {
    size_t indent = strspn(*line, " ");
    char sign = (*line)[indent];
    /* Signs stand in columns 2, 4 and 10; a sign further in belongs to an unchanged line. */
    if ((sign == '+' || sign == '-') && (indent == 2 || indent == 4 || indent == 10)) {
      (*line)[indent] = ' ';
      (*line)[0] = sign;
    }
    if (**line)
      g_string_append_printf(out, "%s\n", *line);
  }
  g_string_append_printf(out, "%s\n\n</details>\n", fence);
}

void append_markdown(GString *out, const Preview *preview, bool reveals) {
  TextStyle style = {.reveals = reveals};
  g_autofree char *summary = describe_preview(preview);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_append_printf(out, "### `%s`: %s\n", preview->stack, summary);
  if (preview->plan->steps->len)
    append_table(out, preview->plan);
  if (preview->drift)
    append_drift(text, preview->drift, style);
  append_block(out, "Changed outside hearth", text);
  append_plan(g_string_truncate(text, 0), preview->plan, style);
  append_block(out, "Steps", text);
  append_review(g_string_truncate(text, 0), preview->review, style);
  append_block(out, "Files, parameters and outputs", text);
}
