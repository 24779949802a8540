#include "templates/template.h"

#include "base/text.h"
#include "templates/keywords.h"
#include "templates/plugin_list.h"

#include <string.h>

#define NEWTON "2016-10-14"

enum {
  SECTION_PARAMETERS,
  SECTION_RESOURCES,
  SECTION_OUTPUTS,
  SECTION_CONDITIONS,
  SECTION_MAPPINGS,
  SECTION_GROUPS
};

const Keyword template_sections[] = {
    {.hot = "parameters", .cfn = "Parameters"},
    {.hot = "resources", .cfn = "Resources"},
    {.hot = "outputs", .cfn = "Outputs"},
    {.hot = "conditions", .cfn = "Conditions", .since = NEWTON, .aws_only = true},
    {.cfn = "Mappings"},
    {.hot = "parameter_groups"},
    {.hot = "plugins", .cfn = "plugins"},
    {.hot = "description", .cfn = "Description"},
    {.hot = "heat_template_version", .cfn = "HeatTemplateFormatVersion"},
    {.cfn = "AWSTemplateFormatVersion", .aws_only = true},
    {0},
};

enum {
  KEY_TYPE,
  KEY_PROPERTIES,
  KEY_METADATA,
  KEY_DEPENDS_ON,
  KEY_DELETION_POLICY,
  KEY_UPDATE_POLICY,
  KEY_CONDITION,
  KEY_EXTERNAL_ID,
  KEY_LIFECYCLE,
  KEY_FOR_EACH,
  KEY_DESCRIPTION
};

const Keyword resource_keys[] = {
    {.hot = "type", .cfn = "Type"},
    {.hot = "properties", .cfn = "Properties"},
    {.hot = "metadata", .cfn = "Metadata"},
    {.hot = "depends_on", .cfn = "DependsOn"},
    {.hot = "deletion_policy", .cfn = "DeletionPolicy"},
    {.hot = "update_policy", .cfn = "UpdatePolicy"},
    {.hot = "condition", .cfn = "Condition", .since = NEWTON, .aws_only = true},
    {.hot = "external_id", .since = NEWTON},
    {.hot = "lifecycle"},
    {.hot = "for_each"},
    {.hot = "description", .cfn = "Description"},
    {0},
};

const Keyword output_keys[] = {
    {.hot = "value", .cfn = "Value"},
    {.hot = "condition", .cfn = "Condition", .since = NEWTON, .aws_only = true},
    {.hot = "description", .cfn = "Description"},
    {0},
};

G_GNUC_PRINTF(3, 4)
static bool complain(const Template *tmpl, const Value *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diagnostics_add(
      tmpl->compiler.diagnostics,
      diagnostic_new_valist(PROBLEM_TEMPLATE, (Place){tmpl->source, node}, format, arguments));
  va_end(arguments);
  return false;
}

static const Value *read_section(const Template *tmpl, const Value *const *found, int section) {
  const Value *node = found[section];
  if (value_is(node, VALUE_MAP))
    return node;
  if (section == SECTION_CONDITIONS ? node != NULL : value_is_truthy(node)) /* as in Heat */
    complain(tmpl, node, "the section %s must be a map, not %s",
             tmpl->dialect.format == FORMAT_HOT ? template_sections[section].hot
                                                : template_sections[section].cfn,
             text_kind(node));
  return value_empty_map();
}

/* A part of a resource that must be a call, or else of the given kind. */
static const Expr *read_part(Template *tmpl, const Definition *resource, const Value *const *found,
                             int key, ValueKind kind) {
  const Expr *expr = expr_compile(&tmpl->compiler, found[key], false);
  if (!expr || expr->outline->kind == kind || expr->outline->kind == VALUE_UNKNOWN)
    return expr;
  complain(tmpl, found[key], "the %s of \"%s\" must be %s, not %s",
           tmpl->dialect.format == FORMAT_HOT ? resource_keys[key].hot : resource_keys[key].cfn,
           value_text(resource->name), kind == VALUE_MAP ? "a map" : "a string",
           text_kind(found[key]));
  return NULL;
}

static const Value *read_depends_on(const Template *tmpl, const Value *name, const Value *node) {
  bool ok = !node || node->kind == VALUE_STRING || node->kind == VALUE_LIST;
  for (size_t i = 0; ok && i < value_count(node); i++)
    ok = value_item(node, i)->kind == VALUE_STRING;
  if (!ok)
    complain(tmpl, node, "\"%s\" must depend on a resource's name, or on a list of names",
             value_text(name));
  return ok ? node : NULL;
}

