#include "core/testing/run_suite.h"

#include "base/error.h"
#include "base/file.h"
#include "core/execute/stand_ins.h"
#include "core/operations/operation.h"
#include "core/state/load.h"
#include "core/testing/verdict.h"

#define STACK_NAME "stack" /* as in render */

typedef struct {
  const TestCase *test;
  Engine *engine;
  Verdict *verdict;
  GHashTable *used; /* the keys of the file's stand-ins that have stood in for something */
} Trial;

static Input *input_of(const Scenario *scenario) {
  const Value *paths = scenario->environment_paths;
  g_autofree const char **environments = g_new0(const char *, value_count(paths) + 1);
  for (size_t i = 0; i < value_count(paths); i++)
    environments[i] = value_text(value_item(paths, i));
  return input_new(value_text(scenario->template_path), environments, scenario->parameters);
}

/* A failure that has diagnostics is left to verdict_on_diagnostics(). */
static bool run(const Trial *trial, const Scenario *scenario, Command command, Outcome *outcome) {
  g_autoptr(Input) input = input_of(scenario);
  g_autoptr(StandIns) stand_ins = stand_ins_new(scenario->stand_ins);
  g_autoptr(GError) error = NULL;
  Request request = {.command = command,
                     .stack = STACK_NAME,
                     .input = input,
                     .parent = scenario->parent,
                     .options.policies = scenario->policies};
  diagnostics_clear(trial->engine->diagnostics);
  trial->engine->config.settings.stand_ins = stand_ins;
  bool ok = operation_run(trial->engine, &request, outcome, &error);
  trial->engine->config.settings.stand_ins = NULL;
  for (size_t i = 0; i < value_count(scenario->stand_ins); i++)
    if (stand_ins_were_used(stand_ins, i))
      g_hash_table_add(trial->used, (gpointer)value_key(scenario->stand_ins, i));
  if (!ok && !trial->engine->diagnostics->errors)
    verdict_fail(trial->verdict, trial->test->name, "%s", error->message);
  return ok;
}

static bool deploy_before(const Trial *trial) {
  g_auto(Outcome) outcome = {0};
  if (!trial->test->before.template_path ||
      run(trial, &trial->test->before, COMMAND_DEPLOY, &outcome))
    return true;
  verdict_fail(trial->verdict, trial->test->name, "its \"before\" scenario cannot be deployed");
  verdict_on_diagnostics(trial->verdict, NULL, trial->engine->diagnostics);
  return false;
}

static bool check_steps(const Trial *trial) {
  const Value *expected = value_get(trial->test->expected, "steps");
  g_auto(Outcome) outcome = {0};
  if (expected && !run(trial, &trial->test->scenario, COMMAND_PREVIEW, &outcome))
    return false;
  if (expected)
    verdict_on_steps(trial->verdict, expected, outcome.plan);
  return true;
}

static void check_resource(const Trial *trial, const Stack *root, const Value *path,
                           const Value *properties) {
  const Instance *instance = stack_descend(root, value_text(path));
  g_autofree char *what = g_strdup_printf("%s property", value_text(path));
  if (value_is_absent(properties) && instance)
    verdict_fail(trial->verdict, path, "the resource \"%s\" exists", value_text(path));
  else if (!value_is_absent(properties) && !instance)
    verdict_fail(trial->verdict, path, "there is no resource \"%s\"", value_text(path));
  else if (instance)
    verdict_on_values(trial->verdict, what, properties, instance->row.properties);
}

static void check_resources(const Trial *trial, const Value *resources) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Stack) root = stack_open(trial->engine, STACK_NAME, &error);
  if (!root || !stack_load(trial->engine, root, &error)) {
    verdict_fail(trial->verdict, trial->test->name, "%s", error->message);
    return;
  }
  for (size_t i = 0; i < resources->length; i++)
    check_resource(trial, root, value_key(resources, i), value_item(resources, i));
}

