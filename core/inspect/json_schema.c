/* The keys of each map come from the table by which it is read. The YAML here adds what the values
 * must be, under HOT's spelling of each key; a key that it does not mention takes anything. */
#include "core/inspect/json_schema.h"

#include "base/yaml.h"
#include "core/host/containers.h"
#include "core/inspect/capabilities.h"
#include "core/inspect/json_schema_fragment.h"
#include "core/inspect/json_schema_types.h"
#include "core/inspect/json_schema_values.h"
#include "core/walk/keywords.h"
#include "templates/keywords.h"

/* One schema serves both CloudFormation formats, and every version of a format. */
static const char *spelling(const Keyword *keyword, bool is_hot) {
  return is_hot ? keyword->hot : keyword->cfn;
}

/* NULL if the format has no such key. */
static const char *resource_key(const char *hot, bool is_hot) {
  for (const Keyword *keyword = resource_keys; !is_hot && (keyword->hot || keyword->cfn); keyword++)
    if (!g_strcmp0(keyword->hot, hot))
      return keyword->cfn;
  return is_hot ? hot : NULL;
}

/* Takes `shapes`, and gives the value of `properties`. */
static Value *spell_keys(const Keyword *keywords, bool is_hot, Value *shapes) {
  g_auto(Builder) keys = {0};
  for (const Keyword *keyword = keywords; keyword->hot || keyword->cfn; keyword++) {
    const Value *shape = value_get(shapes, keyword->hot ? keyword->hot : keyword->cfn);
    if (spelling(keyword, is_hot))
      builder_set(&keys, spelling(keyword, is_hot), shape ? value_ref(shape) : value_empty_map());
  }
  value_unref(shapes);
  return builder_map(&keys);
}

static Value *of_numbers(const Keyword *keywords) {
  g_auto(Builder) keys = {0};
  for (; keywords->hot; keywords++)
    builder_set(&keys, keywords->hot, fragment("$ref: literal_number"));
  return FRAGMENT("{type: object, properties: _, additionalProperties: false}", builder_map(&keys));
}

static Value *of_constraint(const Value *custom_constraints) {
  Value *shapes = FRAGMENT("range: _\n"
                           "length: _\n"
                           "modulo: _\n"
                           "allowed_values: {type: array}\n"
                           "allowed_pattern: {type: string}\n"
                           "custom_constraint: {type: string, examples: _}\n",
                           of_numbers(bound_keys), of_numbers(bound_keys), of_numbers(modulo_keys),
                           fragment_keys(custom_constraints));
  return FRAGMENT("{type: object, properties: _, minProperties: 1, additionalProperties: false}",
                  spell_keys(constraint_keys, true, shapes));
}

static Value *of_parameter(bool is_hot) {
  Value *shapes = FRAGMENT(
      "type: {enum: _}\n"
      "default: {description: The value where none is given}\n"
      "hidden: {description: Whether the value is a secret, examples: [true, false]}\n"
      "immutable: {description: Whether an update must keep the value, examples: [true, false]}\n"
      "tags: {type: array}\n"
      "constraints: {type: [array, 'null'], items: {$ref: constraint}}\n"
      "AllowedValues: {type: array}\n"
      "AllowedPattern: {type: string}\n",
      fragment_words(parameter_type_names(is_hot ? FORMAT_HOT : FORMAT_AWS_CFN)));
  return FRAGMENT("{type: object, properties: _, required: [_], additionalProperties: false}",
                  spell_keys(parameter_keys, is_hot, shapes),
                  value_string(is_hot ? "type" : "Type"));
}

/* As in Heat, other keys are passed over. */
static Value *of_output(bool is_hot) {
  Value *shapes = fragment("{value: {$ref: any}, condition: {$ref: condition}}");
  return FRAGMENT("{type: object, properties: _, required: [_]}",
                  spell_keys(output_keys, is_hot, shapes),
                  value_string(is_hot ? "value" : "Value"));
}

static Value *of_lifecycle(void) {
  g_autoptr(Value) declarations = yaml_parse_text("lifecycle", lifecycle_schema, NULL);
  g_autoptr(Schema) schema = schema_read(declarations, NULL);
  return json_schema_of_fields(schema, NULL);
}

/* Takes both schemas. The first applies to a resource that has the key, and the second to others.
 */
static Value *by_key(const char *key, Value *with, Value *without) {
  if (key)
    return FRAGMENT("{if: {required: [_]}, then: _, else: _}", value_string(key), with, without);
  value_unref(with);
  return without;
}

static Value *reference(bool is_hot, const char *name) {
  return FRAGMENT("$ref: _", value_string_take(g_strconcat(is_hot ? "hot." : "cfn.", name, NULL)));
}

