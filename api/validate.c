/* Validation, and what it tells of a good template: its parameters. */
#include "api/handlers.h"

#include "api/shapes.h"
#include "api/submission.h"
#include "base/text.h"
#include "templates/merged.h"
#include "templates/registry.h"

enum { MOST_NESTED = 5000 };

static void set_present(Builder *fields, const char *key, const Value *value) {
  if (!value_is_absent(value))
    builder_set(fields, key, value_ref(value));
}

static void set_constraints(Builder *fields, const GArray *constraints) {
  static const char *const keys[][2] = {[CONSTRAINT_MODULO] = {"Step", "Offset"},
                                        [CONSTRAINT_RANGE] = {"MinValue", "MaxValue"},
                                        [CONSTRAINT_LENGTH] = {"MinLength", "MaxLength"},
                                        [CONSTRAINT_ALLOWED_VALUES] = {"AllowedValues"},
                                        [CONSTRAINT_ALLOWED_PATTERN] = {"AllowedPattern"},
                                        [CONSTRAINT_CUSTOM] = {"CustomConstraint"}};
  g_autoptr(GString) descriptions = g_string_new(NULL);
  for (guint i = 0; constraints && i < constraints->len; i++) {
    const Constraint *constraint = &g_array_index(constraints, Constraint, i);
    const char *const *names = keys[constraint->kind];
    set_present(fields, names[0], names[1] ? constraint->first : constraint->argument);
    if (names[1])
      set_present(fields, names[1], constraint->second);
    if (!value_is_absent(constraint->description))
      text_append_plain(descriptions->len ? g_string_append_c(descriptions, ' ') : descriptions,
                        constraint->description);
  }
  if (descriptions->len)
    builder_set(fields, "ConstraintDescription", value_string_from(descriptions));
}

typedef struct {
  Catalog *catalog;
  const Value *defaults; /* the environment's */
  size_t budget;         /* of nested templates, whose conditions are not looked at */
} Survey;

static Value *describe_parameter(const Survey *survey, const Parameter *parameter,
                                 const Value *declaration, const Value *given) {
  static const char *const types[] = {
      [TYPE_ANY] = "String",    [TYPE_STRING] = "String",   [TYPE_INTEGER] = "Number",
      [TYPE_NUMBER] = "Number", [TYPE_BOOLEAN] = "Boolean", [TYPE_LIST] = "CommaDelimitedList",
      [TYPE_MAP] = "Json"};
  const Value *fallback = value_lookup(survey->defaults, parameter->name);
  fallback = value_is_absent(fallback) ? parameter->fallback : fallback;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "Type", value_string(types[parameter->type]));
  builder_set(&fields, "Label",
              text_or(either_key(declaration, "label", "Label"), value_text(parameter->name)));
  builder_set(&fields, "Description", description_of(declaration, ""));
  builder_set(&fields, "NoEcho", value_string(parameter->hidden ? "true" : "false"));
  if (!value_is_absent(fallback))
    builder_set(&fields, "Default",
                value_with_secrecy(fallback, catalog_hides(survey->catalog, parameter->name)));
  set_present(&fields, "Value", value_lookup(given, parameter->name));
  set_present(&fields, "Tags", value_get(declaration, "tags"));
  set_constraints(&fields, parameter->constraints);
  return builder_map(&fields);
}

static void set_template(Builder *fields, const Survey *survey, const Template *tmpl,
                         const Value *given) {
  g_auto(Builder) parameters = {0};
  for (size_t i = 0; i < tmpl->parameter_names->length; i++)
    builder_put(&parameters, tmpl->parameters[i].name,
                describe_parameter(survey, &tmpl->parameters[i],
                                   value_item(tmpl->parameter_names, i), given));
  builder_set(fields, "Description", description_of(tmpl->document, "No description"));
  builder_set(fields, "Parameters", builder_map(&parameters));
  set_present(fields, "ParameterGroups", value_get(tmpl->document, "parameter_groups"));
}

static bool is_any_type(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const Value *name) { return true; }

/* The path of the template that a resource stands for; NULL if it is none. */
static Value *template_behind(const Template *owner, const Definition *resource,
                              const Registry *registry) {
  if (is_template_name(resource->type)) {
    char *path = input_resolve(owner->path, resource->type, NULL);
    return path ? value_string_take(path) : NULL;
  }
  TypeQuery query = {resource->name, NULL, is_any_type, NULL};
  g_autoptr(Value) resolved = registry_resolve(registry, resource->type, &query);
  return resolved && registry_is_path(resolved) ? g_steal_pointer(&resolved) : NULL;
}

static void set_nested(Builder *fields, Survey *survey, const Template *tmpl,
                       const Registry *registry) {
  g_auto(Builder) nested = {0};
  for (size_t i = 0; survey->budget && i < tmpl->resource_names->length; i++) {
    const Definition *resource = &tmpl->resources[i];
    g_autoptr(Value) path = resource->is_broken ? NULL : template_behind(tmpl, resource, registry);
    const Template *inner = path ? catalog_template(survey->catalog, value_text(path)) : NULL;
    if (!inner)
      continue;
    survey->budget--;
    Registry inner_registry = registry_nested(registry, resource->name, path);
    g_auto(Builder) entry = {0};
    builder_set(&entry, "Type", value_ref(resource->type));
    set_template(&entry, survey, inner, NULL);
    set_nested(&entry, survey, inner, &inner_registry);
    builder_put(&nested, resource->name, builder_map(&entry));
    registry_clear(&inner_registry);
  }
  if (nested.count)
    builder_set(fields, "NestedParameters", builder_map(&nested));
}

bool validate_template(Exchange *exchange, GError **error) {
  Engine *engine = exchange->engine;
  g_auto(Submission) submission = {0};
  bool has_nested = false;
  if (!query_flag(exchange, "show_nested", &has_nested, error) ||
      !submission_read(&submission, exchange, SUBMIT_VALIDATE, error) ||
      !submission_run(&submission, exchange, COMMAND_VALIDATE, error))
    return false;
  Input *input = submission.input;
  g_autoptr(Value) environment = merged_environment(input, engine_limits(engine), false);
  g_autoptr(Catalog) catalog = catalog_new(input, &engine->host->vocabulary, engine_limits(engine),
                                           &engine->stats, engine->diagnostics);
  const Template *tmpl = catalog_template(catalog, value_text(input->template_path));
  Survey survey = {catalog, value_get(environment, "parameter_defaults"), MOST_NESTED};
  Registry registry = registry_root(catalog_environment(catalog));
  g_auto(Builder) fields = {0};
  set_template(&fields, &survey, tmpl, value_get(environment, "parameters"));
  if (has_nested)
    set_nested(&fields, &survey, tmpl, &registry);
  registry_clear(&registry);
  builder_set(&fields, "Environment", value_ref(environment));
  if (!survey.budget)
    return refuse(error, FAULT_BAD_REQUEST, "show_nested lists fewer than %d templates",
                  MOST_NESTED);
  return reply(exchange, 200, builder_map(&fields));
}
