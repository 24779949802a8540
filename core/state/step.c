#include "core/state/step.h"

#include "base/builder.h"

#include <hearth/plugin.h>

const char *const action_names[] = {"same",   "create", "update", "replace",
                                    "delete", "import", NULL};

const char *const edit_names[] = {"",       "drift",    "vanish", "move",
                                  "forget", "metadata", "mark",   NULL};

Snapshot *snapshot_new(const Instance *instance) {
  const Instance *owner = instance->stack->owner;
  Snapshot *snapshot = g_new(Snapshot, 1);
  *snapshot = (Snapshot){instance_draft(instance), owner ? owner->row.id : 0};
  value_replace(&snapshot->row.state, NULL);
  value_replace(&snapshot->row.guest, NULL);
  return snapshot;
}

void snapshot_free(Snapshot *snapshot) {
  resource_row_clear(&snapshot->row);
  g_free(snapshot);
}

void step_clear(Step *step) {
  g_free(step->path);
  value_unref(step->type);
  value_unref(step->reasons);
  value_unref(step->changed);
  value_unref(step->changes);
  value_unref(step->moved_from);
  g_clear_pointer(&step->old, snapshot_free);
  value_unref(step->new_properties);
  value_unref(step->new_metadata);
  value_unref(step->physical_id);
  value_unref(step->status_reason);
  *step = (Step){0};
}

GArray *steps_new(void) {
  GArray *steps = g_array_new(false, false, sizeof(Step));
  g_array_set_clear_func(steps, (GDestroyNotify)step_clear);
  return steps;
}

Step step_of_edit(Edit edit, const Instance *instance) {
  return (Step){.path = instance_path(instance),
                .type = value_ref(instance->row.type),
                .edit = edit,
                .is_certain = true,
                .old = snapshot_new(instance)};
}

void step_add_reason(Step *step, const char *format, ...) {
  g_auto(Builder) reasons = {0};
  builder_extend(&reasons, step->reasons);
  va_list arguments;
  va_start(arguments, format);
  builder_add(&reasons, value_string_take(g_strdup_vprintf(format, arguments)));
  va_end(arguments);
  value_replace(&step->reasons, builder_list(&reasons));
}

static void add_change(Builder *changes, const Value *name, const Value *before, const Value *after,
                       const Value *changed) {
  const Value *change = value_lookup(changed, name);
  if (!value_has_unknown(after) && value_equal(before, after, LIKENESS_TYPED))
    return;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "property", value_ref(name));
  /* A value that has just become hidden is masked in its old form too. */
  builder_set(&fields, "before", value_derived(value_ref(before), after));
  builder_set(&fields, "after", value_ref(after));
  builder_set(&fields, "replaces",
              value_boolean(change && change->as.integer == HEARTH_CHANGE_REPLACE));
  builder_add(changes, builder_map(&fields));
}

Value *list_changes(const Value *before, const Value *after, const Value *changed) {
  g_auto(Builder) changes = {0};
  for (size_t i = 0; i < value_count(after); i++)
    add_change(&changes, value_key(after, i), value_lookup(before, value_key(after, i)),
               value_item(after, i), changed);
  for (size_t i = 0; i < value_count(before); i++)
    if (!value_lookup(after, value_key(before, i)))
      add_change(&changes, value_key(before, i), value_item(before, i),
                 value_is(after, VALUE_UNKNOWN) ? after : NULL, changed);
  return builder_list(&changes);
}

Value *as_secret_as(const Value *map, const Value *model) {
  Value *marked = value_is_secret(model) && map ? value_with_secrecy(map, true) : value_ref(map);
  for (size_t i = 0; value_has_secret(model) && i < value_count(map); i++) {
    const Value *other = value_lookup(model, value_key(map, i));
    const Value *own = value_item(map, i);
    bool is_equal = value_equal(other, own, LIKENESS_TYPED);
    if (is_equal || value_has_secret(other))
      value_replace(&marked,
                    value_map_with(marked, value_key(map, i),
                                   is_equal ? value_ref(other) : value_with_secrecy(own, true)));
  }
  return marked;
}
