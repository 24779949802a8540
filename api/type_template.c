/* The route resource_types/TYPE/template: a template that wraps one resource of the type. */
#include "api/handlers.h"

#include "api/shapes.h"
#include "core/host/containers.h"
#include "core/inspect/capabilities.h"
#include "templates/schema.h"

#include <string.h>

/* The keys and type names that differ between HOT and CloudFormation. */
typedef struct {
  const char *name, *version_key, *version;
  const char *description, *parameters, *resources, *outputs;
  const char *type, *properties, *fallback, *hidden, *value;
  const char *get_param, *get_resource, *get_attr;
  const char *types[TYPE_MAP + 1];
  void (*set_constraints)(Builder *fields, const Schema *property);
} FormatKeys;

static Value *bounds_of(const Constraint *constraint) {
  g_auto(Builder) bounds = {0};
  set_present(&bounds, "min", constraint->first);
  set_present(&bounds, "max", constraint->second);
  return builder_map(&bounds);
}

/* The type still checks the kinds that are left out here. */
static void set_hot_constraints(Builder *fields, const Schema *property) {
  g_auto(Builder) list = {0};
  for (guint i = 0; property->constraints && i < property->constraints->len; i++) {
    const Constraint *constraint = &g_array_index(property->constraints, Constraint, i);
    ConstraintKind kind = constraint->kind;
    if (kind == CONSTRAINT_RANGE || kind == CONSTRAINT_LENGTH)
      builder_add(&list, value_map_of(kind == CONSTRAINT_RANGE ? "range" : "length",
                                      bounds_of(constraint), NULL));
    else if (kind == CONSTRAINT_ALLOWED_VALUES)
      builder_add(&list, value_map_of("allowed_values", value_ref(constraint->argument), NULL));
    else if (kind == CONSTRAINT_ALLOWED_PATTERN)
      builder_add(&list, value_map_of("allowed_pattern", value_ref(constraint->argument), NULL));
  }
  if (list.count)
    builder_set(fields, "constraints", builder_list(&list));
}

static void set_cfn_constraints(Builder *fields, const Schema *property) {
  for (guint i = 0; property->constraints && i < property->constraints->len; i++) {
    const Constraint *constraint = &g_array_index(property->constraints, Constraint, i);
    if (constraint->kind != CONSTRAINT_MODULO && constraint->kind != CONSTRAINT_CUSTOM)
      shape_constraint(fields, constraint);
  }
  if (property->type == TYPE_BOOLEAN)
    builder_set(fields, "AllowedValues",
                value_list((Value *[]){value_string("True"), value_string("true"),
                                       value_string("False"), value_string("false")},
                           4));
}

static const FormatKeys formats[] = {
    {.name = "cfn",
     .version_key = "HeatTemplateFormatVersion",
     .version = "2012-12-12",
     .description = "Description",
     .parameters = "Parameters",
     .resources = "Resources",
     .outputs = "Outputs",
     .type = "Type",
     .properties = "Properties",
     .fallback = "Default",
     .hidden = "NoEcho",
     .value = "Value",
     .get_param = "Ref",
     .get_resource = "Ref",
     .get_attr = "Fn::GetAtt",
     .types = {[TYPE_ANY] = "Json",
               [TYPE_STRING] = "String",
               [TYPE_INTEGER] = "Number",
               [TYPE_NUMBER] = "Number",
               [TYPE_BOOLEAN] = "Boolean",
               [TYPE_LIST] = "CommaDelimitedList",
               [TYPE_MAP] = "Json"},
     .set_constraints = set_cfn_constraints},
    {.name = "hot",
     .version_key = "heat_template_version",
     .version = "2016-10-14",
     .description = "description",
     .parameters = "parameters",
     .resources = "resources",
     .outputs = "outputs",
     .type = "type",
     .properties = "properties",
     .fallback = "default",
     .hidden = "hidden",
     .value = "value",
     .get_param = "get_param",
     .get_resource = "get_resource",
     .get_attr = "get_attr",
     .types = {[TYPE_ANY] = "json",
               [TYPE_STRING] = "string",
               [TYPE_INTEGER] = "number",
               [TYPE_NUMBER] = "number",
               [TYPE_BOOLEAN] = "boolean",
               [TYPE_LIST] = "comma_delimited_list",
               [TYPE_MAP] = "json"},
     .set_constraints = set_hot_constraints},
};

static void set_description(Builder *fields, const FormatKeys *words, const Value *declaration) {
  if (value_get(declaration, "description"))
    builder_set(fields, words->description, value_ref(value_get(declaration, "description")));
}

/* A list parameter makes text of its default's items, which the type would then refuse. */
static bool has_usable_default(const Schema *property) {
  for (size_t i = 0; property->type == TYPE_LIST && i < value_count(property->fallback); i++)
    if (value_is_container(value_item(property->fallback, i)))
      return false;
  return !value_is_absent(property->fallback);
}

