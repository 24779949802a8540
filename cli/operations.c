/* The commands that walk a tree. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "core/operations/plan_file.h"

/* A request, with what it borrows and what became of it. */
typedef struct {
  Request request;
  Outcome outcome;
  Input *input;
  Value *parameters, *policies;
  PlanFile saved;
} Invocation;

static void invocation_clear(Invocation *invocation) {
  outcome_clear(&invocation->outcome);
  plan_file_clear(&invocation->saved);
  g_clear_pointer(&invocation->input, input_free);
  value_unref(invocation->parameters);
  value_unref(invocation->policies);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

static Value *gather_parameters(const Options *options, GError **error) {
  g_auto(Builder) parameters = {0};
  for (size_t i = 0; i < value_count(options->parameter_files); i++) {
    g_autoptr(GBytes) content =
        file_read(value_text(value_item(options->parameter_files, i)), &options->limits, error);
    if (!content)
      return NULL;
    builder_put(&parameters, value_key(options->parameter_files, i), input_file_value(content));
  }
  builder_extend(&parameters, options->parameters);
  return builder_map(&parameters);
}

static char *path_of(const char *argument, GError **error) {
  g_autoptr(Value) name = value_string(argument);
  return input_resolve(".", name, error);
}

static Input *gather_input(const Options *options, const Value *parameters, GError **error) {
  g_auto(GStrv) paths = g_new0(char *, value_count(options->environments) + 1);
  for (size_t i = 0; i < value_count(options->environments); i++) {
    paths[i] = path_of(value_text(value_item(options->environments, i)), error);
    if (!paths[i])
      return NULL;
  }
  g_autofree char *path = path_of(options->template_path, error);
  return path ? input_new(path, (const char *const *)paths, parameters) : NULL;
}

static const char *find_misuse(const Options *options, Command command) {
  if (!command_traits(command)->has_state && !options->template_path)
    return "give the template with -t FILE";
  if (options->plan && (options->template_path || options->environments || options->parameters ||
                        options->parameter_files || options->targets || options->excludes ||
                        options->replaces || options->target_dependents || options->build))
    return "a saved plan holds its own input, targets and build, so --plan takes none";
  if (options->environments && !options->template_path)
    return "-e needs -t, since the stored input has its own environments";
  if (options->target_dependents && !options->targets)
    return "--target-dependents needs --target";
  return command == COMMAND_IMPORT && !options->imports
             ? "name what to adopt with --resource PATH=ID"
             : NULL;
}

static bool use_saved_plan(Invocation *invocation, Engine *engine, const char *path,
                           GError **error) {
  Request *request = &invocation->request;
  PlanFile *saved = &invocation->saved;
  if (!plan_file_read(engine, path, saved, error))
    return false;
  if (g_strcmp0(saved->stack, request->stack) != 0)
    return fail(error, ERROR_REFUSED, "%s is a plan for the stack %s", path, saved->stack);
  g_auto(Builder) policies = {0};
  builder_extend(&policies, saved->options.policies);
  builder_extend(&policies, request->options.policies);
  saved->options.policies = invocation->policies = builder_list(&policies);
  saved->options.refresh |= request->options.refresh;
  saved->options.retry_interrupted |= request->options.retry_interrupted;
  request->options = saved->options;
  request->input = saved->input;
  request->approved = saved->plan;
  request->revision = &saved->revision;
  request->folder = saved->folder;
  return true;
}

static ExitStatus invoke(Invocation *invocation, Engine *engine, const Options *options,
                         Command command, GError **error) {
  const char *misuse = find_misuse(options, command);
  if (misuse) {
    fail(error, ERROR_INVALID, "%s", misuse);
    return EXIT_USAGE;
  }
  invocation->parameters = gather_parameters(options, error);
  if (invocation->parameters && options->template_path)
    invocation->input = gather_input(options, invocation->parameters, error);
  if (!invocation->parameters || (options->template_path && !invocation->input))
    return EXIT_FAILED;
  const char *name = options->name ? options->name : "stack";
  invocation->request = (Request){
      .command = command,
      .stack = options->arguments->len ? options_argument(options, 0) : name,
      .input = invocation->input,
      .parameters = invocation->parameters,
      .imports = options->imports,
      .options = {options->targets, options->excludes, options->replaces, options->policies,
                  options->build, options->target_dependents, options->refresh,
                  options->retry_interrupted},
      .explains = command == COMMAND_PREVIEW || command == COMMAND_IMPORT || options->resources,
      .continue_on_error = options->continue_on_error,
      .rollback = options->rollback,
      .parallel = options->parallel,
      .timeout = options->timeout};
  if (options->plan && !use_saved_plan(invocation, engine, options->plan, error))
    return EXIT_FAILED;
  g_auto(Display) display;
  display_start(&display, engine, options, &invocation->request);
  if (options_name_temporal(options))
    return run_on_workers(engine, options, &invocation->request, &invocation->outcome, error);
  return operation_run(engine, &invocation->request, &invocation->outcome, error) ? EXIT_DONE
                                                                                  : EXIT_FAILED;
}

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

static void print_steps(const Options *options, const char *heading, const Plan *plan) {
  g_autoptr(GString) text = g_string_new(heading);
  if (options->format != OUTPUT_TEXT || !plan || !plan->steps->len)
    return;
  append_plan(text, plan, options->show_secrets, is_colourful(stdout));
  print_text(stdout, g_string_append_c(text, '\n'));
}

static void print_drift(const Options *options, const Plan *drift) {
  g_autoptr(GString) text = g_string_new("Changed outside hearth:\n");
  if (options->format != OUTPUT_TEXT || !drift || !drift->steps->len)
    return;
  append_drift(text, drift, options->show_secrets, is_colourful(stdout));
  print_text(stdout, g_string_append_c(text, '\n'));
}

static void print_result(const Options *options, Builder *fields, const Outcome *outcome) {
  if (outcome->drift)
    builder_set(fields, "drift", plan_to_value(outcome->drift));
  g_autoptr(Value) result = builder_map(fields);
  print_json(result, options->show_secrets);
}

static void advise_on_plan(const Options *options) {
  g_autoptr(GString) line = g_string_new("hearth deploy");
  append_word(line, options_argument(options, 0));
  append_word(g_string_append(line, " --plan"), options->out);
  options_repeat(line, options, TAKES_RUNNING | TAKES_TEMPORAL | TAKES_LIMITS);
  print_message("The plan is saved. To carry it out:\n  %s", line->str);
}

ExitStatus run_preview(Engine *engine, const Options *options, GError **error) {
  g_auto(Invocation) invocation = {0};
  const Outcome *outcome = &invocation.outcome;
  ExitStatus status = invoke(&invocation, engine, options, COMMAND_PREVIEW, error);
  if (status != EXIT_DONE)
    return status;
  if (options->out && !plan_file_write(engine, options->out, &invocation.request, outcome, error))
    return EXIT_FAILED;
  print_diagnostics(engine);
  print_drift(options, outcome->drift);
  print_steps(options, "", outcome->plan);
  if (options->format == OUTPUT_JSON) {
    g_auto(Builder) fields = {0};
    builder_set(&fields, "steps", plan_to_value(outcome->plan));
    print_result(options, &fields, outcome);
  } else {
    g_autofree char *counts = describe_counts(outcome->plan->counts, false);
    printf("%s: %s.\n", invocation.request.stack, counts);
  }
  if (options->out)
    advise_on_plan(options);
  return options->exit_code && outcome->plan->steps->len ? EXIT_CHANGES : EXIT_DONE;
}

static void summarise(const Options *options, const Invocation *invocation) {
  const Outcome *outcome = &invocation->outcome;
  const Request *request = &invocation->request;
  g_autofree char *counts =
      request->command == COMMAND_REFRESH
          ? g_strdup_printf("%zu drifted, %zu vanished", outcome->drift->counts[ACTION_UPDATE],
                            outcome->drift->counts[ACTION_DELETE])
          : describe_counts(outcome->counts, true);
  print_drift(options, outcome->drift);
  if (request->command == COMMAND_IMPORT && outcome->status.phase == PHASE_COMPLETE)
    print_steps(options,
                "Adopted. Where an object differs from the template, the next deploy changes it:\n",
                outcome->plan);
  if (options->format == OUTPUT_TEXT) {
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
  print_result(options, &fields, outcome);
}

static void advise_next_step(const Options *options, const Invocation *invocation, GError **error) {
  g_autoptr(GError) failure = g_steal_pointer(error);
  Status status = invocation->outcome.status;
  bool is_undone = status.verb == VERB_ROLLBACK && status.phase == PHASE_COMPLETE;
  bool is_stored = !is_undone && failure->code != ERROR_DATABASE;
  g_autoptr(GString) advice = g_string_new(is_stored ? "What was done is stored. " : "");
  if (options->plan) {
    g_string_append(advice, "The plan is spent; make a new one with \"hearth preview --out\".");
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
  print_diagnostics(engine);
  if (outcome->has_begun)
    summarise(options, &invocation);
  if (outcome->has_begun && status == EXIT_FAILED)
    advise_next_step(options, &invocation, error);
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
  return change(engine, options, COMMAND_IMPORT, error);
}
ExitStatus run_destroy(Engine *engine, const Options *options, GError **error) {
  return change(engine, options, COMMAND_DESTROY, error);
}
