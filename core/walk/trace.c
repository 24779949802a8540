/* What an expression reads. */
#include "core/walk/definition.h"

const Expr *node_property(const Node *node, const Value *name) {
  const Expr *properties = node->definition->properties;
  if (!properties || properties->kind != EXPR_CONTAINER)
    return properties;
  ptrdiff_t index = value_find(properties->node, name);
  return index < 0 ? NULL : properties->parts[index];
}

static Value *trace_for(const Node *node, const Expr *expr, EachItem *item) {
  Walk *walk = node->walk;
  if (!expr || expr->kind == EXPR_LITERAL)
    return value_empty_map();
  Value *read = value_empty_map();
  g_autoptr(Diagnostics) unheard = diagnostics_new();
  node_focus(node, unheard);
  walk->reader = NULL;
  walk->scope.trace = &read;
  walk->scope.each = item;
  value_unref(scope_evaluate(&walk->scope, expr));
  walk->scope.each = NULL;
  walk->scope.trace = NULL;
  walk->scope.problems = walk->problems;
  return read;
}

Value *node_trace(const Node *node, const Expr *expr) { return trace_for(node, expr, NULL); }

/* Unless `counts_unknowns`, the other trace adds only names. */
static void add_trace(Value **trace, const Value *other, bool counts_unknowns) {
  g_auto(Builder) all = {0};
  builder_extend(&all, *trace);
  for (size_t i = 0; i < other->length; i++)
    if (!value_is_true(value_lookup(*trace, value_key(other, i))))
      builder_put(&all, value_key(other, i),
                  value_boolean(counts_unknowns && value_is_true(value_item(other, i))));
  value_replace(trace, builder_map(&all));
}

/* Kept under a name that no property has. */
static const Value *trace_items(Node *node) {
  g_autoptr(Value) name = value_string("");
  if (!value_lookup(node->traces, name))
    value_replace(&node->traces,
                  value_map_with(node->traces, name, node_trace(node, node->definition->for_each)));
  return value_lookup(node->traces, name);
}

static Value *trace_member(const Node *member, const Value *property) {
  Node *owner = member->walk->owner;
  const Expr *all = owner->definition->for_each;
  const Value *key = member->definition->name;
  EachItem item = {key, all ? value_lookup(node_items(owner), key) : NULL, false};
  if (!item.value) /* in a rollback, the template may lack it */
    return value_empty_map();
  Value *trace = trace_for(owner, node_property(owner, property), &item);
  if (!item.is_value_read)
    return trace;
  ptrdiff_t index = all->kind == EXPR_CONTAINER ? value_find(all->node, key) : -1;
  g_autoptr(Value) origin =
      index < 0 ? value_ref(trace_items(owner)) : node_trace(owner, all->parts[index]);
  add_trace(&trace, origin, value_has_unknown(item.value));
  return trace;
}

static Value *trace_members(Node *node) {
  const Value *items = node_items(node);
  const Expr *parts[] = {node->definition->properties, node->definition->metadata};
  Value *trace = value_ref(trace_items(node));
  for (size_t i = 0; i < value_count(items); i++)
    for (size_t j = 0; j < G_N_ELEMENTS(parts); j++) {
      g_autoptr(Value) own =
          trace_for(node, parts[j], &(EachItem){value_key(items, i), value_item(items, i), false});
      add_trace(&trace, own, true);
    }
  return trace;
}

/* Kept, since each resource in a nested stack may ask about the same property of its owner. */
const Value *node_trace_property(Node *node, const Value *name) {
  if (!value_lookup(node->traces, name)) {
    Value *trace = node->container == CONTAINER_EACH ? trace_members(node)
                                                     : node_trace(node, node_property(node, name));
    value_replace(&node->traces, value_map_with(node->traces, name, trace));
  }
  return value_lookup(node->traces, name);
}

Value *node_trace_origin(Node *node, const Value *property, const Walk **walk) {
  bool is_member = node_is_each_member(node);
  *walk = is_member ? node->walk->owner->walk : node->walk;
  return is_member ? trace_member(node, property) : value_ref(node_trace_property(node, property));
}

Node *walk_node_named(const Walk *walk, const Value *name) {
  ptrdiff_t index = value_find(walk->layout.tmpl->resource_names, name);
  return index < 0 ? NULL : &walk->nodes[index];
}
