/* The route validate, which describes a valid template's parameters. */
#include "api/handlers.h"

#include "api/shapes.h"
#include "api/submission.h"
#include "base/text.h"
#include "core/host/containers.h"
#include "core/inspect/static_scope.h"
#include "templates/binding.h"
#include "templates/merged.h"
#include "templates/registry.h"

enum { MOST_NESTED = 5000 };

static void set_constraints(Builder *fields, const GArray *constraints) {
  g_autoptr(GString) descriptions = g_string_new(NULL);
  for (guint i = 0; constraints && i < constraints->len; i++) {
    const Constraint *constraint = &g_array_index(constraints, Constraint, i);
    shape_constraint(fields, constraint);
    if (!value_is_absent(constraint->description))
      text_append_plain(descriptions->len ? g_string_append_c(descriptions, ' ') : descriptions,
                        constraint->description);
  }
  if (descriptions->len)
    builder_set(fields, "ConstraintDescription", value_string_from(descriptions));
}

typedef struct {
  Engine *engine;
  Catalog *catalog;
  const Value *defaults; /* the environment's */
  Checker checker;       /* for binding parameters; validation has reported their problems */
  size_t budget;         /* of nested stacks */
} Describer;

static Value *describe_parameter(const Describer *describer, const Parameter *parameter,
                                 const Value *declaration, const Value *given) {
  static const char *const types[] = {
      [TYPE_ANY] = "String",    [TYPE_STRING] = "String",   [TYPE_INTEGER] = "Number",
      [TYPE_NUMBER] = "Number", [TYPE_BOOLEAN] = "Boolean", [TYPE_LIST] = "CommaDelimitedList",
      [TYPE_MAP] = "Json"};
  const Value *fallback = value_lookup(describer->defaults, parameter->name);
  fallback = value_is_absent(fallback) ? parameter->fallback : fallback;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "Type", value_string(types[parameter->type]));
  builder_set(&fields, "Label",
              text_or(either_key(declaration, "label", "Label"), value_text(parameter->name)));
  builder_set(&fields, "Description", description_of(declaration, ""));
  builder_set(&fields, "NoEcho", value_string(parameter->hidden ? "true" : "false"));
  if (!value_is_absent(fallback))
    builder_set(&fields, "Default",
                value_with_secrecy(fallback, catalog_hides(describer->catalog, parameter->name)));
  set_present(&fields, "Value", value_lookup(given, parameter->name));
  set_present(&fields, "Tags", value_get(declaration, "tags"));
  set_constraints(&fields, parameter->constraints);
  return builder_map(&fields);
}

static void set_template(Builder *fields, const Describer *describer, const Template *tmpl,
                         const Value *given) {
  g_auto(Builder) parameters = {0};
  for (size_t i = 0; i < tmpl->parameter_names->length; i++)
    builder_put(&parameters, tmpl->parameters[i].name,
                describe_parameter(describer, &tmpl->parameters[i],
                                   value_item(tmpl->parameter_names, i), given));
  builder_set(fields, "Description", description_of(tmpl->document, "No description"));
  builder_set(fields, "Parameters", builder_map(&parameters));
  set_present(fields, "ParameterGroups", value_get(tmpl->document, "parameter_groups"));
}

/* A stack in the tree that show_nested describes. */
typedef struct Level {
  const struct Level *outer; /* nullable */
  const Template *tmpl;      /* NULL in a group or a chain */
  Registry registry;
  size_t depth;
} Level;

static bool is_any_type(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const Value *name) { return true; }

/* A type's name, or a template's path; nullable. A group's member may be named further out. */
static Value *resolve_type(const Describer *describer, const Level *level, const Value *name,
                           const Value *type) {
  if (!is_template_name(type))
    return registry_resolve(&level->registry, type, &(TypeQuery){name, NULL, is_any_type, NULL});
  for (; level; level = level->outer) {
    g_autofree char *path = level->tmpl ? input_resolve(level->tmpl->path, type, NULL) : NULL;
    if (path && catalog_knows(describer->catalog, path))
      return value_string(path);
  }
  return NULL;
}

static void add_resource(Builder *nested, Describer *describer, const Level *level,
                         const Value *name, const Value *type, const Value *properties);

/* As in Heat, a group is described by its first member, whatever its count. */
static void add_members(Builder *nested, Describer *describer, const Level *level,
                        Container container, const Value *properties) {
  const Value *member = value_get(properties, "resource_def");
  const Value *chained = value_get(properties, "resources");
  bool is_chain = container == CONTAINER_CHAIN;
  for (size_t i = 0; i < (is_chain ? value_count(chained) : 1); i++) {
    g_autoptr(Value) name = value_string_take(g_strdup_printf("%zu", i));
    add_resource(nested, describer, level, name,
                 is_chain ? value_item(chained, i) : value_get(member, "type"),
                 is_chain ? value_get(properties, "resource_properties")
                          : value_get(member, "properties"));
  }
}

