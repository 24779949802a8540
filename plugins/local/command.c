/* Local::Command. */
#include "plugins/local/process.h"

#include <math.h>
#include <signal.h>

enum {
  STATUS_GONE = 1, /* from `read`, as from test, grep and cat */
  STATUS_SIGNALLED = 128,
};

/* An argument or a variable: a string as it is, anything else as JSON. NULL if it has a NUL. */
static const char *word_of(HearthCall *call, const HearthValue *value) {
  size_t length;
  int32_t style = host->kind(call, value) == HEARTH_STRING ? HEARTH_TEXT_PLAIN : HEARTH_TEXT_JSON;
  const char *text = host->text(call, value, style, &length);
  return text && strlen(text) == length ? text : NULL;
}

/* NAN unless it is a number of seconds, or one with a unit. */
static double timeout_of(HearthCall *call) {
  const HearthValue *timeout = property(call, "timeout");
  const char *text = timeout ? word_of(call, timeout) : "inf";
  char *unit;
  double number = g_ascii_strtod(text ? text : "", &unit);
  if (!(number > 0))
    return NAN;
  if (!*unit || g_str_equal(unit, "s"))
    return number;
  return number * (g_str_equal(unit, "m") ? 60 : g_str_equal(unit, "h") ? 3600 : NAN);
}

static void check_words(HearthCall *call, const char *name) {
  const HearthValue *command = property(call, name);
  int32_t kind = host->kind(call, command);
  bool is_valid = kind == HEARTH_LIST ? host->count(call, command) > 0
                                      : kind == HEARTH_STRING && word_of(call, command);
  for (size_t i = 0; i < host->count(call, command); i++) {
    const HearthValue *item = host->item(call, command, i);
    is_valid &= host->kind(call, item) != HEARTH_NULL && word_of(call, item);
  }
  if (!is_valid && (command || g_str_equal(name, "create")))
    reject(call, command ? command : host->make_null(call), name,
           "a shell string or a list of arguments, with no null or NUL");
}

