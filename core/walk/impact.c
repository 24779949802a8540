#include "core/walk/impact.h"

#include "base/builder.h"
#include "core/walk/containers.h"

static bool is_stated(const Node *node, const Node *needed) {
  const Value *stated = node->definition->depends_on;
  return value_equal(stated, needed->definition->name, LIKENESS_TYPED) ||
         (value_is(stated, VALUE_LIST) && value_holds(stated, needed->definition->name));
}

/* Whether it depends on a subject other than through a value. `depends_on` between stacks covers
 * all their resources. */
static bool follows_impact(const Impact *impact, const Node *node) {
  Neighbours needs = graph_needs(node->walk->graph, node_index(node));
  for (size_t i = 0; i < needs.count; i++) {
    const Node *needed = &node->walk->nodes[needs.nodes[i]];
    bool is_whole = g_hash_table_contains(impact->whole, needed->instance);
    bool is_touched = is_whole || g_hash_table_contains(impact->partial, needed->instance);
    if ((is_whole && !node->container) || (is_touched && is_stated(node, needed)))
      return true;
  }
  return false;
}

static bool reads_unknown(const ResourceRow *row) {
  return value_has_unknown(row->properties) || value_has_unknown(row->metadata) ||
         value_has_unknown(row->update_policy) || value_has_unknown(row->deletion_policy);
}

static void add_to_set(Instance *instance, void *set) { g_hash_table_add(set, instance); }

static void note_partial(const Impact *impact, Instance *instance) {
  while (instance && g_hash_table_add(impact->partial, instance))
    instance = instance->stack->owner;
}

static void note_dependent(const Impact *impact, Instance *instance, bool is_whole) {
  g_hash_table_add(impact->dependents, instance);
  if (is_whole && instance->child)
    stack_foreach(instance->child, add_to_set, impact->dependents);
}

static void hide_outputs(Instance *reference, const Value *names) {
  g_autoptr(Value) key = value_string("outputs");
  g_auto(Builder) outputs = {0};
  builder_extend(&outputs, value_lookup(reference->row.attributes, key));
  for (size_t i = 0; i < names->length; i++)
    builder_put(&outputs, value_key(names, i), value_unknown());
  value_replace(&reference->row.attributes,
                value_map_with(reference->row.attributes, key, builder_map(&outputs)));
}

bool visit_trace_impact(Visit *visit) {
  Node *node = visit->node;
  const Impact *impact = node->walk->run->config.impact;
  const Goal *goal = &visit->work.goal;
  Instance *instance = node_current(node);
  g_autofree char *path = node_path_in_tree(node);
  const Value *subject = value_get(impact->subjects, path);
  bool is_subject = value_is(subject, VALUE_NULL);
  bool reads = node->is_condition_unknown || reads_unknown(&goal->row);
  bool is_whole = is_subject || node->is_condition_unknown || follows_impact(impact, node) ||
                  (node->container ? !container_is_known(goal) : reads);
  if (instance && !is_subject && (is_whole || reads || subject))
    note_dependent(impact, instance, is_whole);
  if (instance && is_whole)
    g_hash_table_add(impact->whole, instance);
  if (is_whole || reads)
    note_partial(impact, instance);
  if (instance && subject && !is_whole)
    hide_outputs(instance, subject);
  if (node->container && !is_whole)
    return false;
  node_hold(node, is_whole);
  visit_end(visit, RESULT_DONE);
  return true;
}
