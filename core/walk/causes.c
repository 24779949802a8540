/* In a preview: which replacements an unknown value comes from. See plan/early.h. */
#include "core/walk/visit.h"

#include "core/walk/containers.h"
#include "core/walk/definition.h"

/* Adds to a sorted list, which stays shared if the other brings nothing. */
static void add_causes(Value **causes, const Value *more) {
  if (more && more != *causes)
    value_replace(causes, *causes ? dependencies_union(*causes, more) : value_ref(more));
}

static const Value *causes_of_property(Node *node, const Value *property);

static Value *trace_causes(Node *node, const Value *property) {
  const Walk *walk = node->walk;
  Node *owner = walk->owner;
  const char *shared = owner ? container_kind(owner->container)->members_property : NULL;
  if (shared) {
    g_autoptr(Value) name = value_string(shared);
    return value_ref(causes_of_property(owner, name));
  }
  Value *causes = NULL;
  const Value *reads = node_trace_property(node, property);
  for (size_t i = 0; i < reads->length; i++) {
    const Node *read = walk_node_named(walk, value_key(reads, i));
    if (!value_is_true(value_item(reads, i)))
      continue;
    if (read)
      add_causes(&causes, read->causes);
    if (owner && value_lookup(walk->layout.parameters, value_key(reads, i)))
      add_causes(&causes, causes_of_property(owner, value_key(reads, i)));
  }
  return causes;
}

/* Kept, since each resource in a nested stack may ask about the same property of its owner. */
static const Value *causes_of_property(Node *node, const Value *property) {
  if (!value_lookup(node->property_causes, property)) {
    Value *causes = trace_causes(node, property);
    value_replace(&node->property_causes,
                  value_map_with(node->property_causes, property, causes ? causes : value_null()));
  }
  const Value *causes = value_lookup(node->property_causes, property);
  return value_is_absent(causes) ? NULL : causes;
}

static bool forces_replacement(const Value *change) {
  return change->as.integer == HEARTH_CHANGE_REPLACE;
}

/* Of the unknown properties among the keys of `names`, where `counts` (nullable) holds. */
static Value *causes_among(Visit *visit, const Value *names, bool (*counts)(const Value *item)) {
  const Value *properties = visit->work.goal.row.properties;
  Value *causes = NULL;
  if (!visit->node->walk->run->has_replacement)
    return NULL;
  for (size_t i = 0; i < value_count(names); i++)
    if ((!counts || counts(value_item(names, i))) &&
        (value_is(properties, VALUE_UNKNOWN) ||
         value_has_unknown(value_lookup(properties, value_key(names, i)))))
      add_causes(&causes, causes_of_property(visit->node, value_key(names, i)));
  return causes;
}

Value *visit_forcing_causes(Visit *visit) {
  const Goal *goal = &visit->work.goal;
  /* A provider that cannot be asked yet has not said which properties force a replacement. */
  if (goal->type && goal->type->api.provider &&
      value_has_unknown(value_get(goal->row.properties, PROVIDER_PROPERTY)))
    return NULL;
  return causes_among(visit, visit_step(visit)->changed, forces_replacement);
}

/* What an update in place leaves unknown is the resource's own, and comes from no replacement. */
void visit_note_causes(Visit *visit) {
  Node *node = visit->node;
  const Decision *decision = &visit->work.decision;
  const Goal *goal = &visit->work.goal;
  bool has_effects = !goal->container && type_has_effects(goal->type);
  if (!has_effects || decision->diff.step.action == ACTION_CREATE)
    node->causes = causes_among(visit, goal->row.properties, NULL);
  const Instance *old = decision->former;
  if (!old)
    return;
  g_autoptr(Value) own = value_list((Value *[]){value_integer(old->row.id)}, 1);
  add_causes(&node->causes, own);
  node->walk->run->has_replacement = true;
}

void walk_pass_causes(const Walk *walk) {
  g_auto(Builder) ids = {0};
  const Value *last = NULL;
  for (size_t i = 0; i < walk->count; i++) {
    const Value *causes = walk->nodes[i].causes;
    if (causes != last)
      builder_extend(&ids, causes);
    last = causes;
  }
  g_autoptr(Value) inside = dependencies_from(&ids);
  add_causes(&walk->owner->causes, inside);
}