/* An expectation that could not be checked must not pass. */
static void fail_unreached(const Trial *trial, const char *key) {
  const Value *expected = value_get(trial->test->expected, key);
  if (expected)
    verdict_fail(trial->verdict, expected, "the %s were not checked, because the run failed", key);
}

/* Tells whether the stack was deployed. */
static bool run_case(const Trial *trial) {
  const Value *expected = trial->test->expected;
  g_auto(Outcome) outcome = {0};
  if (!deploy_before(trial))
    return false;
  bool is_previewed = check_steps(trial);
  bool is_deployed = is_previewed && run(trial, &trial->test->scenario, COMMAND_DEPLOY, &outcome);
  if (!is_previewed)
    fail_unreached(trial, "steps");
  if (is_deployed) {
    verdict_on_values(trial->verdict, "output", value_get(expected, "outputs"), outcome.outputs);
    if (value_get(expected, "resources"))
      check_resources(trial, value_get(expected, "resources"));
  } else {
    fail_unreached(trial, "outputs");
    fail_unreached(trial, "resources");
  }
  verdict_on_diagnostics(trial->verdict, value_get(expected, "diagnostics"),
                         trial->engine->diagnostics);
  return is_deployed;
}

typedef struct {
  Verdict verdict;
  bool is_deployed;
  gint64 microseconds;
} CaseResult;

static void run_alone(const EngineConfig *shared, const char *database, Trial trial,
                      CaseResult *result) {
  gint64 start = g_get_monotonic_time();
  EngineConfig config = *shared;
  config.database = database;
  config.key_file = config.cloud_plugin = NULL;
  g_autoptr(Engine) engine = trial.engine = engine_new(&config);
  result->is_deployed = run_case(&trial);
  result->microseconds = g_get_monotonic_time() - start;
}

/* A stand-in that no case has used is misspelt, or names a type that needs none. */
static void check_used(Verdict *verdict, const Value *stand_ins, GHashTable *used) {
  for (size_t i = 0; i < value_count(stand_ins); i++)
    if (g_hash_table_add(used, (gpointer)value_key(stand_ins, i)))
      verdict_fail(verdict, value_key(stand_ins, i),
                   "\"%s\" names no resource that has effects, generates data or reads a stack",
                   value_text(value_key(stand_ins, i)));
}

static Value *describe(const TestCase *test, CaseResult *result) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "file", value_string(result->verdict.source->name));
  builder_set(&fields, "name", value_ref(test->name));
  builder_set(&fields, "passed", value_boolean(!result->verdict.failures.count));
  builder_set(&fields, "seconds", value_float((double)result->microseconds / G_USEC_PER_SEC));
  builder_set(&fields, "failures", builder_list(&result->verdict.failures));
  return builder_map(&fields);
}

Value *suite_run(const EngineConfig *config, const Suite *suite, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autofree char *folder = g_dir_make_tmp("hearth-test-XXXXXX", &cause);
  if (!folder)
    return fail_null(error, ERROR_FAILED, "%s", cause->message);
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  g_autofree CaseResult *results = g_new0(CaseResult, suite->cases->len);
  for (guint i = 0; i < suite->cases->len; i++) {
    g_autofree char *database = g_strdup_printf("%s/%u.db", folder, i);
    results[i].verdict = (Verdict){suite->source, config->settings.show_secrets, {0}};
    run_alone(config, database,
              (Trial){&g_array_index(suite->cases, TestCase, i), NULL, &results[i].verdict, used},
              &results[i]);
  }
  file_remove_tree(folder);
  g_auto(Builder) described = {0};
  for (guint i = 0; i < suite->cases->len; i++) {
    const TestCase *test = &g_array_index(suite->cases, TestCase, i);
    if (results[i].is_deployed) {
      check_used(&results[i].verdict, test->scenario.stand_ins, used);
      check_used(&results[i].verdict, test->before.stand_ins, used);
    }
    builder_add(&described, describe(test, &results[i]));
  }
  return builder_list(&described);
}
