#include "templates/binding.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "templates/schema.h"

#include <string.h>

typedef enum { FROM_FILE, FROM_OPTION, FROM_PROPERTY } Origin;

static const char *const labels[] = {
    [FROM_FILE] = "parameters.", [FROM_OPTION] = "--parameter ", [FROM_PROPERTY] = "properties."};

/* A value for a parameter. Absent if `value` is NULL. */
typedef struct {
  const Value *value;
  Place place;
  Origin origin;
} Candidate;

static bool is_hidden(const Binding *binding, const Parameter *parameter) {
  return parameter->hidden || environment_hides(binding->environment, parameter->name);
}

static Value *coerce(const Parameter *parameter, const Value *given, Origin origin,
                     const Limits *limits, GError **error) {
  if (origin == FROM_PROPERTY)
    return coerce_nested(parameter->type, given, limits, error);
  /* Heat checks length and pattern before converting to a string, and fails on other types. */
  if (parameter->type == TYPE_STRING && given->kind != VALUE_STRING &&
      constraints_need_text(parameter->constraints))
    return fail_null(error, ERROR_INVALID, "is %s; put it in quotes, to be checked as text",
                     text_kind(given));
  return coerce_parameter(parameter->type, given, limits, error);
}

static Value *convert(const Binding *binding, const Parameter *parameter, Candidate candidate,
                      const Checker *checker) {
  bool hidden = is_hidden(binding, parameter);
  g_autoptr(Value) given =
      hidden ? value_with_secrecy(candidate.value, true) : value_ref(candidate.value);
  g_autoptr(GError) error = NULL;
  g_autoptr(Value) value = coerce(parameter, given, candidate.origin, checker->limits, &error);
  if (hidden && candidate.place.node == candidate.value)
    source_hide(candidate.place.source, candidate.value);
  if (value && constraints_check(parameter->constraints, parameter->type, value, checker, &error))
    return g_steal_pointer(&value);
  Problem problem = candidate.origin == FROM_PROPERTY ? PROBLEM_PROPERTY : PROBLEM_PARAMETER;
  diagnostics_error(checker->diagnostics, error->code == ERROR_LIMIT ? PROBLEM_LIMIT : problem,
                    candidate.place, "%s%s %s", labels[candidate.origin],
                    value_text(parameter->name), error->message);
  return value_unknown();
}

static Candidate from_setting(const Setting *setting) {
  return setting && !value_is_absent(setting->value)
             ? (Candidate){setting->value, setting->place, FROM_FILE}
             : (Candidate){0};
}

/* Heat checks even an unused default, against the constraints that need no cloud. */
static void check_unused(const Binding *binding, const Parameter *parameter, Candidate fallback) {
  Checker offline = {binding->checker->limits, binding->checker->diagnostics, NULL, NULL};
  bool is_list = parameter->type == TYPE_LIST;
  if (fallback.value && (parameter->constraints || is_list) &&
      !(is_list && value_is_text(fallback.value, "")))
    value_unref(convert(binding, parameter, fallback, &offline));
}

/* Returns NULL if there is no value. In the root stack, the template's default is validated even if
 * parameter_defaults overrides it; in a nested stack it is not. */
static Value *bind(const Binding *binding, const Parameter *parameter, Candidate given,
                   bool is_root) {
  if (parameter->is_broken)
    return value_unknown();
  Candidate written = {
      parameter->fallback, {binding->tmpl->source, parameter->fallback}, FROM_FILE};
  Candidate setting = from_setting(environment_default(binding->environment, parameter->name));
  Candidate fallback = setting.value ? setting : written;
  Candidate declared = is_root ? written : fallback;
  Candidate used = given.value ? given : fallback;
  if (declared.value != used.value)
    check_unused(binding, parameter, declared);
  return used.value ? convert(binding, parameter, used, binding->checker) : NULL;
}

static void check_declared(const Binding *binding, const Value *name, Place place,
                           Problem problem) {
  const Template *tmpl = binding->tmpl;
  if (value_lookup(tmpl->parameter_names, name))
    return;
  g_autofree char *shown = text_describe(name);
  g_autofree char *guess = suggest_from(value_text(name), tmpl->parameter_names);
  diagnostics_error(binding->checker->diagnostics, problem, place, "%s has no parameter %s%s",
                    tmpl->source->name, shown, guess);
}

static void report_missing(const Binding *binding, const Parameter *parameter, bool lenient) {
  Diagnostic *diagnostic = diagnostic_new(
      PROBLEM_MISSING_PARAMETER, (Place){binding->tmpl->source, parameter->name},
      "\"%s\" has no default; give it with --parameter %s=VALUE or in an environment file",
      value_text(parameter->name), value_text(parameter->name));
  diagnostic->is_warning = lenient;
  diagnostics_add(binding->checker->diagnostics, diagnostic);
}

