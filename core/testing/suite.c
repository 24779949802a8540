#include "core/testing/suite.h"

#include "base/builder.h"
#include "base/text.h"
#include "base/yaml.h"
#include "core/eval/stand_in_parent.h"
#include "templates/input.h"
#include "templates/schema.h"

#define SCENARIO_KEYS                                                                              \
  "template: {type: string},"                                                                      \
  "environment: {},"                                                                               \
  "parameters: {type: map},"                                                                       \
  "policies: {type: list, items: {type: string}},"                                                 \
  "parent: {type: map},"                                                                           \
  "resources: {type: map}"

static const char declarations[] =
    "file:\n"
    "  type: map\n"
    "  fields: {" SCENARIO_KEYS ", cases: {type: map, required: true}}\n"
    "case:\n"
    "  type: map\n"
    "  fields: {" SCENARIO_KEYS ","
    "    before: {type: map, fields: {" SCENARIO_KEYS "}},"
    "    expect: {type: map, fields: {"
    "      outputs: {type: map}, resources: {type: map}, steps: {type: map},"
    "      diagnostics: {type: list, items: {type: map, fields: {"
    "        code: {type: string}, message: {type: string}, path: {type: string}}}}}}}\n"
    "stand_in:\n"
    "  type: map\n"
    "  fields: {physical_id: {type: string}, attributes: {type: map},"
    "           replace_on: {type: list, items: {type: string}}}\n"
    "step:\n"
    "  type: string\n"
    "  required: true\n"
    "  constraints: [allowed_values: [create, update, replace, delete, import]]\n"
    "name: {type: string}\n"
    "properties: {type: map}\n";

typedef struct {
  const char *path;
  Source *source;
  const Schema *schema;
  Checker checker;
} Reader;

/* The schema makes null an empty value, but here null must not override anything. */
static Value *without_nulls(const Value *checked, const Value *written) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < value_count(checked); i++)
    if (!value_is_absent(value_lookup(written, value_key(checked, i))))
      builder_put(&entries, value_key(checked, i), value_ref(value_item(checked, i)));
  return builder_map(&entries);
}

/* `node` checked and converted as the declaration `kind` says; NULL after an error. */
static Value *read_as(const Reader *reader, const char *kind, const Value *node,
                      const char *label) {
  g_autoptr(Value) name = value_string(kind);
  return schema_apply(schema_field(reader->schema, name), node, (Place){reader->source, node},
                      label, &reader->checker);
}

static void check_items(const Reader *reader, const char *kind, const Value *map) {
  for (size_t i = 0; i < value_count(map); i++)
    value_unref(read_as(reader, kind, value_item(map, i), value_text(value_key(map, i))));
}

static Value *resolve(const Reader *reader, const Value *name, const Value *written) {
  g_autoptr(GError) error = NULL;
  char *path = input_resolve(reader->path, name, &error);
  if (!path)
    diagnostics_error(reader->checker.diagnostics, PROBLEM_FILE, (Place){reader->source, written},
                      "%s", error->message);
  return path ? value_string_take(path) : value_null();
}

static void scenario_clear(Scenario *scenario) {
  value_unref(scenario->template_path);
  value_unref(scenario->environment_paths);
  value_unref(scenario->parameters);
  value_unref(scenario->policies);
  value_unref(scenario->parent);
  value_unref(scenario->stand_ins);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scenario, scenario_clear)

/* One name, or a list of them. */
static Value *read_environments(const Reader *reader, const Value *written) {
  bool is_list = written->kind == VALUE_LIST;
  g_auto(Builder) paths = {0};
  for (size_t i = 0; i < (is_list ? written->length : 1); i++) {
    const Value *node = is_list ? value_item(written, i) : written;
    g_autoptr(Value) name = read_as(reader, "name", node, "environment");
    if (name)
      builder_add(&paths, resolve(reader, name, node));
  }
  return builder_list(&paths);
}

static Value *read_stand_ins(const Reader *reader, const Value *inherited, const Value *written) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < value_count(inherited); i++)
    if (!value_lookup(written, value_key(inherited, i)))
      builder_put(&entries, value_key(inherited, i), value_ref(value_item(inherited, i)));
  for (size_t i = 0; i < value_count(written); i++) {
    const Value *key = value_key(written, i);
    g_autoptr(Value) entry = read_as(reader, "stand_in", value_item(written, i), value_text(key));
    g_autoptr(Value) own = without_nulls(entry, value_item(written, i));
    g_auto(Builder) fields = {0};
    builder_extend(&fields, value_lookup(inherited, key));
    builder_extend(&fields, own);
    builder_put(&entries, key, builder_map(&fields));
  }
  return builder_map(&entries);
}

