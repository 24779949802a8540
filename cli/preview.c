/* hearth preview */
#include "cli/preview.h"

#include "cli/commands.h"
#include "cli/invocation.h"
#include "cli/print.h"

TextStyle text_style(const Options *options) {
  return (TextStyle){options->show_secrets, is_colourful(stdout)};
}

void print_steps(const Options *options, const char *heading, const Plan *plan) {
  g_autoptr(GString) text = g_string_new(heading);
  if (!plan || !plan->steps->len)
    return;
  append_plan(text, plan, text_style(options));
  print_text(stdout, g_string_append_c(text, '\n'));
}

void print_drift(const Options *options, const Plan *drift) {
  g_autoptr(GString) text = g_string_new("Changed outside hearth:\n");
  if (!drift || !drift->steps->len)
    return;
  append_drift(text, drift, text_style(options));
  print_text(stdout, g_string_append_c(text, '\n'));
}

void print_result(const Options *options, Builder *fields, const Plan *drift) {
  if (drift)
    builder_set(fields, "drift", plan_to_value(drift));
  g_autoptr(Value) result = builder_map(fields);
  print_json(result, options->show_secrets);
}

bool preview_has_changes(const Preview *preview) {
  return preview->plan->steps->len || value_count(value_get(preview->review, "outputs"));
}

ExitStatus print_preview(const Options *options, const Preview *preview) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (options->format == OUTPUT_JSON) {
    g_auto(Builder) fields = {0};
    builder_set(&fields, "steps", plan_to_value(preview->plan));
    builder_extend(&fields, preview->review);
    print_result(options, &fields, preview->drift);
  } else if (options->format == OUTPUT_MARKDOWN) {
    append_markdown(text, preview, options->show_secrets);
  } else {
    g_autofree char *summary = describe_preview(preview);
    print_drift(options, preview->drift);
    print_steps(options, "", preview->plan);
    append_review(text, preview->review, text_style(options));
    g_string_append_printf(text, "%s: %s.\n", preview->stack, summary);
  }
  print_text(stdout, text);
  return options->exit_code && preview_has_changes(preview) ? EXIT_CHANGES : EXIT_DONE;
}

static void advise_on_plan(const Options *options) {
  g_autoptr(GString) line = g_string_new(options->destroy ? "hearth destroy" : "hearth deploy");
  append_word(line, options_argument(options, 0));
  append_word(g_string_append(line, " --plan"), options->out);
  options_repeat(line, options,
                 TAKES_RUNNING | TAKES_TEMPORAL | (options->destroy ? 0 : TAKES_LIMITS));
  print_message("The plan is saved. To carry it out:\n  %s", line->str);
}

static ExitStatus show_saved(Engine *engine, const Options *options, GError **error) {
  g_auto(Invocation) invocation = {0};
  const PlanFile *saved = &invocation.saved;
  ExitStatus status = invocation_prepare(&invocation, engine, options, COMMAND_PREVIEW, error);
  if (status != EXIT_DONE)
    return status;
  g_autoptr(Plan) drift = plan_from_value(saved->drift);
  plan_file_check_age(engine, saved);
  print_diagnostics(engine);
  return print_preview(options, &(Preview){saved->stack, saved->plan, drift, saved->review});
}

ExitStatus run_preview(Engine *engine, const Options *options, GError **error) {
  if (options->plan)
    return show_saved(engine, options, error);
  g_auto(Invocation) invocation = {0};
  const Outcome *outcome = &invocation.outcome;
  ExitStatus status = invoke(&invocation, engine, options,
                             options->destroy ? COMMAND_PREVIEW_DESTROY : COMMAND_PREVIEW, error);
  if (status != EXIT_DONE)
    return status;
  if (options->out && !plan_file_write(engine, options->out, &invocation.request, outcome, error))
    return EXIT_FAILED;
  print_diagnostics(engine);
  status = print_preview(options, &(Preview){invocation.request.stack, outcome->plan,
                                             outcome->drift, outcome->review});
  if (options->out)
    advise_on_plan(options);
  return status;
}
