/* From a template's text to nodes, goals and outputs. Private to core/walk. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

/* order.c */
extern const ScopeHooks walk_hooks;
/* Makes the nodes and their graph. Reports any errors, and returns whether there were none. */
bool walk_order(Walk *walk);

/* types.c */
void node_resolve_type(Node *node, Diagnostics *problems);

/* implicit.c */
void walk_add_implicit_dependencies(Walk *walk);

/* providers.c. A map of provider types to maps of the nearest such resources to their references;
 * or NULL. */
Value *node_providers(const Node *node);
Value *node_add_provider(const Node *node, const Value *properties, Diagnostics *problems);

/* evaluate.c */
void goal_evaluate(Goal *goal, const Node *node, Diagnostics *problems);

/* for_each.c */
/* The properties of its container. */
Value *node_evaluate_members(const Node *node, Diagnostics *problems);
/* A map of keys to values; borrowed. Unknown if the keys are, or if they are wrong. */
const Value *node_items(Node *node);

/* references.c: which outputs are read through each Hearth::StackReference. */
void walk_note_output_read(Walk *walk, const Instance *reference, const Value *name);
/* Once all of the stack has been evaluated: forgets those that are no longer read. */
void walk_settle_references(Walk *walk);

/* trace.c. Each gives a map such as Scope.trace. */
Value *node_trace(const Node *node, const Expr *expr);
const Value *node_trace_property(Node *node, const Value *name); /* borrowed */
/* What the property is written as; NULL if it is not. */
const Expr *node_property(const Node *node, const Value *name);
/* Like node_trace_property(), where the property is written. `*walk` gets the stack that the names
 * are of: for a member of for_each, that is the one around its own. */
Value *node_trace_origin(Node *node, const Value *property, const Walk **walk);
/* The node for a traced name; NULL for a parameter. */
Node *walk_node_named(const Walk *walk, const Value *name);

/* outputs.c */
void walk_check_outputs(Walk *walk);
void walk_settle_outputs(Walk *walk);
/* After a failure: stores those that can be evaluated. The others stay as they were. */
void walk_salvage_outputs(Walk *walk);

G_END_DECLS