/* `written` is a map as it stands in the file, and `checked` what the schema has made of it. */
static Scenario read_scenario(const Reader *reader, const Scenario *defaults, const Value *written,
                              const Value *checked) {
  g_autoptr(Value) given = without_nulls(checked, written);
  const Value *template_name = value_get(given, "template");
  const Value *environments = value_get(given, "environment");
  const Value *policies = value_get(given, "policies");
  g_auto(Builder) parameters = {0};
  builder_extend(&parameters, defaults->parameters);
  builder_extend(&parameters, value_get(given, "parameters"));
  return (Scenario){
      .template_path = template_name
                           ? resolve(reader, template_name, value_get(written, "template"))
                           : value_ref(defaults->template_path),
      .environment_paths = environments
                               ? read_environments(reader, value_get(written, "environment"))
                               : value_ref(defaults->environment_paths),
      .parameters = builder_map(&parameters),
      .policies = value_ref(policies ? policies : defaults->policies),
      .parent = value_get(given, "parent")
                    ? stand_in_parent_read((Place){reader->source, value_get(written, "parent")},
                                           reader->checker.limits, reader->checker.diagnostics)
                    : value_ref(defaults->parent),
      .stand_ins =
          read_stand_ins(reader, defaults->stand_ins,
                         value_get(given, "resources") ? value_get(written, "resources") : NULL)};
}

/* An expectation that is left empty would pass whatever happens. */
static void check_expected(const Reader *reader, const Value *expected) {
  const Value *diagnostics = value_get(expected, "diagnostics");
  for (size_t i = 0; i < value_count(expected); i++)
    if (value_is_absent(value_item(expected, i)))
      diagnostics_error(reader->checker.diagnostics, PROBLEM_TEST,
                        (Place){reader->source, value_key(expected, i)},
                        "%s is empty; say what is expected, or leave it out",
                        value_text(value_key(expected, i)));
  for (size_t i = 0; i < value_count(diagnostics); i++)
    if (!value_count(value_item(diagnostics, i)))
      diagnostics_error(reader->checker.diagnostics, PROBLEM_TEST,
                        (Place){reader->source, value_item(diagnostics, i)},
                        "an expected diagnostic needs a code, a message or a path");
  check_items(reader, "step", value_get(expected, "steps"));
  check_items(reader, "properties", value_get(expected, "resources"));
}

static void read_case(const Reader *reader, const Scenario *defaults, const Value *written,
                      TestCase *test) {
  g_autoptr(Value) checked = read_as(reader, "case", written, value_text(test->name));
  if (!checked)
    return;
  test->scenario = read_scenario(reader, defaults, written, checked);
  if (!value_is_absent(value_get(written, "before")))
    test->before = read_scenario(reader, &test->scenario, value_get(written, "before"),
                                 value_get(checked, "before"));
  check_expected(reader, test->expected = value_get(written, "expect"));
  if (!test->scenario.template_path)
    diagnostics_error(reader->checker.diagnostics, PROBLEM_TEST,
                      (Place){reader->source, test->name},
                      "this case needs a template, of its own or at the top of the file");
}

static void test_case_clear(gpointer test) {
  scenario_clear(&((TestCase *)test)->scenario);
  scenario_clear(&((TestCase *)test)->before);
}

static void read_cases(const Reader *reader, Suite *suite) {
  const Value *cases = value_get(suite->document, "cases");
  g_autoptr(Value) checked = read_as(reader, "file", suite->document, "the file");
  if (!checked)
    return;
  if (!value_count(cases))
    diagnostics_error(reader->checker.diagnostics, PROBLEM_TEST,
                      (Place){reader->source, cases ? cases : suite->document},
                      "the file has no cases");
  g_auto(Scenario) defaults = read_scenario(reader, &(Scenario){0}, suite->document, checked);
  for (size_t i = 0; i < value_count(cases); i++) {
    TestCase test = {.name = value_key(cases, i)};
    read_case(reader, &defaults, value_item(cases, i), &test);
    g_array_append_val(suite->cases, test);
  }
}

Suite *suite_read(const char *path, const Limits *limits, Diagnostics *problems) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(Diagnostics) found = diagnostics_new();
  g_autoptr(Value) document = yaml_parse_text("tests", declarations, NULL);
  g_autoptr(Schema) schema = schema_read(document, NULL);
  g_autoptr(Suite) suite = g_new0(Suite, 1);
  suite->cases = g_array_new(false, false, sizeof(TestCase));
  g_array_set_clear_func(suite->cases, test_case_clear);
  suite->document = yaml_read_file(absolute, limits, &suite->source, found);
  if (suite->document)
    read_cases(&(Reader){absolute, suite->source, schema, {.limits = limits, .diagnostics = found}},
               suite);
  diagnostics_make_errors(found); /* a case whose name is repeated would never run */
  bool is_sound = !found->errors;
  diagnostics_move(problems, found, NULL);
  return is_sound ? g_steal_pointer(&suite) : NULL;
}

void suite_free(Suite *suite) {
  g_array_unref(suite->cases);
  value_unref(suite->document);
  source_unref(suite->source);
  g_free(suite);
}