static bool is_variable_name(const char *name) {
  return name && *name && !g_ascii_isdigit(*name) &&
         !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

static void check_command(HearthCall *call) {
  static const char *const commands[] = {"create", "update", "delete", "read"};
  if (isnan(timeout_of(call)))
    reject(call, property(call, "timeout"), "timeout", "a time above zero, such as 30, 90s or 5m");
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    check_words(call, commands[i]);
  const HearthValue *variables = property(call, "environment");
  for (size_t i = 0; i < host->count(call, variables); i++) {
    const HearthValue *name = host->key(call, variables, i);
    if (!is_variable_name(word_of(call, name)))
      reject(call, name, "a variable's name", "letters, digits and _, with no digit first");
    else if (!word_of(call, host->item(call, variables, i)))
      reject(call, host->item(call, variables, i), "a variable", "text with no NUL");
  }
}

/* A list goes through the shell only as arguments, so that the command's own PATH finds it. */
static GStrv argv_of(HearthCall *call, const HearthValue *command) {
  g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
  bool is_list = host->kind(call, command) == HEARTH_LIST;
  g_strv_builder_add_many(argv, SHELL, "-c", "--", is_list ? "exec \"$@\"" : word_of(call, command),
                          "sh", NULL);
  for (size_t i = 0; i < host->count(call, command); i++)
    g_strv_builder_add(argv, word_of(call, host->item(call, command, i)));
  return g_strv_builder_end(argv);
}

static GStrv environment_of(HearthCall *call) {
  const HearthValue *variables = property(call, "environment");
  GStrv environment = g_get_environ();
  for (size_t i = 0; i < host->count(call, variables); i++) {
    const char *name = word_of(call, host->key(call, variables, i));
    const HearthValue *value = host->item(call, variables, i);
    environment = host->kind(call, value) == HEARTH_NULL
                      ? g_environ_unsetenv(environment, name)
                      : g_environ_setenv(environment, name, word_of(call, value), true);
  }
  return environment;
}

static char *describe_status(int status) {
  int signal = status - STATUS_SIGNALLED;
  return signal > 0 && signal <= SIGSYS
             ? g_strdup_printf("exited with status %d, as after signal %d (%s)", status, signal,
                               g_strsignal(signal))
             : g_strdup_printf("exited with status %d", status);
}

static char *describe(const Outcome *outcome) {
  switch (outcome->ending) {
  case ENDED_BY_EXIT:
    return describe_status(outcome->code);
  case ENDED_BY_SIGNAL:
    return g_strdup_printf("was ended by signal %d (%s)", outcome->code,
                           g_strsignal(outcome->code));
  case ENDED_BY_ERROR:
    return g_strdup_printf("could not be run (%s) in", g_strerror(outcome->code));
  case ENDED_BY_TIMEOUT:
    return g_strdup("timed out");
  case ENDED_BY_CANCEL:
    break;
  }
  return g_strdup("was cancelled");
}

static void explain(HearthCall *call, const char *name, const Outcome *outcome) {
  g_autofree char *ending = describe(outcome);
  g_autofree char *errors =
      g_strstrip(g_utf8_make_valid(outcome->errors->str, (gssize)outcome->errors->len));
  bool has_run = outcome->ending != ENDED_BY_ERROR;
  g_autofree char *words = g_strdup_printf("its %s command %s%s", name, ending,
                                           has_run && *errors ? "; its standard error ends:" : "");
  fail_with(call, words,
            !has_run  ? text_of_field(call, HEARTH_FIELD_FOLDER)
            : *errors ? errors
                      : NULL);
}

static void keep_output(HearthCall *call, const HearthValue *key, const Outcome *outcome) {
  const GString *output = outcome->output;
  g_autofree char *text = g_utf8_make_valid(output->str, (gssize)output->len);
  if (outcome->is_output_cut)
    host->warn(call, "only the first %d MiB of its output are kept", OUTPUT_MEBIBYTES);
  else if (!g_utf8_validate_len(output->str, output->len, NULL))
    host->warn(call, "its output is not UTF-8 text, so stdout has U+FFFD for some bytes");
  host->set(call, HEARTH_FIELD_ATTRIBUTES,
            host->make_map(call, (const HearthValue *[]){key, make_text(call, text)}, 1));
}

/* Runs the command of this name, if there is one. */
static void run(HearthCall *call, const char *name) {
  const HearthValue *key = make_text(call, "stdout"); /* before a secret is read */
  const HearthValue *command = property(call, name);
  if (!command)
    return;
  g_auto(GStrv) argv = argv_of(call, command);
  g_auto(GStrv) environment = environment_of(call);
  g_auto(Outcome) outcome = process_run(call, argv, environment,
                                        text_of_field(call, HEARTH_FIELD_FOLDER), timeout_of(call));
  int status = outcome.ending == ENDED_BY_EXIT ? outcome.code : -1;
  if (status == STATUS_GONE && g_str_equal(name, "read"))
    host->missing(call);
  else if (status)
    explain(call, name, &outcome);
  else if (!g_str_equal(name, "delete"))
    keep_output(call, key, &outcome);
}

static void plan_command(HearthCall *call) {
  static const char *const settings[] = {"delete", "read", "timeout"};
  static const char *const inputs[] = {"create", "environment", "triggers"};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    host->decide(call, settings[i], HEARTH_CHANGE_STORE);
  const HearthValue *update = property(call, "update");
  if (update && host->kind(call, update) != HEARTH_UNKNOWN)
    return;
  for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
    host->decide(call, inputs[i], HEARTH_CHANGE_REPLACE);
}

/* Commands are not told which instance they belong to, so equal commands act on the same object. */
static void identify_command(HearthCall *call) {
  const HearthValue *environment = property(call, "environment");
  const HearthValue *const parts[] = {make_text(call, command_type.name), property(call, "create"),
                                      property(call, "delete"),
                                      environment ? environment : host->make_null(call)};
  const HearthValue *all = host->make_list(call, parts, G_N_ELEMENTS(parts));
  const char *name = host->text(call, all, HEARTH_TEXT_JSON, NULL);
  if (all && name)
    host->set(call, HEARTH_FIELD_OBJECT_NAME, make_text(call, name));
}

static void create_command(HearthCall *call) { run(call, "create"); }

static void update_command(HearthCall *call) { run(call, "update"); }

static void destroy_command(HearthCall *call) { run(call, "delete"); }

/* The properties of an external resource have not been checked. */
static void read_command(HearthCall *call) {
  if (property(call, "read"))
    check_command(call);
  if (host->spend(call, 0, 0))
    run(call, "read");
}

const HearthType command_type = {
    .size = sizeof command_type,
    .nature = HEARTH_EFFECTFUL,
    .name = "Local::Command",
    .summary = "Runs commands, each a shell string or a list of arguments",
    .schema = "properties:\n"
              "  create: {required: true, update: in_place}\n"
              "  update:\n"
              "    description: Runs after a change. Without it, a change replaces the resource.\n"
              "    update: in_place\n"
              "  delete: {update: in_place}\n"
              "  read:\n"
              "    description: Prints stdout afresh, or exits with 1 if the object is gone.\n"
              "    update: in_place\n"
              "  environment:\n"
              "    description: Variables on top of hearth's own. Null unsets one.\n"
              "    type: map\n"
              "    update: in_place\n"
              "  triggers: {description: Any value whose change counts., update: in_place}\n"
              "  timeout:\n"
              "    description: For each command, in seconds or with a unit (s, m, h).\n"
              "    update: in_place\n"
              "attributes:\n"
              "  stdout: {description: What the last command printed.}\n",
    .check = check_command,
    .plan = plan_command,
    .create = create_command,
    .update = update_command,
    .destroy = destroy_command,
    .read = read_command,
    .identify = identify_command,
};