static void check_resource_name(const Template *tmpl, const Value *name) {
  if (!name->length || strcspn(value_text(name), "/") < name->length)
    complain(tmpl, name, "a resource's name cannot be empty, or contain \"/\" or NUL");
  if (value_lookup(tmpl->parameter_names, name) ||
      dialect_has_pseudo_parameter(&tmpl->dialect, name))
    complain(tmpl, name, "\"%s\" names both a parameter and a resource", value_text(name));
}

static void read_resource(Template *tmpl, Definition *resource) {
  Diagnostics *diagnostics = tmpl->compiler.diagnostics;
  const Value *found[G_N_ELEMENTS(resource_keys)] = {0};
  check_resource_name(tmpl, resource->name);
  if (!(tmpl->dialect.format == FORMAT_HOT ? dialect_read_keys : dialect_read_known_keys)(
          &tmpl->dialect, resource_keys, (Place){tmpl->source, resource->node}, "the resource",
          resource->name, found, diagnostics)) {
    resource->is_broken = true;
    return;
  }
  size_t errors = diagnostics->errors;
  if (!value_is(resource->type = found[KEY_TYPE], VALUE_STRING))
    complain(tmpl, resource->type ? resource->type : resource->name,
             "the resource \"%s\" needs a type, as a string", value_text(resource->name));
  resource->for_each = expr_compile(&tmpl->compiler, found[KEY_FOR_EACH], false);
  tmpl->compiler.has_each = resource->for_each;
  resource->properties = read_part(tmpl, resource, found, KEY_PROPERTIES, VALUE_MAP);
  resource->is_broken = diagnostics->errors > errors;
  resource->metadata = read_part(tmpl, resource, found, KEY_METADATA, VALUE_MAP);
  resource->lifecycle = read_part(tmpl, resource, found, KEY_LIFECYCLE, VALUE_MAP);
  resource->deletion_policy = read_part(tmpl, resource, found, KEY_DELETION_POLICY, VALUE_STRING);
  resource->external_id = read_part(tmpl, resource, found, KEY_EXTERNAL_ID, VALUE_STRING);
  tmpl->compiler.has_each = false; /* the rest is about all the members at once */
  resource->update_policy = read_part(tmpl, resource, found, KEY_UPDATE_POLICY, VALUE_MAP);
  resource->depends_on = read_depends_on(tmpl, resource->name, found[KEY_DEPENDS_ON]);
  resource->condition = expr_compile(&tmpl->compiler, found[KEY_CONDITION], true);
  if (value_is(found[KEY_CONDITION], VALUE_NULL))
    complain(tmpl, found[KEY_CONDITION], "the condition of \"%s\" is empty",
             value_text(resource->name));
  if (found[KEY_DESCRIPTION] && found[KEY_DESCRIPTION]->kind != VALUE_STRING)
    complain(tmpl, found[KEY_DESCRIPTION], "the description of \"%s\" must be a string",
             value_text(resource->name));
}

static void read_output(Template *tmpl, Output *output) {
  const Value *found[G_N_ELEMENTS(output_keys)] = {0};
  if (dialect_read_known_keys(&tmpl->dialect, output_keys, (Place){tmpl->source, output->node},
                              "the output", output->name, found, tmpl->compiler.diagnostics) &&
      !found[0])
    complain(tmpl, output->name, "the output \"%s\" needs a value", value_text(output->name));
  output->value = expr_compile(&tmpl->compiler, found[0] ? found[0] : value_null(), false);
  if (!value_is_absent(found[1]))
    output->condition = expr_compile(&tmpl->compiler, found[1], true);
}

static const Expr *read_condition(Template *tmpl, const Value *name, const Value *node) {
  const Expr *expr = expr_compile(&tmpl->compiler, node, true);
  if (expr->outline->kind == VALUE_BOOLEAN || expr->outline->kind == VALUE_UNKNOWN)
    return expr;
  complain(tmpl, node, "the condition \"%s\" must be true, false or a condition function",
           value_text(name));
  return expr_literal(&tmpl->compiler, value_unknown());
}

static Template *template_alloc(Source *source, const Value *document) {
  Template *tmpl = g_new0(Template, 1);
  tmpl->source = source_ref(source);
  tmpl->document = value_ref(document);
  tmpl->parameter_names = tmpl->resource_names = tmpl->output_names = tmpl->condition_names =
      tmpl->mappings = value_empty_map();
  return tmpl;
}