static Value *parameter_for(const FormatKeys *words, const Schema *property,
                            const Value *declaration) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, words->type, value_string(words->types[property->type]));
  set_description(&fields, words, declaration);
  if (has_usable_default(property))
    builder_set(&fields, words->fallback, value_ref(property->fallback));
  if (property->secret)
    builder_set(&fields, words->hidden, value_boolean(true));
  words->set_constraints(&fields, property);
  return builder_map(&fields);
}

static Value *parameters_for(const FormatKeys *words, const Schema *schema) {
  g_auto(Builder) parameters = {0};
  for (size_t i = 0; i < schema->names->length; i++)
    builder_put(&parameters, value_key(schema->names, i),
                parameter_for(words, &schema->fields[i], value_item(schema->names, i)));
  return builder_map(&parameters);
}

static Value *resource_for(const FormatKeys *words, const Value *type, const Value *declared) {
  g_auto(Builder) properties = {0};
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < declared->length; i++)
    builder_put(&properties, value_key(declared, i),
                value_map_of(words->get_param, value_ref(value_key(declared, i)), NULL));
  builder_set(&fields, words->type, value_ref(type));
  builder_set(&fields, words->properties, builder_map(&properties));
  return builder_map(&fields);
}

static Value *output_for(const FormatKeys *words, const char *resource, const char *attribute,
                         const Value *declaration) {
  Value *path = value_list((Value *[]){value_string(resource), value_string(attribute)}, 2);
  g_auto(Builder) fields = {0};
  builder_set(&fields, words->value, value_map_of(words->get_attr, path, NULL));
  set_description(&fields, words, declaration);
  return builder_map(&fields);
}

static Value *outputs_for(const FormatKeys *words, const char *resource, const Value *attributes) {
  g_auto(Builder) outputs = {0};
  builder_set(&outputs, "show", output_for(words, resource, "show", NULL));
  for (size_t i = 0; i < attributes->length; i++)
    builder_put(&outputs, value_key(attributes, i),
                output_for(words, resource, value_text(value_key(attributes, i)),
                           value_item(attributes, i)));
  builder_set(&outputs, "OS::stack_id",
              value_map_of(words->value,
                           value_map_of(words->get_resource, value_string(resource), NULL), NULL));
  return builder_map(&outputs);
}

/* The last part of the type's name, made to differ from the parameters' names. */
static char *name_resource(const char *type, const Value *properties) {
  const char *colon = strrchr(type, ':');
  GString *name = g_string_new(colon ? colon + 1 : type);
  while (value_get(properties, name->str))
    g_string_append(name, "_resource");
  return g_string_free(name, false);
}

static Value *template_for(const FormatKeys *words, const Value *type, const Schema *schema,
                           bool lists_plugin) {
  const Value *name = value_get(type, "name");
  g_autofree char *resource = name_resource(value_text(name), schema->names);
  g_auto(Builder) sections = {0};
  builder_set(&sections, words->version_key, value_string(words->version));
  builder_set(&sections, words->description,
              value_string_take(g_strconcat("A template around one ", value_text(name), NULL)));
  if (lists_plugin)
    builder_set(&sections, "plugins",
                value_list((Value *[]){value_ref(value_get(type, "plugin"))}, 1));
  builder_set(&sections, words->parameters, parameters_for(words, schema));
  builder_set(&sections, words->resources,
              value_map_of(resource, resource_for(words, name, schema->names), NULL));
  builder_set(&sections, words->outputs,
              outputs_for(words, resource, value_get(type, "attributes")));
  return builder_map(&sections);
}

static const FormatKeys *choose_format(const Value *format) {
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
    if (!format || !g_ascii_strcasecmp(value_text(format), formats[i].name))
      return &formats[i];
  return NULL;
}

bool show_type_template(Exchange *exchange, GError **error) {
  const FormatKeys *words = choose_format(query_get(exchange, "template_type"));
  if (!words)
    return refuse(error, FAULT_BAD_REQUEST, "template_type must be cfn or hot");
  g_autoptr(Value) type = capabilities_type(exchange->engine, exchange->names[0], error);
  g_autoptr(Schema) schema = type ? schema_read(value_get(type, "properties"), error) : NULL;
  if (!schema)
    return false;
  if (container_of(value_get(type, "name")) == CONTAINER_EACH)
    return refuse(error, FAULT_NOT_SUPPORTED,
                  "no template names %s; a resource has for_each instead", FOR_EACH_TYPE);
  bool lists_plugin = !host_type(exchange->engine->host, exchange->names[0], NULL, NULL);
  return reply(exchange, 200, template_for(words, type, schema, lists_plugin));
}
