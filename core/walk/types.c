/* From a resource's `type` to a plugin's type or a template. */
#include "core/walk/definition.h"

#include "base/error.h"
#include "base/suggest.h"
#include "templates/heat_names.h"

typedef struct {
  const Node *node;
  const Type *found;
  GError *plugin_error;
} Lookup;

static bool is_type(void *data, const Value *name) {
  Lookup *lookup = data;
  const Walk *walk = lookup->node->walk;
  g_autoptr(GError) error = NULL;
  lookup->found = host_type(walk->run->executor.engine->host, value_text(name),
                            walk->scope.dialect->plugins, &error);
  if (error && error->code != ERROR_NOT_FOUND && !lookup->plugin_error)
    lookup->plugin_error = g_steal_pointer(&error);
  return lookup->found;
}

static Place place_of_type(const Node *node) {
  return node->walk->layout.made ? node_place(node)
                                 : (Place){node->walk->scope.source, node->definition->type};
}

static char *advice_on_type(const Node *node) {
  const Walk *walk = node->walk;
  const Value *type = node->definition->type;
  const Value *registered = walk->registry.environment->types;
  GHashTable *types = walk->run->executor.engine->host->types;
  const Type *unlisted = g_hash_table_lookup(types, value_text(type));
  if (unlisted)
    return g_strdup_printf("; add \"plugins: [%s]\" to this file", unlisted->plugin->about.name);
  if (value_is(value_lookup(registered, type), VALUE_STRING))
    return g_strdup_printf("; the registry maps it to %s, which leads to no type here",
                           value_text(value_lookup(registered, type)));
  if (g_str_has_suffix(value_text(type), ".yml") || g_str_has_suffix(value_text(type), ".json"))
    return g_strdup("; a template's name must end in .yaml or .template");
  char *lack = heat_type_advice(value_text(type));
  if (lack)
    return lack;
  Suggestion guess = {.wanted = value_text(type)};
  g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(types, NULL);
  for (size_t i = 0; names[i]; i++)
    suggestion_offer(&guess, names[i]);
  for (size_t i = 0; i < registered->length; i++)
    suggestion_offer(&guess, value_text(value_key(registered, i)));
  return guess.best
             ? suggestion_text(&guess)
             : g_strdup("; \"hearth types\" lists them, and an environment (-e) can add more");
}

/* A group's member may be named in a template further out, and passed down as data. */
static const Template *find_template(const Node *node, Diagnostics *problems) {
  Run *run = node->walk->run;
  const Value *name = node->definition->type;
  for (const Walk *walk = node->walk; walk; walk = walk->owner ? walk->owner->walk : NULL) {
    g_autofree char *path =
        walk->scope.template_path ? input_resolve(walk->scope.template_path, name, NULL) : NULL;
    if (path && catalog_knows(run->config.catalog, path))
      return catalog_template(run->config.catalog, path);
  }
  const char *why = path_is_in_request(value_text(run->config.input->template_path))
                        ? "is not among the files that were sent"
                        : "was not gathered with the templates; name it after \"type:\", or in a "
                          "resource_registry";
  if (node->walk->layout.made)
    diagnostics_error(problems, PROBLEM_UNKNOWN_TYPE, place_of_type(node), "%s %s",
                      value_text(name), why);
  return NULL;
}

static void facade_mismatch(const Node *node, const Type *facade, const char *what,
                            const Value *name, Diagnostics *problems) {
  diagnostics_error(problems, PROBLEM_TEMPLATE, place_of_type(node),
                    "%s stands in for %s, but %s \"%s\"", node->tmpl->source->name,
                    facade->api.name, what, value_text(name));
}

/* A template that takes the place of a plugin's type must look like it. */
static void check_facade(const Node *node, const Type *facade, Diagnostics *problems) {
  const Template *tmpl = node->tmpl;
  const Schema *schema = facade->properties;
  for (size_t i = 0; i < schema->names->length; i++)
    if (schema->fields[i].required &&
        !value_lookup(tmpl->parameter_names, value_key(schema->names, i)))
      facade_mismatch(node, facade, "lacks the parameter", value_key(schema->names, i), problems);
  for (size_t i = 0; i < tmpl->parameter_names->length; i++) {
    const Parameter *parameter = &tmpl->parameters[i];
    const Schema *field = schema_field(schema, parameter->name);
    if (!field && !parameter->fallback &&
        !environment_default(node->walk->registry.environment, parameter->name))
      facade_mismatch(node, facade, "needs the further parameter", parameter->name, problems);
    if (field && field->type != TYPE_ANY &&
        parameter->type != (field->type == TYPE_INTEGER ? TYPE_NUMBER : field->type))
      facade_mismatch(node, facade, "has another type for the parameter", parameter->name,
                      problems);
  }
  for (size_t i = 0; i < facade->attributes->length; i++)
    if (!value_lookup(tmpl->output_names, value_key(facade->attributes, i)))
      facade_mismatch(node, facade, "lacks the output", value_key(facade->attributes, i), problems);
}

