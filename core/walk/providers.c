/* Which provider's settings a resource gets: the nearest up the tree. */
#include "core/walk/definition.h"

Value *node_providers(const Node *node) {
  const Walk *walk = node->walk;
  Neighbours needs = graph_needs(walk->graph, node_index(node));
  g_autoptr(Value) own = NULL;
  for (size_t i = 0; i < needs.count; i++) {
    const Node *needed = &walk->nodes[needs.nodes[i]];
    if (!node_is_provider(needed) || !needed->instance)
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
