/* Templates that are made for the members of a container. */
#include "core/walk/containers.h"

#include "core/eval/attributes.h"

#include <inttypes.h>

Value *member_name(size_t index) { return value_string_take(g_strdup_printf("%zu", index)); }

const char *member_name_fault(const Value *key) {
  if (key->kind != VALUE_STRING)
    return "is not a string; put it in quotes, or use a map";
  if (value_is_secret(key))
    return "is secret, but keys are shown and stored as names";
  if (!key->length || strcspn(value_text(key), "/") < key->length)
    return "cannot be a name, which is not empty and has no \"/\" or NUL";
  return NULL;
}

Value *member_definition(const Value *type, Value *properties, const Value *metadata,
                         const Value *depends_on) {
  g_auto(Builder) parts = {0};
  builder_set(&parts, "type", value_ref(type));
  builder_set(&parts, "properties", properties);
  if (metadata)
    builder_set(&parts, "metadata", value_ref(metadata));
  if (depends_on)
    builder_set(&parts, "depends_on", value_ref(depends_on));
  return builder_map(&parts);
}

void layout_members(Layout *layout, const Node *owner, Builder *members, Builder *outputs) {
  g_autoptr(Value) resources = builder_map(members);
  layout->tmpl = layout->made = template_new_literal(resources, node_place(owner));
  layout->parameters = value_empty_map();
  layout->outputs = builder_map(outputs);
}

static bool has_number(const Value *map, const char *key) {
  return value_is_number(value_get(map, key));
}

static bool is_sound_policy(const Value *policy) {
  return !value_count(policy) ||
         (has_number(policy, "max_batch_size") && has_number(policy, "pause_time"));
}

bool is_sound_rolling(const Value *policy) {
  return is_sound_policy(policy) && (!value_count(policy) || has_number(policy, "min_in_service"));
}

bool has_sound_batches(const ResourceRow *row) {
  return is_sound_policy(value_get(row->update_policy, "batch_create")) &&
         is_sound_rolling(value_get(row->update_policy, "rolling_update"));
}

const Value *layout_batches(Layout *layout, const Goal *goal, const Instance *kept, size_t count) {
  bool is_made =
      kept && (kept->row.status.verb != VERB_CREATE || kept->row.status.phase == PHASE_COMPLETE);
  const Value *policy =
      value_get(goal->row.update_policy, is_made ? "rolling_update" : "batch_create");
  if (!value_count(policy) || !count)
    return NULL;
  layout->batch = MIN((size_t)value_get(policy, "max_batch_size")->as.integer, count);
  layout->pause = value_to_double(value_get(policy, "pause_time"));
  return is_made ? policy : NULL;
}

void layout_spares(Layout *layout, const Visit *visit, const char *definition, const Value *policy,
                   size_t count) {
  const Instance *kept = visit->work.decision.kept;
  if (!policy || !kept ||
      (kept->row.status.phase == PHASE_COMPLETE &&
       value_equal(value_get(kept->row.properties, definition),
                   value_get(visit->work.goal.row.properties, definition), LIKENESS_TYPED)))
    return;
  size_t existing = value_count(value_get(kept->child->row.outputs, GROUP_MEMBERS));
  size_t in_service =
      MIN((size_t)value_get(policy, "min_in_service")->as.integer, MIN(count, existing));
  layout->spares = in_service + layout->batch > count ? in_service + layout->batch - count : 0;
}

void mark_old_spares(Marks *marks, const Stack *old) {
  const Value *members = value_get(old->row.outputs, GROUP_MEMBERS);
  for (guint i = 0; i < old->instances->len; i++)
    marks_add(marks, stack_instance(old, i), MARK_SPARE);
  for (size_t i = 0; i < value_count(members); i++)
    for (Instance *each = stack_newest(old, value_item(members, i)); each; each = each->previous)
      marks_change(marks, each, 0, MARK_SPARE);
}

bool visit_has_room_for(Visit *visit, size_t count) {
  Run *run = visit->node->walk->run;
  uint64_t most = engine_limits(run->executor.engine)->resources;
  if (count <= most - MIN(most, run->resource_count))
    return true;
  scheduler_stop(run->executor.scheduler);
  return diagnostics_error(visit->work.problems, PROBLEM_LIMIT, visit->work.place,
                           TOO_MANY_RESOURCES, most);
}

Value *member_properties(const Value *properties) {
  if (!value_is(properties, VALUE_MAP))
    return properties ? value_ref(properties) : value_empty_map();
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < properties->length; i++)
    if (value_item(properties, i)->kind != VALUE_NULL)
      builder_put(&entries, value_key(properties, i), value_ref(value_item(properties, i)));
  return builder_like(&entries, properties);
}