/* A resource whose condition is not known yet is described too. */
static void add_resources(Builder *nested, Describer *describer, const Level *level,
                          const Value *parameters) {
  g_auto(StaticScope) outside = {0};
  static_scope_init(&outside, describer->engine, level->tmpl, parameters, NULL);
  for (size_t i = 0; i < level->tmpl->resource_names->length; i++) {
    const Definition *resource = &level->tmpl->resources[i];
    const Value *exists = scope_test(&outside.scope, resource->condition);
    if (resource->is_broken || (exists->kind == VALUE_BOOLEAN && !exists->as.boolean))
      continue;
    g_autoptr(Value) properties = scope_evaluate(&outside.scope, resource->properties);
    add_resource(nested, describer, level, resource->name, resource->type, properties);
  }
}

static Binding binding_of(const Describer *describer, const Level *level) {
  return (Binding){level->tmpl, level->registry.environment, &describer->checker};
}

static void set_nested(Builder *fields, Builder *nested) {
  if (nested->count)
    builder_set(fields, "NestedParameters", builder_map(nested));
}

static Value *describe_level(Describer *describer, const Level *level, Container container,
                             const Value *type, const Value *properties) {
  g_auto(Builder) fields = {0};
  g_auto(Builder) nested = {0};
  builder_set(&fields, "Type", value_ref(type));
  if (level->tmpl) {
    Binding binding = binding_of(describer, level);
    g_autoptr(Value) parameters =
        bind_nested(&binding, properties, (Place){level->tmpl->source, NULL});
    g_autoptr(Value) passed = passed_parameters(parameters, properties);
    set_template(&fields, describer, level->tmpl, passed);
    add_resources(&nested, describer, level, parameters);
  } else {
    builder_set(&fields, "Description", value_string("No description"));
    builder_set(&fields, "Parameters", value_empty_map());
    add_members(&nested, describer, level, container, properties);
  }
  set_nested(&fields, &nested);
  return builder_map(&fields);
}

/* Adds nothing unless it holds a stack. `type` and `properties` may be anything, or NULL. */
static void add_resource(Builder *nested, Describer *describer, const Level *level,
                         const Value *name, const Value *type, const Value *properties) {
  g_autoptr(Value) resolved = value_is(type, VALUE_STRING) && !value_is_secret(type)
                                  ? resolve_type(describer, level, name, type)
                                  : NULL;
  if (!resolved || !describer->budget)
    return;
  Container container = container_of(resolved);
  const Template *tmpl = registry_is_path(resolved)
                             ? catalog_template(describer->catalog, value_text(resolved))
                             : NULL;
  if (!tmpl && container != CONTAINER_GROUP && container != CONTAINER_CHAIN)
    return;
  /* A template may contain itself through a group whose count is 0, so bound the recursion. */
  if (level->depth >= engine_limits(describer->engine)->stack_depth)
    return;
  describer->budget--;
  Level inner = {level, tmpl, registry_nested(&level->registry, name, resolved), level->depth + 1};
  bool has_properties = value_is(properties, VALUE_MAP) || value_is(properties, VALUE_UNKNOWN);
  builder_put(nested, name,
              describe_level(describer, &inner, container, type,
                             has_properties ? properties : value_empty_map()));
  registry_clear(&inner.registry);
}

static void set_tree(Builder *fields, Describer *describer, const Template *tmpl,
                     const Value *given) {
  Level root = {.tmpl = tmpl, .registry = registry_root(catalog_environment(describer->catalog))};
  Binding binding = binding_of(describer, &root);
  g_autoptr(Value) parameters = bind_root(&binding, given, true);
  g_auto(Builder) nested = {0};
  add_resources(&nested, describer, &root, parameters);
  set_nested(fields, &nested);
  registry_clear(&root.registry);
}

/* Heat enters the root's templates in the registry, each as a type of its own name. */
static Value *with_template_types(const Value *registry, const Template *tmpl) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < tmpl->resource_names->length; i++)
    if (is_template_name(tmpl->resources[i].type))
      builder_put(&entries, tmpl->resources[i].type, value_ref(tmpl->resources[i].type));
  builder_extend(&entries, registry);
  return builder_map(&entries);
}

/* Heat leaves encrypted_param_names out here. */
static Value *describe_environment(const Value *merged, const Template *tmpl) {
  static const char *const unchanged[] = {"parameters", "parameter_defaults", "event_sinks"};
  g_auto(Builder) sections = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(unchanged); i++)
    builder_set(&sections, unchanged[i], value_ref(value_get(merged, unchanged[i])));
  builder_set(&sections, "resource_registry",
              with_template_types(value_get(merged, "resource_registry"), tmpl));
  return builder_map(&sections);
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
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  Describer describer = {engine, catalog, value_get(environment, "parameter_defaults"),
                         (Checker){.limits = engine_limits(engine), .diagnostics = ignored},
                         MOST_NESTED};
  g_auto(Builder) fields = {0};
  set_template(&fields, &describer, tmpl, value_get(environment, "parameters"));
  if (has_nested)
    set_tree(&fields, &describer, tmpl, input->parameters);
  builder_set(&fields, "Environment", describe_environment(environment, tmpl));
  if (!describer.budget)
    return refuse(error, FAULT_BAD_REQUEST,
                  "the tree is too large: show_nested needs fewer than %d nested stacks",
                  MOST_NESTED);
  return reply(exchange, 200, builder_map(&fields));
}
