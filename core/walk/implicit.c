/* What a resource needs without the template saying so: earlier types, and its provider. */
#include "core/walk/definition.h"

static bool is_provider(const Node *node) { return type_has(node->type, HEARTH_TYPE_PROVIDER); }

static bool comes_after(const HearthType *type, const Type *earlier) {
  return !g_strcmp0(type->provider, earlier->api.name) ||
         (type->after && g_strv_contains(type->after, earlier->api.name));
}

/* Anything in a nested stack may use a provider. */
static bool waits_for(const Node *node, const Node *earlier) {
  if (node == earlier || !node->definition || node->definition->external_id)
    return false;
  return node->container ? is_provider(earlier)
                         : node->type && comes_after(&node->type->api, earlier->type);
}

static void add_waiters(Walk *walk, const Node *earlier) {
  g_autofree bool *start = g_new0(bool, walk->count);
  start[node_index(earlier)] = true;
  g_autofree bool *is_needed = graph_reach(walk->graph, start, graph_needs);
  for (size_t i = 0; i < walk->count; i++)
    if (!is_needed[i] && waits_for(&walk->nodes[i], earlier))
      graph_add_edge(walk->graph, i, node_index(earlier));
}

void walk_add_implicit_dependencies(Walk *walk) {
  g_autoptr(GHashTable) awaited = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < walk->count; i++) {
    const Type *type = walk->nodes[i].type;
    for (const char *const *name = type ? type->api.after : NULL; name && *name; name++)
      g_hash_table_add(awaited, (gpointer)*name);
  }
  for (size_t i = 0; i < walk->count; i++) {
    const Node *node = &walk->nodes[i];
    if (is_provider(node) || (node->type && g_hash_table_size(awaited) &&
                              g_hash_table_contains(awaited, node->type->api.name)))
      add_waiters(walk, node);
  }
}

Value *node_providers(const Node *node) {
  const Walk *walk = node->walk;
  Neighbours needs = graph_needs(walk->graph, node_index(node));
  g_autoptr(Value) own = NULL;
  for (size_t i = 0; i < needs.count; i++) {
    const Node *needed = &walk->nodes[needs.nodes[i]];
    if (!is_provider(needed) || !needed->instance)
      continue;
    const Instance *instance = needed->instance;
    Value *reference = marks_have(walk->run->marks, instance, MARK_OUTPUTS_UNKNOWN)
                           ? value_unknown()
                           : value_ref(instance->row.reference);
    value_replace(&own, value_map_with(own, needed->type->name,
                                       value_map_with(value_lookup(own, needed->type->name),
                                                      needed->definition->name,
                                                      reference ? reference : value_null())));
  }
  if (!own)
    return value_ref(walk->providers);
  g_auto(Builder) all = {0};
  builder_extend(&all, walk->providers);
  builder_extend(&all, own);
  return builder_map(&all);
}

Value *node_add_provider(const Node *node, const Value *properties, Diagnostics *problems) {
  const char *type = node->type->api.provider;
  if (!type || properties->kind != VALUE_MAP ||
      !value_is_absent(value_get(properties, PROVIDER_PROPERTY)))
    return value_ref(properties);
  g_autoptr(Value) providers = node_providers(node);
  const Value *nearest = value_get(providers, type);
  if (value_count(nearest) > 1)
    diagnostics_error(problems, PROBLEM_PROPERTY, node_place(node),
                      "\"%s\" and \"%s\" are both a %s; choose one with the property "
                      "\"" PROVIDER_PROPERTY ": {get_resource: NAME}\"",
                      value_text(value_key(nearest, 0)), value_text(value_key(nearest, 1)), type);
  g_autoptr(Value) key = value_string(PROVIDER_PROPERTY);
  return nearest ? value_map_with(properties, key, value_ref(value_item(nearest, 0)))
                 : value_ref(properties);
}
