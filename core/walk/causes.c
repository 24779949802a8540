/* In a preview: which replacements an unknown value comes from. See plan/early.h. */
#include "core/walk/visit.h"

#include "core/walk/containers.h"
#include "core/walk/definition.h"

static GArray *new_parts(void) { return g_array_new(false, false, sizeof(Cause)); }
static void add_part(GArray *parts, Cause cause) { g_array_append_val(parts, cause); }

static Cause join(const Walk *walk, const GArray *parts) {
  return cause_join(walk->run->early->causes, parts);
}

static Cause causes_of_property(Node *node, const Value *property);

static Cause trace_causes(Node *node, const Value *property) {
  const Walk *walk = node->walk;
  Node *owner = walk->owner;
  const char *shared = owner ? container_kind(owner->container)->members_property : NULL;
  if (shared) {
    g_autoptr(Value) name = value_string(shared);
    return causes_of_property(owner, name);
  }
  g_autoptr(GArray) parts = new_parts();
  g_autoptr(Value) reads = node_trace_origin(node, property, &walk);
  owner = walk->owner;
  for (size_t i = 0; i < reads->length; i++) {
    const Node *read = walk_node_named(walk, value_key(reads, i));
    if (!value_is_true(value_item(reads, i)))
      continue;
    if (read)
      add_part(parts, read->causes);
    if (owner && value_lookup(walk->layout.parameters, value_key(reads, i)))
      add_part(parts, causes_of_property(owner, value_key(reads, i)));
  }
  return join(walk, parts);
}

/* Kept, since each resource in a nested stack may ask about the same property of its owner. */
static Cause causes_of_property(Node *node, const Value *property) {
  const Value *kept = value_lookup(node->property_causes, property);
  if (kept)
    return (Cause)kept->as.integer;
  Cause causes = trace_causes(node, property);
  value_replace(&node->property_causes,
                value_map_with(node->property_causes, property, value_integer(causes)));
  return causes;
}

static bool forces_replacement(const Value *change) {
  return change->as.integer == HEARTH_CHANGE_REPLACE;
}

/* Of the unknown properties among the keys of `names`, where `counts` (nullable) holds. */
static Cause causes_among(Visit *visit, const Value *names, bool (*counts)(const Value *item)) {
  const Value *properties = visit->work.goal.row.properties;
  if (!visit->node->walk->run->has_replacement)
    return 0;
  g_autoptr(GArray) parts = new_parts();
  for (size_t i = 0; i < value_count(names); i++)
    if ((!counts || counts(value_item(names, i))) &&
        (value_is(properties, VALUE_UNKNOWN) ||
         value_has_unknown(value_lookup(properties, value_key(names, i)))))
      add_part(parts, causes_of_property(visit->node, value_key(names, i)));
  return join(visit->node->walk, parts);
}

Cause visit_forcing_causes(Visit *visit) {
  const Goal *goal = &visit->work.goal;
  /* A provider that cannot be asked yet has not said which properties force a replacement. */
  if (goal->type && goal->type->api.provider &&
      value_has_unknown(value_get(goal->row.properties, PROVIDER_PROPERTY)))
    return 0;
  return causes_among(visit, visit_step(visit)->changed, forces_replacement);
}

/* Attributes that an in-place update leaves unknown are not caused by any replacement. */
void visit_note_causes(Visit *visit) {
  Node *node = visit->node;
  Run *run = node->walk->run;
  const Decision *decision = &visit->work.decision;
  const Goal *goal = &visit->work.goal;
  bool has_effects = !goal->container && type_has_effects(goal->type);
  if (!has_effects || decision->diff.step.action == ACTION_CREATE)
    node->causes = causes_among(visit, goal->row.properties, NULL);
  if (!decision->former)
    return;
  Fate *fate = early_note(run->early, decision->former);
  if (!fate->as_cause)
    fate->as_cause = cause_new(run->early->causes);
  g_autoptr(GArray) parts = new_parts();
  add_part(parts, node->causes);
  add_part(parts, fate->as_cause);
  node->causes = join(node->walk, parts);
  run->has_replacement = true;
}

void walk_pass_causes(const Walk *walk) {
  if (!walk->run->has_replacement)
    return;
  g_autoptr(GArray) parts = new_parts();
  add_part(parts, walk->owner->causes);
  for (size_t i = 0; i < walk->count; i++)
    add_part(parts, walk->nodes[i].causes);
  walk->owner->causes = join(walk, parts);
}