/* A member of for_each takes the registry's entry for its resource, unless it has one of its own.
 */
static const Node *node_named_in_registry(const Node *node) {
  if (!node_is_each_member(node))
    return node;
  const Value *type = node->definition->type;
  Lookup lookup = {.node = node};
  g_autoptr(Value) nameless = value_string("");
  g_autoptr(Value) own = registry_resolve(
      &node->walk->registry, type, &(TypeQuery){node->definition->name, NULL, is_type, &lookup});
  g_autoptr(Value) usual = registry_resolve(&node->walk->owner->walk->registry, type,
                                            &(TypeQuery){nameless, NULL, is_type, &lookup});
  g_clear_error(&lookup.plugin_error);
  return value_equal(own, usual, LIKENESS_TYPED) ? node->walk->owner : node;
}

static void resolve_by_registry(Node *node, Diagnostics *problems) {
  Walk *walk = node->walk;
  const Value *type = node->definition->type;
  Lookup lookup = {.node = node};
  const Node *named = node_named_in_registry(node);
  TypeQuery query = {named->definition->name, NULL, is_type, &lookup};
  g_autoptr(Value) resolved = registry_resolve(&named->walk->registry, type, &query);
  if (lookup.plugin_error) { /* what was found instead is not what the registry asks for */
    bool is_declined = lookup.plugin_error->code == ERROR_INVALID; /* by a plugin's find_type */
    diagnostics_error(problems, is_declined ? PROBLEM_UNKNOWN_TYPE : PROBLEM_PLUGIN,
                      place_of_type(node), "%s", lookup.plugin_error->message);
  } else if (!resolved) {
    g_autofree char *advice = advice_on_type(node);
    diagnostics_error(problems, PROBLEM_UNKNOWN_TYPE, place_of_type(node),
                      "there is no resource type \"%s\"%s", value_text(type), advice);
  } else if (!registry_is_path(resolved)) {
    node->type = lookup.found;
  } else if ((node->tmpl = catalog_template(walk->run->config.catalog, value_text(resolved)))) {
    query.skipped = node->entry = g_steal_pointer(&resolved);
    resolved = registry_resolve(&named->walk->registry, type, &query);
    if (resolved && !registry_is_path(resolved) &&
        !(lookup.found->api.flags & HEARTH_TYPE_PLACEHOLDER))
      check_facade(node, lookup.found, problems);
  }
  g_clear_error(&lookup.plugin_error);
}

void node_resolve_type(Node *node, Diagnostics *problems) {
  Run *run = node->walk->run;
  size_t errors = run->executor.engine->diagnostics->errors;
  if (value_is_secret(node->definition->type))
    diagnostics_error(problems, PROBLEM_UNKNOWN_TYPE, place_of_type(node),
                      "a type is shown and stored, so it cannot come from a secret");
  else if (node->definition->for_each)
    node->type = host_type(run->executor.engine->host, FOR_EACH_TYPE, NULL, NULL);
  else if (is_template_name(node->definition->type))
    node->tmpl = find_template(node, problems);
  else
    resolve_by_registry(node, problems);
  node->container = node->tmpl   ? CONTAINER_TEMPLATE
                    : node->type ? container_of(node->type->name)
                                 : CONTAINER_NONE;
  const char *refusal =
      node->container == CONTAINER_EACH && !node->definition->for_each
          ? "this type stands for a resource with for_each; write that key instead"
      : node->type ? executor_bind(&run->executor, node->type->plugin, problems)
                   : NULL;
  if (refusal)
    diagnostics_error(problems, PROBLEM_REFUSED, place_of_type(node), "%s", refusal);
  node->is_broken = refusal || (!node->tmpl && !node->type);
  /* A template that the preview could not reach is first compiled now. */
  if (run_applies(run) && (run->executor.engine->diagnostics->errors > errors ||
                           (node->is_broken && !problems->errors)))
    diagnostics_error(problems, PROBLEM_TEMPLATE, place_of_type(node), "its template has errors");
}
