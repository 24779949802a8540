/* What an expression reads. */
#include "core/walk/definition.h"

const Expr *node_property(const Node *node, const Value *name) {
  const Expr *properties = node->definition->properties;
  if (!properties || properties->kind != EXPR_CONTAINER)
    return properties;
  ptrdiff_t index = value_find(properties->node, name);
  return index < 0 ? NULL : properties->parts[index];
}

Value *node_trace(const Node *node, const Expr *expr) {
  Walk *walk = node->walk;
  if (!expr || expr->kind == EXPR_LITERAL)
    return value_empty_map();
  Value *read = value_empty_map();
  g_autoptr(Diagnostics) unheard = diagnostics_new();
  node_focus(node, unheard);
  walk->reader = NULL;
  walk->scope.trace = &read;
  value_unref(scope_evaluate(&walk->scope, expr));
  walk->scope.trace = NULL;
  walk->scope.problems = walk->problems;
  return read;
}

/* Kept, since each resource in a nested stack may ask about the same property of its owner. */
const Value *node_trace_property(Node *node, const Value *name) {
  if (!value_lookup(node->traces, name))
    value_replace(&node->traces,
                  value_map_with(node->traces, name, node_trace(node, node_property(node, name))));
  return value_lookup(node->traces, name);
}

Node *walk_node_named(const Walk *walk, const Value *name) {
  ptrdiff_t index = value_find(walk->layout.tmpl->resource_names, name);
  return index < 0 ? NULL : &walk->nodes[index];
}
