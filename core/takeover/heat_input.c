/* The template, files, environment and parameters of a stack in Heat. */
#include "core/takeover/heat_stack.h"

#include "base/json.h"
#include "base/text.h"
#include "templates/request_input.h"

static bool is_masked(const Value *value) { return value_is_text(value, SECRET_MASK); }

/* `given` is nullable. */
static Value *unmask(const Value *section, const Value *given) {
  g_auto(Builder) values = {0};
  for (size_t i = 0; i < section->length; i++) {
    const Value *name = value_key(section, i), *value = value_item(section, i);
    if (!is_masked(value) || (value = value_lookup(given, name)))
      builder_put(&values, name, value_ref(value));
  }
  return builder_map(&values);
}

/* A map of the names in a section whose values are masked, to those that are `given`, or null. */
static void list_masked(Builder *masked, const Value *section, const Value *given) {
  for (size_t i = 0; i < value_count(section); i++)
    if (is_masked(value_item(section, i)))
      builder_set(masked, value_text(value_key(section, i)),
                  value_ref(value_lookup(given, value_key(section, i))));
}

/* Heat adds an entry for each template that is used by its own name. */
static Value *without_own_entries(const Value *registry) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < registry->length; i++)
    if (!value_equal(value_key(registry, i), value_item(registry, i), LIKENESS_TYPED))
      builder_put(&entries, value_key(registry, i), value_ref(value_item(registry, i)));
  return builder_map(&entries);
}

static void report_missing(Diagnostics *problems, const Value *names) {
  for (size_t i = 0; i < names->length; i++) {
    const char *name = value_text(value_key(names, i));
    if (!value_is_absent(value_item(names, i)))
      continue;
    g_autofree char *word = text_for_shell(name);
    diagnostics_error(problems, PROBLEM_MISSING_PARAMETER, NOWHERE,
                      "Heat does not reveal the hidden parameter \"%s\"; give its value with "
                      "--parameter %s=VALUE, --parameter-env or --parameter-file",
                      name, word);
  }
}

/* Refuses a parameter that Heat does not hide, unless it equals Heat's value, as it may in a
 * project file. It would be stored as if it had been deployed. */
static void check_unasked(Diagnostics *problems, const Value *given, const Value *hidden,
                          const Value *shown) {
  for (size_t i = 0; i < value_count(given); i++) {
    const Value *name = value_key(given, i);
    if (!value_lookup(hidden, name) &&
        !value_equal(value_lookup(value_get(shown, "parameters"), name), value_item(given, i),
                     LIKENESS_TYPED))
      diagnostics_error(problems, PROBLEM_PARAMETER, NOWHERE,
                        "the parameter \"%s\" is not one whose value Heat hides; leave it out, and "
                        "change it with a later deploy",
                        value_text(name));
  }
}

/* Replaces Heat's masks. The root's hidden parameters are left out, and passed separately. */
static Value *complete_environment(const Value *environment, const Value *given) {
  g_auto(Builder) sections = {0};
  for (size_t i = 0; i < environment->length; i++) {
    const Value *key = value_key(environment, i), *section = value_item(environment, i);
    if (!value_count(section))
      continue;
    builder_put(&sections, key,
                section->kind != VALUE_MAP                 ? value_ref(section)
                : value_is_text(key, "parameters")         ? unmask(section, NULL)
                : value_is_text(key, "parameter_defaults") ? unmask(section, given)
                : value_is_text(key, "resource_registry")  ? without_own_entries(section)
                                                           : value_ref(section));
  }
  return builder_map(&sections);
}

/* Indented, so that diagnostics and `hearth template` have lines to show. */
static Value *indented(const Value *document) {
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, document, JSON_INDENTED);
  return value_string_from(g_string_append_c(text, '\n'));
}

/* The stack's options, in the form in which `hearth serve` stores them. */
static Value *options_of(const Value *shown) {
  g_auto(Builder) options = {0};
  if (value_count(value_get(shown, "tags")))
    builder_set(&options, "tags", value_ref(value_get(shown, "tags")));
  if (value_is(value_get(shown, "timeout_mins"), VALUE_INTEGER))
    builder_set(&options, "timeout_mins", value_ref(value_get(shown, "timeout_mins")));
  if (!value_is_true(value_get(shown, "disable_rollback")))
    builder_set(&options, "rollback", value_boolean(true));
  return options.count ? builder_map(&options) : NULL;
}

bool heat_read_input(HeatStack *heat, const Value *shown, const Value *parameters, GError **error) {
  const HeatApi *api = &heat->api;
  const Value *root = heat_root(heat);
  g_autoptr(Value) document = heat_get(api, heat_path(root, NULL, "/template"), NULL, error);
  g_autoptr(Value) files =
      document ? heat_get(api, heat_path(root, NULL, "/files"), NULL, error) : NULL;
  g_autoptr(Value) masked =
      files ? heat_get(api, heat_path(root, NULL, "/environment"), NULL, error) : NULL;
  if (!masked)
    return false;
  g_auto(Builder) names = {0};
  list_masked(&names, value_get(masked, "parameters"), parameters);
  g_autoptr(Value) hidden_in_root = builder_map(&names);
  builder_extend(&names, hidden_in_root);
  list_masked(&names, value_get(masked, "parameter_defaults"), parameters);
  g_autoptr(Value) hidden = builder_map(&names);
  report_missing(api->engine->diagnostics, hidden);
  check_unasked(api->engine->diagnostics, parameters, hidden, shown);

  g_autoptr(Value) environment = complete_environment(masked, parameters);
  value_replace(&document, indented(document));
  value_replace(&environment, indented(environment));
  heat->hidden = value_ref(hidden);
  heat->input = input_new_for_request();
  heat->input->options = options_of(shown);
  RequestInput request = {.template_document = document,
                          .environment = environment,
                          .files = files,
                          .parameters = hidden_in_root};
  return input_amend(heat->input, &request, engine_limits(api->engine), error);
}