/* Holds a resource to the definition `name` unless it has the key, and suggests it either way. */
static Value *unless_key(const char *key, bool is_hot, const char *name) {
  return by_key(resource_key(key, is_hot), fragment_suggesting(reference(is_hot, name)),
                reference(is_hot, name));
}

/* Takes `shapes`, and gives a schema that speaks of only those keys of a resource. */
static Value *of_some_keys(bool is_hot, Value *shapes) {
  g_auto(Builder) keys = {0};
  for (size_t i = 0; i < shapes->length; i++) {
    const char *key = resource_key(value_text(value_key(shapes, i)), is_hot);
    if (key)
      builder_set(&keys, key, value_ref(value_item(shapes, i)));
  }
  value_unref(shapes);
  return FRAGMENT("properties: _", builder_map(&keys));
}

/* What hearth asks of a resource only if its condition holds. */
static Value *of_enabled_resource(const GPtrArray *types, const ResourceKeys *keys, bool is_hot) {
  Value *shapes = FRAGMENT("deletion_policy: {anyOf: [enum: _, $ref: call]}\n"
                           "lifecycle: _\n",
                           fragment_words(deletion_policies), of_lifecycle());
  Value *update_policy = by_key(resource_key("for_each", is_hot),
                                of_some_keys(is_hot, fragment("update_policy: {$ref: batches}")),
                                json_schema_update_policy_by_type(types, keys));
  return FRAGMENT("allOf: [_, _, _]", of_some_keys(is_hot, shapes),
                  unless_key("external_id", is_hot, "properties_by_type"), update_policy);
}

static Value *of_resource_keys(bool is_hot) {
  Value *shapes = fragment(
      "type:\n"
      "  description: A resource type, a template's file, or a name that a registry maps\n"
      "  allOf: [$ref: type_name]\n"
      "properties: {type: object}\n"
      "metadata: {type: object, allOf: [$ref: any]}\n"
      "depends_on:\n"
      "  description: Resources to wait for, besides those that this one reads\n"
      "  type: [string, array]\n"
      "  items: {type: string}\n"
      "deletion_policy:\n"
      "  description: Whether the object is deleted with the resource\n"
      "  type: [string, object]\n"
      "update_policy: {description: The batches in which members are changed, type: object}\n"
      "condition:\n"
      "  description: The resource exists only while this holds\n"
      "  not: {type: 'null'}\n"
      "  allOf: [$ref: condition]\n"
      "external_id:\n"
      "  description: The id of an object that is used, and never changed\n"
      "  anyOf: [type: string, $ref: call]\n"
      "lifecycle: {description: 'How the resource is protected, replaced and moved', type: "
      "object}\n"
      "description: {type: string}\n"
      "for_each:\n"
      "  description: Makes a member for each key of a map, or for each string of a list\n"
      "  type: [object, array]\n"
      "  items: {anyOf: [type: string, $ref: call]}\n"
      "  allOf: [$ref: any]\n");
  return spell_keys(resource_keys, is_hot, shapes);
}

/* CloudFormation's formats pass over other keys. */
static Value *of_resource(const ResourceKeys *keys, bool is_hot) {
  return FRAGMENT(
      "{type: object, properties: _, required: [_], additionalProperties: _, allOf: [_]}",
      of_resource_keys(is_hot), value_string(keys->type), value_boolean(!is_hot),
      unless_key("condition", is_hot, "enabled_resource"));
}

/* Takes `item`. As in Heat, whatever is false or empty stands for an empty section. */
static Value *of_section(const char *description, Value *item) {
  return FRAGMENT("description: _\n"
                  "if: {$ref: empty}\n"
                  "else: {type: object, additionalProperties: _}\n",
                  value_string(description), item);
}

static Value *of_versions(Format format) {
  g_auto(Builder) names = {0};
  Dialect dialect;
  const char *alias;
  for (size_t i = 0; dialect_at(i, &dialect, &alias); i++) {
    if (dialect.format != format)
      continue;
    builder_add(&names, value_string(dialect.version));
    if (alias)
      builder_add(&names, value_string(alias));
  }
  return FRAGMENT("enum: _", builder_list(&names));
}

