#include "templates/binding.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "templates/schema.h"

/* A value for a parameter. Absent if `value` is NULL. */
typedef struct {
  const Value *value;
  Place place;
  bool is_property;
} Offer;

static bool is_hidden(const Binding *binding, const Parameter *parameter) {
  return parameter->hidden || environment_hides(binding->environment, parameter->name);
}

static Value *convert(const Binding *binding, const Parameter *parameter, Offer offer,
                      const Checker *checker) {
  bool hidden = is_hidden(binding, parameter);
  g_autoptr(Value) given = hidden ? value_with_secrecy(offer.value, true) : value_ref(offer.value);
  g_autoptr(GError) error = NULL;
  g_autoptr(Value) value = (offer.is_property ? coerce_nested : coerce_parameter)(
      parameter->type, given, checker->limits, &error);
  if (hidden && offer.place.node == offer.value)
    source_hide(offer.place.source, offer.value);
  if (value && constraints_check(parameter->constraints, parameter->type, value, checker, &error))
    return g_steal_pointer(&value);
  Problem problem = offer.is_property ? PROBLEM_PROPERTY : PROBLEM_PARAMETER;
  diagnostics_error(checker->diagnostics, error->code == ERROR_LIMIT ? PROBLEM_LIMIT : problem,
                    offer.place, "%s%s %s", offer.is_property ? "properties." : "parameters.",
                    value_text(parameter->name), error->message);
  return value_unknown();
}

static Offer from_setting(const Setting *setting) {
  return setting && !value_is_absent(setting->value)
             ? (Offer){setting->value, setting->place, false}
             : (Offer){0};
}

/* NULL if there is no value at all. */
static Value *bind(const Binding *binding, const Parameter *parameter, Offer given) {
  if (parameter->is_broken)
    return value_unknown();
  Offer written = {parameter->fallback, {binding->tmpl->source, parameter->fallback}, false};
  Offer fallback = from_setting(environment_default(binding->environment, parameter->name));
  if (!fallback.value)
    fallback = written;
  if (!given.value)
    return fallback.value ? convert(binding, parameter, fallback, binding->checker) : NULL;

  /* Heat holds even an unused default to the constraints that need no cloud. */
  if (fallback.value && (parameter->constraints || parameter->type == TYPE_LIST)) {
    Checker offline = {binding->checker->limits, binding->checker->diagnostics, NULL, NULL};
    value_unref(convert(binding, parameter, fallback, &offline));
  }
  return convert(binding, parameter, given, binding->checker);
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

static Value *report_missing(const Binding *binding, const Parameter *parameter, bool lenient) {
  Diagnostic *diagnostic = diagnostic_new(
      PROBLEM_MISSING_PARAMETER, (Place){binding->tmpl->source, parameter->name},
      "\"%s\" has no default; give it with --parameter %s=VALUE or in an environment file",
      value_text(parameter->name), value_text(parameter->name));
  diagnostic->is_warning = lenient;
  diagnostics_add(binding->checker->diagnostics, diagnostic);
  return value_unknown();
}

Value *bind_root(const Binding *binding, const Value *given, bool lenient) {
  const Template *tmpl = binding->tmpl;
  for (size_t i = 0; i < value_count(given); i++)
    check_declared(binding, value_key(given, i), NOWHERE, PROBLEM_UNKNOWN_PARAMETER);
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
    Offer offer = {value_lookup(given, parameter->name), {tmpl->source, parameter->name}, false};
    if (!offer.value)
      offer = from_setting(environment_parameter(binding->environment, parameter->name));
    Value *value = bind(binding, parameter, offer);
    builder_put(&values, parameter->name,
                value ? value : report_missing(binding, parameter, lenient));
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
    Offer offer = {properties->kind == VALUE_UNKNOWN ? properties : value_lookup(properties, name),
                   place_of_entry(place, name), true};
    Value *value = bind(binding, parameter, offer);
    if (!value)
      diagnostics_error(binding->checker->diagnostics, PROBLEM_MISSING_PARAMETER, place,
                        "%s has no default for \"%s\"; give it as a property, or under "
                        "parameter_defaults",
                        tmpl->source->name, value_text(name));
    builder_put(&values, name, value ? value : value_unknown());
  }
  return builder_map(&values);
}