static void read_sections(Template *tmpl, const Value *const *found, const Limits *limits) {
  const Value *names = tmpl->parameter_names = read_section(tmpl, found, SECTION_PARAMETERS);
  tmpl->parameters = g_new0(Parameter, names->length);
  for (size_t i = 0; i < names->length; i++) {
    tmpl->parameters[i].name = value_key(names, i);
    parameter_read(&tmpl->parameters[i], tmpl, value_item(names, i), limits,
                   tmpl->compiler.diagnostics);
  }
  parameter_groups_check(tmpl, found[SECTION_GROUPS], tmpl->compiler.diagnostics);

  names = tmpl->condition_names = read_section(tmpl, found, SECTION_CONDITIONS);
  tmpl->conditions = g_new0(const Expr *, names->length);
  for (size_t i = 0; i < names->length; i++)
    tmpl->conditions[i] = read_condition(tmpl, value_key(names, i), value_item(names, i));

  names = tmpl->resource_names = read_section(tmpl, found, SECTION_RESOURCES);
  tmpl->resources = g_new0(Definition, names->length);
  for (size_t i = 0; i < names->length; i++) {
    tmpl->resources[i] = (Definition){.name = value_key(names, i), .node = value_item(names, i)};
    read_resource(tmpl, &tmpl->resources[i]);
  }

  names = tmpl->output_names = read_section(tmpl, found, SECTION_OUTPUTS);
  tmpl->outputs = g_new0(Output, names->length);
  for (size_t i = 0; i < names->length; i++) {
    tmpl->outputs[i] = (Output){.name = value_key(names, i), .node = value_item(names, i)};
    read_output(tmpl, &tmpl->outputs[i]);
  }
  tmpl->mappings = read_section(tmpl, found, SECTION_MAPPINGS);
}

Template *template_new(const char *path, Source *source, const Value *document,
                       const Vocabulary *vocabulary, const Limits *limits,
                       Diagnostics *diagnostics) {
  g_autoptr(Template) tmpl = template_alloc(source, document);
  tmpl->path = path;
  /* Stop if a plugin is missing: its calls would be read as plain maps, and cause more errors. */
  if (!dialect_read(&tmpl->dialect, source, document, diagnostics) ||
      !plugin_list_load(source, document, vocabulary, diagnostics))
    return NULL;
  const Value *found[G_N_ELEMENTS(template_sections)] = {0};
  dialect_read_keys(&tmpl->dialect, template_sections, (Place){source, document}, "a template",
                    NULL, found, diagnostics);
  tmpl->dialect.plugins = tmpl->plugin_names = plugin_list_names(document);
  tmpl->compiler = (Compiler){vocabulary, &tmpl->dialect, source, diagnostics, .exprs = NULL};
  read_sections(tmpl, found, limits);
  return g_steal_pointer(&tmpl);
}

Template *template_new_literal(const Value *resources, Place place) {
  Template *tmpl = template_alloc(place.source, resources);
  dialect_from_version(&tmpl->dialect, "wallaby");
  tmpl->resource_names = resources;
  tmpl->resources = g_new0(Definition, resources->length);
  for (size_t i = 0; i < resources->length; i++) {
    const Value *member = value_item(resources, i);
    tmpl->resources[i] = (Definition){
        .name = value_key(resources, i),
        .node = place.node,
        .type = value_get(member, "type"),
        .depends_on = value_get(member, "depends_on"),
        .properties = expr_literal(&tmpl->compiler, value_get(member, "properties")),
        .metadata = expr_literal(&tmpl->compiler, value_get(member, "metadata")),
        .lifecycle = expr_literal(&tmpl->compiler, value_get(member, "lifecycle")),
        .deletion_policy = expr_literal(&tmpl->compiler, value_get(member, "deletion_policy")),
        .external_id = expr_literal(&tmpl->compiler, value_get(member, "external_id")),
    };
  }
  return tmpl;
}

void template_free(Template *tmpl) {
  for (size_t i = 0; i < tmpl->parameter_names->length; i++)
    g_clear_pointer(&tmpl->parameters[i].constraints, g_array_unref);
  g_free(tmpl->parameters);
  g_free(tmpl->resources);
  g_free(tmpl->outputs);
  g_free(tmpl->conditions);
  compiler_clear(&tmpl->compiler);
  value_unref(tmpl->plugin_names);
  value_unref(tmpl->document);
  source_unref(tmpl->source);
  g_free(tmpl);
}