static Value *of_template(const ResourceKeys *keys, const Value *plugin_names, bool is_hot) {
  Value *shapes =
      FRAGMENT("heat_template_version: _\n"
               "AWSTemplateFormatVersion: _\n"
               "parameters: _\n"
               "resources: _\n"
               "outputs: _\n"
               "Mappings: _\n"
               "conditions:\n"
               "  description: Named conditions, for resources, outputs and `if`\n"
               "  type: object\n"
               "  additionalProperties: {$ref: truth}\n"
               "parameter_groups:\n"
               "  description: How a form would arrange the parameters\n"
               "  if: {anyOf: [$ref: empty, {type: object, maxProperties: 0}]}\n"
               "  else:\n"
               "    type: array\n"
               "    items:\n"
               "      type: object\n"
               "      properties: {label: {}, description: {}, parameters: {type: array}}\n"
               "      required: [parameters]\n"
               "plugins:\n"
               "  description: The plugins whose functions and types this file uses\n"
               "  type: [array, object, 'null']\n"
               "  items: {examples: _}\n"
               "  additionalProperties: {type: [string, 'null'], examples: ['>=1.0']}\n",
               of_versions(is_hot ? FORMAT_HOT : FORMAT_HEAT_CFN), of_versions(FORMAT_AWS_CFN),
               of_section("The template's inputs", of_parameter(is_hot)),
               of_section("What the stack is made of", of_resource(keys, is_hot)),
               of_section("The values that the stack gives", of_output(is_hot)),
               of_section("Tables for Fn::FindInMap", NULL), value_ref(plugin_names));
  return FRAGMENT("{type: object, properties: _, required: _, additionalProperties: false}",
                  spell_keys(template_sections, is_hot, shapes),
                  is_hot ? fragment("[heat_template_version]") : NULL);
}

static void define_format(Builder *definitions, const GPtrArray *types, const Value *plugin_names,
                          bool is_hot) {
  ResourceKeys keys = {resource_key("type", is_hot), resource_key("properties", is_hot),
                       resource_key("update_policy", is_hot)};
  builder_set(definitions, is_hot ? "hot.template" : "cfn.template",
              of_template(&keys, plugin_names, is_hot));
  builder_set(definitions, is_hot ? "hot.enabled_resource" : "cfn.enabled_resource",
              of_enabled_resource(types, &keys, is_hot));
  builder_set(definitions, is_hot ? "hot.properties_by_type" : "cfn.properties_by_type",
              json_schema_properties_by_type(types, &keys));
}

/* The names and summaries of what all the plugins offer of one kind. */
static Value *offered(const Value *plugins, const char *kind) {
  g_auto(Builder) summaries = {0};
  for (size_t i = 0; i < plugins->length; i++)
    builder_extend(&summaries, value_get(value_item(plugins, i), kind));
  return builder_map(&summaries);
}

/* Those that come from a file. The others need no listing. */
static Value *listable_names(const Value *plugins) {
  g_auto(Builder) names = {0};
  for (size_t i = 0; i < plugins->length; i++)
    if (!value_is_absent(value_get(value_item(plugins, i), "file")))
      builder_add(&names, value_ref(value_get(value_item(plugins, i), "name")));
  return builder_list(&names);
}

/* The types that a template can name, with their schemas read. */
static GPtrArray *usable_types(Engine *engine, const Value *plugins) {
  g_autoptr(Value) names = offered(plugins, "types");
  GPtrArray *types = g_ptr_array_new();
  for (size_t i = 0; i < names->length; i++) {
    Type *type = g_hash_table_lookup(engine->host->types, value_text(value_key(names, i)));
    g_autoptr(GError) error = NULL;
    if (value_is_text(type->name, FOR_EACH_TYPE))
      continue;
    if (type_read_schema(type, &error))
      g_ptr_array_add(types, type);
    else
      diagnostics_warn(engine->diagnostics, PROBLEM_PLUGIN, NOWHERE, "%s", error->message);
  }
  return types;
}

Value *json_schema_of_templates(Engine *engine) {
  g_autoptr(Value) plugins = capabilities_plugins(engine);
  g_autoptr(Value) plugin_names = listable_names(plugins);
  g_autoptr(Value) functions = offered(plugins, "functions");
  g_autoptr(Value) constraints = offered(plugins, "constraints");
  g_autoptr(GPtrArray) types = usable_types(engine, plugins);

  g_auto(Builder) definitions = {0};
  define_format(&definitions, types, plugin_names, true);
  define_format(&definitions, types, plugin_names, false);
  builder_set(&definitions, "constraint", of_constraint(constraints));
  builder_set(&definitions, "empty",
              fragment("{type: ['null', boolean, number, string, array], not: {const: true},"
                       " minimum: 0, maximum: 0, maxLength: 0, maxItems: 0}"));
  json_schema_define_values(&definitions, engine->host, functions);
  json_schema_define_types(&definitions, types);
  return FRAGMENT("$schema: 'http://json-schema.org/draft-07/schema#'\n"
                  "title: hearth template\n"
                  "if:\n"
                  "  type: object\n"
                  "  anyOf: [required: [HeatTemplateFormatVersion],\n"
                  "          required: [AWSTemplateFormatVersion]]\n"
                  "then: {$ref: cfn.template}\n"
                  "else: {$ref: hot.template}\n"
                  "definitions: _\n",
                  builder_map(&definitions));
}
