/* The commands that walk a tree. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/invocation.h"
#include "cli/preview.h"
#include "cli/print.h"

ExitStatus run_validate(Engine *engine, const Options *options, GError **error) {
  g_auto(Invocation) invocation = {0};
  ExitStatus status = invoke(&invocation, engine, options, COMMAND_VALIDATE, error);
  if (options->format == OUTPUT_JSON && status != EXIT_USAGE) {
    g_auto(Builder) found = {0};
    g_auto(Builder) fields = {0};
    diagnostics_sort(engine->diagnostics);
    for (guint i = 0; i < engine->diagnostics->items->len; i++)
      builder_add(&found, diagnostic_to_value(engine->diagnostics->items->pdata[i]));
    builder_set(&fields, "valid", value_boolean(status == EXIT_DONE));
    builder_set(&fields, "diagnostics", builder_list(&found));
    g_autoptr(Value) result = builder_map(&fields);
    print_json(result, false);
  }
  print_diagnostics(engine);
  if (status == EXIT_DONE && options->format == OUTPUT_TEXT)
    printf("The template is valid.\n");
  return status;
}

ExitStatus run_render(Engine *engine, const Options *options, GError **error) {
  g_auto(Invocation) invocation = {0};
  ExitStatus status = invoke(&invocation, engine, options, COMMAND_RENDER, error);
  if (status != EXIT_DONE)
    return status;
  g_auto(Builder) both = {0};
  builder_set(&both, "outputs", value_ref(invocation.outcome.outputs));
  builder_set(&both, "resources", value_ref(invocation.outcome.resources));
  g_autoptr(Value) result =
      options->resources ? builder_map(&both) : value_ref(invocation.outcome.outputs);
  if (options->format == OUTPUT_JSON)
    print_json(result, true);
  else
    print_outline(result, options->show_secrets);
  return EXIT_DONE;
}

static void summarise(const Options *options, const Invocation *invocation) {
  const Outcome *outcome = &invocation->outcome;
  const Request *request = &invocation->request;
  g_autofree char *counts =
      request->command == COMMAND_REFRESH
          ? g_strdup_printf("%zu drifted, %zu vanished", outcome->drift->counts[ACTION_UPDATE],
                            outcome->drift->counts[ACTION_DELETE])
          : describe_counts(outcome->counts, true);
  if (options->format == OUTPUT_TEXT) {
    print_drift(options, outcome->drift);
    if (request->command == COMMAND_IMPORT && outcome->status.phase == PHASE_COMPLETE)
      print_steps(
          options,
          "Adopted. Where an object differs from the template, the next deploy changes it:\n",
          outcome->plan);
    printf("%s: %s (%s)\n", request->stack, status_name(outcome->status), counts);
    return;
  }
  g_auto(Builder) fields = {0};
  builder_set(&fields, "stack", value_string(request->stack));
  builder_set(&fields, "status", value_string(status_name(outcome->status)));
  builder_set(&fields, "counts", counts_to_value(outcome->counts));
  if (request->command == COMMAND_IMPORT)
    builder_set(&fields, "steps", plan_to_value(outcome->plan));
  if (request->command == COMMAND_DEPLOY)
    builder_set(&fields, "outputs",
                outcome->outputs ? value_ref(outcome->outputs) : value_empty_map());
  print_result(options, &fields, outcome->drift);
}

static void advise_next_step(const Options *options, const Invocation *invocation, GError **error) {
  g_autoptr(GError) failure = g_steal_pointer(error);
  Status status = invocation->outcome.status;
  bool is_undone = status.verb == VERB_ROLLBACK && status.phase == PHASE_COMPLETE;
  bool is_stored = !is_undone && failure->code != ERROR_DATABASE;
  g_autoptr(GString) advice = g_string_new(is_stored ? "What was done is stored. " : "");
  if (options->plan) {
    g_string_append(
        advice,
        "The saved plan can no longer be used; make a new one with \"hearth preview --out\".");
  } else {
    g_string_append_printf(advice, "To %s, run:\n  hearth %s", is_undone ? "try again" : "carry on",
                           options->command->name);
    append_word(advice, invocation->request.stack);
    options_repeat(advice, options, options->command->takes);
  }
  fail(error, failure->code, "%s\n%s", failure->message, advice->str);
}

static ExitStatus change(Engine *engine, const Options *options, Command command, GError **error) {
  g_auto(Invocation) invocation = {0};
  const Outcome *outcome = &invocation.outcome;
  ExitStatus status = invoke(&invocation, engine, options, command, error);
  bool is_warned =
      options->strict && status == EXIT_DONE && diagnostics_make_errors(engine->diagnostics);
  print_diagnostics(engine);
  if (outcome->has_begun)
    summarise(options, &invocation);
  if (outcome->has_begun && status == EXIT_FAILED)
    advise_next_step(options, &invocation, error);
  if (is_warned) {
    fail(error, ERROR_FAILED,
         "the changes were applied and stored, but --strict treats the warnings as errors");
    return EXIT_FAILED;
  }
  return status == EXIT_DONE && options->exit_code && outcome->drift->steps->len ? EXIT_CHANGES
                                                                                 : status;
}

ExitStatus run_deploy(Engine *engine, const Options *options, GError **error) {
  return change(engine, options, COMMAND_DEPLOY, error);
}
ExitStatus run_refresh(Engine *engine, const Options *options, GError **error) {
  return change(engine, options, COMMAND_REFRESH, error);
}
ExitStatus run_import(Engine *engine, const Options *options, GError **error) {
  return options->from_heat ? run_take_over(engine, options, error)
                            : change(engine, options, COMMAND_IMPORT, error);
}
ExitStatus run_destroy(Engine *engine, const Options *options, GError **error) {
  bool is_done = false;
  if (options->purge && !purge_destroyed(engine, options, &is_done, error))
    return EXIT_FAILED;
  return is_done ? EXIT_DONE : change(engine, options, COMMAND_DESTROY, error);
}
