#include "core/walk/node.h"

#include "core/execute/execute.h"
#include "core/state/dependencies.h"

/* A stack with a warning is never skipped, so that every run repeats the warning. */
bool walk_report(Walk *walk) {
  walk->scope.is_impure |= walk->problems->items->len > 0;
  return executor_report(&walk->run->executor, walk->problems, walk->path);
}

Visibility walk_see(void *walk, const Instance *instance) {
  const Marks *marks = ((const Walk *)walk)->run->marks;
  const Instance *owner = instance->stack->owner;
  unsigned own = marks_of(marks, instance);
  if (own & MARK_OUTPUTS_UNKNOWN)
    return VISIBILITY_UNKNOWN;
  return !(own & MARK_WANTED) && owner && marks_have(marks, owner, MARK_VISITED)
             ? VISIBILITY_LEAVING
             : VISIBILITY_KNOWN;
}

char *node_path_in_tree(const Node *node) {
  return path_join(node->walk->path, node->definition->name);
}

Place node_place(const Node *node) {
  const Definition *definition = node->definition;
  if (!definition->node)
    return NOWHERE;
  return (Place){node->walk->scope.source,
                 node->walk->layout.made ? definition->node : definition->name};
}

Place node_place_of(const Node *node, const Expr *part) {
  return part && !node->walk->layout.made ? (Place){node->walk->scope.source, part->node}
                                          : node_place(node);
}

Instance *node_current(const Node *node) {
  return stack_current(node->walk->stack, node->definition->name);
}

void node_focus(const Node *node, Diagnostics *problems) {
  node->walk->reader = node;
  node->walk->scope.problems = problems;
  node->walk->scope.subject = node->definition->node;
  node->walk->scope.label = NULL;
}

bool node_report(const Node *node, Diagnostics *problems) {
  node->walk->scope.is_impure |= problems->items->len > 0;
  g_autofree char *path = problems->items->len ? node_path_in_tree(node) : NULL;
  return executor_report(&node->walk->run->executor, problems, path);
}

void node_hold(Node *node, bool are_outputs_unknown) {
  Run *run = node->walk->run;
  Instance *instance = node_current(node);
  if (!instance) /* without an id, and never saved */
    instance =
        stack_add(node->walk->stack, &(ResourceRow){.name = value_ref(node->definition->name)});
  node->missing = are_outputs_unknown || instance->row.physical_id ? NULL : instance;
  node->instance = instance;
  marks_change(run->marks, instance,
               MARK_WANTED | (are_outputs_unknown || node->missing ? MARK_OUTPUTS_UNKNOWN : 0),
               MARK_OUTPUTS_UNKNOWN);
  executor_make_findable(&run->executor, node->type, instance);
}

void node_finish(Node *node, Result result) {
  traversal_finish(&node->walk->traversal, node_index(node), result);
}

Value *node_dependencies(const Node *node) {
  Walk *walk = node->walk;
  Neighbours needs = graph_needs(walk->graph, node_index(node));
  g_auto(Builder) ids = {0};
  for (size_t i = 0; i < needs.count; i++) {
    const Instance *needed = walk->nodes[needs.nodes[i]].instance;
    walk->readable[needs.nodes[i]] = node_index(node) + 1;
    if (needed && needed->row.id)
      builder_add(&ids, value_integer(needed->row.id));
  }
  return dependencies_from(&ids);
}

const Node *node_find_dependency(const Node *node, bool (*has)(const Node *), bool outward) {
  for (; node; node = outward ? node->walk->owner : NULL) {
    Neighbours needs = graph_needs(node->walk->graph, node_index(node));
    for (size_t i = 0; i < needs.count; i++)
      if (has(&node->walk->nodes[needs.nodes[i]]))
        return &node->walk->nodes[needs.nodes[i]];
  }
  return NULL;
}

bool node_has_changed(const Node *node) { return node->action != ACTION_SAME || node->inner_path; }

static bool changes_world(const Node *node) {
  return node_has_changed(node) &&
         (!node->type || node->container || type_has_effects(node->type) ||
          node_find_dependency(node, node_has_changed, false));
}

bool node_has_pending_dependencies(const Node *node) {
  return run_previews(node->walk->run) && node_find_dependency(node, changes_world, true);
}

void walk_mark_busy(const Walk *walk) {
  const Node *owner = walk->owner;
  if (!owner || owner->instance->row.status.phase == PHASE_IN_PROGRESS || !owner->is_selected)
    return;
  walk_mark_busy(owner->walk);
  execute_mark_busy(&walk->run->executor, owner->instance, VERB_UPDATE, NULL);
}
