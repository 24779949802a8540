#include "cli/invocation.h"

#include "base/error.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/pairs.h"
#include "cli/progress.h"
#include "cli/project.h"
#include "core/eval/stand_in_parent.h"
#include "core/plan/selection.h"

#include <string.h>

void invocation_clear(Invocation *invocation) {
  outcome_clear(&invocation->outcome);
  plan_file_clear(&invocation->saved);
  g_clear_pointer(&invocation->input, input_free);
  value_unref(invocation->parameters);
  value_unref(invocation->policies);
  value_unref(invocation->parent);
  g_free(invocation->workdir);
}

static Value *read_file_parameter(const Options *options, const Value *path, GError **error) {
  g_autoptr(GBytes) content = file_read(value_text(path), &options->limits, error);
  return content ? input_file_value(content) : NULL;
}

static Value *read_variable(G_GNUC_UNUSED const Options *options, const Value *name,
                            GError **error) {
  const char *text = g_getenv(value_text(name));
  /* The variable is not named: the user may have typed a password in its place. */
  if (!text || !g_utf8_validate(text, -1, NULL))
    return fail_null(error, ERROR_INVALID, "its variable is %s", text ? "not UTF-8" : "not set");
  return value_string(text);
}

static Value *read_plain(G_GNUC_UNUSED const Options *options, const Value *text,
                         G_GNUC_UNUSED GError **error) {
  return value_ref(text);
}

Value *gather_parameters(const Options *options, GError **error) {
  const struct {
    const char *option;
    const Value *pairs;
    Value *(*read)(const Options *options, const Value *text, GError **error);
  } sources[] = {{"parameter", options->parameters, read_plain},
                 {"parameter-env", options->parameter_variables, read_variable},
                 {"parameter-file", options->parameter_files, read_file_parameter}};
  g_autoptr(Value) chosen = options_choose_parameters(options);
  g_auto(Builder) parameters = {0};
  for (size_t i = 0; i < chosen->length; i++) {
    const Value *key = value_key(chosen, i);
    size_t source = 0;
    while (source + 1 < G_N_ELEMENTS(sources) &&
           !value_is_text(value_item(chosen, i), sources[source].option))
      source++;
    Value *value = sources[source].read(options, value_lookup(sources[source].pairs, key), error);
    if (!value && sources[source].read == read_variable)
      g_prefix_error(error, "--parameter-env %s: ", value_text(key));
    if (!value)
      return NULL;
    builder_put(&parameters, key, value);
  }
  return builder_map(&parameters);
}

static char *path_of(const char *argument, GError **error) {
  g_autoptr(Value) name = value_string(argument);
  return input_resolve(".", name, error);
}

Input *gather_input(const Options *options, const Value *parameters, GError **error) {
  g_auto(GStrv) paths = g_new0(char *, value_count(options->environments) + 1);
  for (size_t i = 0; i < value_count(options->environments); i++) {
    paths[i] = path_of(value_text(value_item(options->environments, i)), error);
    if (!paths[i])
      return NULL;
  }
  g_autofree char *path = options->template_path ? path_of(options->template_path, error) : NULL;
  return path || !options->template_path ? input_new(path, (const char *const *)paths, parameters)
                                         : NULL;
}

static const char *find_misuse(const Options *options, Command command) {
  if (!command_traits(command)->has_state && !options->template_path)
    return "give the template with -t FILE";
  bool has_input = options->template_path || options->environments || options->parameters ||
                   options->parameter_files || options->parameter_variables || options->existing;
  if (options->plan && (has_input || options->targets || options->excludes || options->replaces ||
                        options->target_dependents || options->build))
    return "a saved plan holds its own input, targets and build, so --plan takes none";
  if (options->plan && (options->destroy || options->out))
    return "--plan shows a saved plan as it is, so it takes neither --destroy nor --out";
  if (options->destroy && (has_input || options->replaces || options->build))
    return "--destroy takes no input, and neither --replace nor --build";
  if (when_is_past(options->at) && (options->template_path || options->environments ||
                                    options->existing || options->plan || options->destroy))
    return "--at uses that deployment's input, so it takes no -t, -e, --existing, --plan or "
           "--destroy";
  if (options->purge && (options->targets || options->excludes))
    return "--purge is for a whole stack, so it takes neither --target nor --exclude";
  if (options->environments && !options->template_path && !options->existing)
    return "-e needs -t, since the stored input has its own environments; --existing adds to those";
  if (options->progress && strcmp(options->progress, "json") != 0 &&
      strcmp(options->progress, "text") != 0)
    return "--progress takes text or json";
  if (options->target_dependents && !options->targets)
    return "--target-dependents needs --target";
  if (command == COMMAND_IMPORT && (options->release || options->dry_run))
    return "--release and --dry-run need --from-heat";
  return command == COMMAND_IMPORT && !options->imports
             ? "name what to adopt with --resource PATH=ID, or give --from-heat"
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
  if (saved->input && request->command == COMMAND_DESTROY)
    return fail(error, ERROR_REFUSED, "%s is a plan to deploy, and not to destroy", path);
  if (!saved->input && request->command == COMMAND_DEPLOY)
    request->command = COMMAND_DESTROY;
  if (request->purges && selection_is_partial(&saved->options))
    return fail(error, ERROR_REFUSED,
                "%s destroys only a part of the stack, so it takes no --purge", path);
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
  request->folder = saved->revision.uuid ? NULL : saved->folder;
  return true;
}