static bool is_misspelt(const Binding *binding, const Value *given, const Value *name) {
  const Value *names = binding->tmpl->parameter_names;
  const GArray *files = binding->environment->files;
  for (guint i = 0; i < files->len; i++)
    if (misspells(g_array_index(files, EnvironmentFile, i).sections[ENVIRONMENT_PARAMETERS], names,
                  name))
      return true;
  return misspells(given, names, name);
}

/* Heat's clients split "a=1;b=2" into two parameters, and hearth does not. A multi-line value is a
 * file's content, so it gets no warning. */
static void warn_if_joined(const Binding *binding, const Value *given, size_t index) {
  const Value *value = value_item(given, index);
  if (value->kind != VALUE_STRING || strchr(value_text(value), '\n'))
    return;
  for (const char *at = value_text(value); (at = strchr(at, ';'));) {
    at += 1 + strspn(at + 1, " ");
    g_autoptr(Value) name = value_string_sized(at, strcspn(at, ";="));
    ptrdiff_t declared = value_find(binding->tmpl->parameter_names, name);
    if (at[name->length] == '=' && declared >= 0 && !value_lookup(given, name))
      diagnostics_warn(binding->checker->diagnostics, PROBLEM_PARAMETER,
                       (Place){binding->tmpl->source, binding->tmpl->parameters[declared].name},
                       "--parameter is not split at \";\", so \"%s=...\" is a part of the value of "
                       "\"%s\"; give each parameter its own --parameter",
                       value_text(name), value_text(value_key(given, index)));
  }
}

Value *bind_root(const Binding *binding, const Value *given, bool lenient) {
  const Template *tmpl = binding->tmpl;
  for (size_t i = 0; i < value_count(given); i++) {
    check_declared(binding, value_key(given, i), NOWHERE, PROBLEM_UNKNOWN_PARAMETER);
    warn_if_joined(binding, given, i);
  }
  g_autoptr(GList) names = g_hash_table_get_keys(binding->environment->parameters);
  for (const GList *name = names; name; name = name->next) {
    const Setting *setting = environment_parameter(binding->environment, name->data);
    source_hide(value_lookup(tmpl->parameter_names, name->data) ? NULL : setting->place.source,
                setting->place.node); /* it may be a misspelt password */
    check_declared(binding, name->data, (Place){setting->place.source, setting->name},
                   PROBLEM_UNKNOWN_PARAMETER);
  }

  g_auto(Builder) values = {0};
  for (size_t i = 0; i < tmpl->parameter_names->length; i++) {
    const Parameter *parameter = &tmpl->parameters[i];
    const Value *name = parameter->name;
    Candidate candidate = {value_lookup(given, name), {tmpl->source, name}, FROM_OPTION};
    if (!candidate.value)
      candidate = from_setting(environment_parameter(binding->environment, name));
    Value *value = bind(binding, parameter, candidate, true);
    if (!value && !is_misspelt(binding, given, name))
      report_missing(binding, parameter, lenient);
    builder_put(&values, name, value ? value : value_unknown());
  }
  return builder_map(&values);
}

Value *bind_nested(const Binding *binding, const Value *properties, Place place) {
  const Template *tmpl = binding->tmpl;
  for (size_t i = 0; i < value_count(properties); i++)
    check_declared(binding, value_key(properties, i), place_of_key(place, value_key(properties, i)),
                   PROBLEM_PROPERTY);

  g_auto(Builder) values = {0};
  for (size_t i = 0; i < tmpl->parameter_names->length; i++) {
    const Parameter *parameter = &tmpl->parameters[i];
    const Value *name = parameter->name;
    Candidate candidate = {properties->kind == VALUE_UNKNOWN ? properties
                                                             : value_lookup(properties, name),
                           place_of_entry(place, name), FROM_PROPERTY};
    Value *value = bind(binding, parameter, candidate, false);
    if (!value && misspells(properties, tmpl->parameter_names, name))
      source_hide(place.source, is_hidden(binding, parameter) ? place.node : NULL);
    else if (!value)
      diagnostics_error(binding->checker->diagnostics, PROBLEM_MISSING_PARAMETER, place,
                        "%s has no default for \"%s\"; give it as a property, or under "
                        "parameter_defaults",
                        tmpl->source->name, value_text(name));
    builder_put(&values, name, value ? value : value_unknown());
  }
  return builder_map(&values);
}
