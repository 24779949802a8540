#include "core/walk/contents.h"

#include "core/host/guest_names.h"

typedef struct {
  Run *run;
  const char *path; /* of the template being looked at; nullable */
  GPtrArray *types;
} Search;

static void add_type(GPtrArray *types, const Type *type) {
  if (type_has_effects(type) && !g_ptr_array_find(types, type, NULL))
    g_ptr_array_add(types, (gpointer)type);
}

static void add_definition(const Search *search, const Value *definition);

/* Each template is searched once in a run. One that holds itself finds what is known so far. */
static void add_template(const Search *search, const char *path) {
  Run *run = search->run;
  if (!run->contents)
    run->contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  GPtrArray *types = g_hash_table_lookup(run->contents, path);
  if (!types) {
    g_hash_table_insert(run->contents, g_strdup(path), types = g_ptr_array_new());
    const Value *resources =
        either_key(catalog_document(run->config.catalog, path), "resources", "Resources");
    for (size_t i = 0; i < value_count(resources); i++)
      add_definition(&(Search){run, path, types}, value_item(resources, i));
  }
  for (guint i = 0; i < types->len; i++)
    add_type(search->types, types->pdata[i]);
}

static bool is_declared(void *host, const Value *name) {
  return host_declared_type(host, value_text(name));
}

/* Inside a template that overrides a type, that type's name means the real type. */
static Value *resolve(const Search *search, const Value *name) {
  Registry registry = {.environment = catalog_environment(search->run->config.catalog)};
  TypeQuery query = {name, NULL, is_declared, search->run->executor.engine->host};
  g_autoptr(Value) resolved = registry_resolve(&registry, name, &query);
  if (!resolved || g_strcmp0(value_text(resolved), search->path))
    return g_steal_pointer(&resolved);
  query.skipped = resolved;
  return registry_resolve(&registry, name, &query);
}

static void add_named(const Search *search, const Value *name, const Value *properties);

static void add_members(const Search *search, Container container, const Value *properties) {
  const Value *chained = container == CONTAINER_CHAIN ? value_get(properties, "resources") : NULL;
  if (container == CONTAINER_GROUP || container == CONTAINER_SCALING)
    add_definition(
        search, value_get(properties, container == CONTAINER_GROUP ? "resource_def" : "resource"));
  if (container == CONTAINER_DEPLOYMENTS)
    add_type(search->types,
             host_declared_type(search->run->executor.engine->host, SOFTWARE_DEPLOYMENT_TYPE));
  for (size_t i = 0; i < value_count(chained); i++)
    add_named(search, value_item(chained, i), NULL);
}

static void add_named(const Search *search, const Value *name, const Value *properties) {
  if (!value_is(name, VALUE_STRING))
    return;
  if (is_template_name(name)) {
    g_autofree char *path = search->path ? input_resolve(search->path, name, NULL) : NULL;
    if (path)
      add_template(search, path);
    return;
  }
  g_autoptr(Value) resolved = resolve(search, name);
  if (resolved && registry_is_path(resolved))
    add_template(search, value_text(resolved));
  else if (resolved && container_of(resolved))
    add_members(search, container_of(resolved), properties);
  else if (resolved)
    add_type(search->types,
             host_declared_type(search->run->executor.engine->host, value_text(resolved)));
}

static void add_definition(const Search *search, const Value *definition) {
  add_named(search, either_key(definition, "type", "Type"),
            either_key(definition, "properties", "Properties"));
}

GPtrArray *node_contents(const Node *node) {
  const Expr *properties = node->definition->properties;
  Search search = {node->walk->run, node->walk->scope.template_path, g_ptr_array_new()};
  if (node->container == CONTAINER_EACH)
    add_named(&search, node->definition->type, properties ? properties->node : NULL);
  else if (node->tmpl)
    add_template(&search, node->tmpl->path);
  else if (properties)
    add_members(&search, node->container, properties->node);
  return search.types;
}
