/* hearth test */
#include "cli/commands.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/junit.h"
#include "cli/print.h"
#include "core/testing/run_suite.h"

static int compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_folder(GPtrArray *paths, const char *path, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(GDir) folder = g_dir_open(path, 0, &cause);
  if (!folder)
    return fail(error, ERROR_INVALID, "%s", cause->message);
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(folder));)
    if (name[0] != '.' &&
        (g_str_has_suffix(name, ".test.yaml") || g_str_has_suffix(name, ".test.yml")))
      g_ptr_array_add(found, g_build_filename(path, name, NULL));
  g_ptr_array_sort(found, compare_paths);
  g_ptr_array_extend_and_steal(paths, found);
  return true;
}

static bool add_named(GPtrArray *paths, const char *path, GError **error) {
  guint count = paths->len;
  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    g_ptr_array_add(paths, g_strdup(path));
  else if (!add_folder(paths, path, error))
    return false;
  return paths->len > count || fail(error, ERROR_NOT_FOUND, "%s has no file NAME.test.yaml", path);
}

static bool find_files(const Options *options, GPtrArray *paths, GError **error) {
  for (guint i = 0; i < options->arguments->len; i++)
    if (!add_named(paths, options_argument(options, i), error))
      return false;
  if (paths->len)
    return true;
  return add_folder(paths, ".", error) &&
         (!g_file_test("tests", G_FILE_TEST_IS_DIR) || add_folder(paths, "tests", error)) &&
         (paths->len ||
          fail(error, ERROR_NOT_FOUND, "there is no file NAME.test.yaml, here or in tests/"));
}

/* All are checked before any is run. */
static GPtrArray *read_suites(Engine *engine, const Options *options, GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func((GDestroyNotify)suite_free);
  if (!find_files(options, paths, error))
    return NULL;
  for (guint i = 0; i < paths->len; i++) {
    Suite *suite = suite_read(paths->pdata[i], engine_limits(engine), engine->diagnostics);
    if (suite)
      g_ptr_array_add(suites, suite);
  }
  return suites->len == paths->len
             ? g_steal_pointer(&suites)
             : fail_null(error, ERROR_INVALID, "the test files have errors; no case was run");
}

static void print_case(const Value *result) {
  const Value *failures = value_get(result, "failures");
  g_autoptr(GString) text = g_string_new(failures->length ? "FAIL  " : "ok    ");
  append_cell(text, value_get(result, "file"), false);
  append_cell(g_string_append(text, ": "), value_get(result, "name"), false);
  for (size_t i = 0; i < failures->length; i++) {
    const Value *failure = value_item(failures, i);
    text_append_printable(g_string_append_c(text, '\n'), value_text(failure), failure->length,
                          true);
  }
  g_string_replace(text, "\n", "\n      ", 0);
  print_text(stdout, g_string_append_c(text, '\n'));
}

static void print_totals(const Options *options, const Value *cases, size_t failed) {
  if (options->format != OUTPUT_JSON) {
    printf("%zu passed, %zu failed.\n", cases->length - failed, failed);
    return;
  }
  g_auto(Builder) fields = {0};
  builder_set(&fields, "passed", value_integer((int64_t)(cases->length - failed)));
  builder_set(&fields, "failed", value_integer((int64_t)failed));
  builder_set(&fields, "cases", value_ref(cases));
  g_autoptr(Value) result = builder_map(&fields);
  print_json(result, false);
}

ExitStatus run_test(Engine *engine, const Options *options, GError **error) {
  if (options->junit &&
      !store_check_output(engine->config.database, engine->config.key_file, options->junit, error))
    return EXIT_FAILED;
  g_autoptr(GPtrArray) suites = read_suites(engine, options, error);
  if (!suites)
    return EXIT_FAILED;
  g_auto(Builder) by_file = {0};
  g_auto(Builder) all = {0};
  size_t failed = 0;
  for (guint i = 0; i < suites->len; i++) {
    Value *results = suite_run(&engine->config, suites->pdata[i], error);
    if (!results)
      return EXIT_FAILED;
    builder_add(&by_file, results);
    builder_extend(&all, results);
    failed += count_failed_cases(results);
    for (size_t j = 0; options->format == OUTPUT_TEXT && j < results->length; j++)
      print_case(value_item(results, j));
  }
  g_autoptr(Value) cases = builder_list(&all);
  g_autoptr(Value) files = builder_list(&by_file);
  print_totals(options, cases, failed);
  if (options->junit && !junit_write(options->junit, files, error))
    return EXIT_FAILED;
  return failed ? EXIT_FAILED : EXIT_DONE;
}
