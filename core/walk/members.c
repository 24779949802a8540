/* Templates that are made for the members of a container. */
#include "core/walk/containers.h"

Value *member_name(size_t index) { return value_string_take(g_strdup_printf("%zu", index)); }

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

bool has_sound_batches(const ResourceRow *row) {
  const Value *rolling = value_get(row->update_policy, "rolling_update");
  return is_sound_policy(value_get(row->update_policy, "batch_create")) &&
         is_sound_policy(rolling) &&
         (!value_count(rolling) || has_number(rolling, "min_in_service"));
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