static bool choose_workdir(Invocation *invocation, const Options *options, GError **error) {
  const char *chosen = options->workdir   ? options->workdir
                       : options->project ? options->project->folder
                                          : NULL;
  if (!chosen)
    return true;
  invocation->workdir = g_canonicalize_filename(chosen, NULL);
  if (!g_utf8_validate(invocation->workdir, -1, NULL))
    return fail(error, ERROR_INVALID, "the name of the working folder is not UTF-8");
  /* With workers, the folder has to exist only on their machines. */
  return options_name_temporal(options) || g_file_test(chosen, G_FILE_TEST_IS_DIR) ||
         fail(error, ERROR_INVALID, "--workdir %s is not a folder", chosen);
}

static bool read_parent(Invocation *invocation, Engine *engine, const char *path, GError **error) {
  invocation->parent = stand_in_parent_load(path, engine_limits(engine), engine->diagnostics);
  return invocation->parent || fail(error, ERROR_INVALID, "%s does not describe a parent", path);
}

ExitStatus invocation_prepare(Invocation *invocation, Engine *engine, const Options *options,
                              Command command, GError **error) {
  const char *misuse = find_misuse(options, command);
  if (misuse) {
    fail(error, ERROR_INVALID, "%s", misuse);
    return EXIT_USAGE;
  }
  bool has_input = options->template_path || options->environments;
  if (!(invocation->parameters = gather_parameters(options, error)) ||
      (has_input && !(invocation->input = gather_input(options, invocation->parameters, error))) ||
      (options->parent && !read_parent(invocation, engine, options->parent, error)) ||
      !choose_workdir(invocation, options, error))
    return EXIT_FAILED;
  const char *name = options->name ? options->name : "stack";
  bool previews = options->command->takes & FOR_PREVIEW;
  invocation->request = (Request){
      .command = command,
      .stack = options->arguments->len ? options_argument(options, 0) : name,
      .input = invocation->input,
      .parameters = invocation->parameters,
      .at = options->at,
      .imports = options->imports,
      .parent = invocation->parent,
      .options = {options->targets, options->excludes, options->replaces, options->policies,
                  options->build, options->target_dependents, options->refresh,
                  options->retry_interrupted},
      .workdir = invocation->workdir,
      .refusal_if_new = options->project ? options->project->refusal : NULL,
      .inherits_input = options->existing,
      .is_strict = options->strict,
      .is_full = options->full,
      .ignores_pins = options->ignore_pins,
      .purges = options->purge,
      .by = options->command->takes & TAKES_AUTHOR ? options_authorship(options) : (Authorship){0},
      .reviews = previews,
      .explains = previews || command == COMMAND_IMPORT || options->resources,
      .continue_on_error = options->continue_on_error,
      .rollback = options->rollback,
      .parallel = options->parallel,
      .timeout = options->timeout,
      .lock_timeout = options->lock_timeout};
  return !options->plan || use_saved_plan(invocation, engine, options->plan, error) ? EXIT_DONE
                                                                                    : EXIT_FAILED;
}

ExitStatus invoke(Invocation *invocation, Engine *engine, const Options *options, Command command,
                  GError **error) {
  ExitStatus status = invocation_prepare(invocation, engine, options, command, error);
  if (status != EXIT_DONE)
    return status;
  g_auto(Display) display;
  display_start(&display, engine, options, &invocation->request);
  if (options_name_temporal(options))
    return run_on_workers(engine, options, &invocation->request, &invocation->outcome, error);
  return operation_run(engine, &invocation->request, &invocation->outcome, error) ? EXIT_DONE
                                                                                  : EXIT_FAILED;
}
