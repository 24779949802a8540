/* The members of a ResourceGroup. */
#include "core/walk/containers.h"

#include "base/text.h"
#include "core/eval/attributes.h"
#include "core/takeover/inherit.h"

#include <string.h>

static Value *replace_in_string(const Value *string, const Value *variable, const Value *name) {
  const char *at = value_text(string);
  const char *end = at + string->length;
  const char *found = memmem(at, end - at, value_text(variable), variable->length);
  if (!found)
    return value_ref(string);
  g_autoptr(GString) text = g_string_new(NULL);
  for (; found; found = memmem(at, end - at, value_text(variable), variable->length)) {
    g_string_append_len(text, at, found - at);
    g_string_append(text, value_text(name));
    at = found + variable->length;
  }
  g_string_append_len(text, at, end - at);
  return value_derived(value_string_from(text), string);
}

typedef struct {
  const Value *variable, *name;
} Index;

static Value *insert_index(const Value *part, void *data) {
  const Index *index = data;
  return part->kind == VALUE_STRING ? replace_in_string(part, index->variable, index->name) : NULL;
}

/* Whatever does not hold the variable stays shared between the members. */
static Value *with_index(const Value *value, const Value *variable, const Value *name) {
  return value_rewrite(value, insert_index, &(Index){variable, name});
}

/* The member that a removal policy's name or reference means; NULL if there is none. */
static Value *member_meant(const Value *entry, const Stack *old) {
  g_autoptr(Value) text = text_plain(entry);
  g_autoptr(Value) name = value_with_secrecy(text, false);
  const Value *removed = old ? value_get(old->row.outputs, GROUP_REMOVED) : NULL;
  bool is_known = !removed || stack_current(old, name);
  for (size_t i = 0; !is_known && i < removed->length; i++)
    is_known = value_string_equal(value_item(removed, i), name);
  if (is_known)
    return g_steal_pointer(&name);
  for (guint i = 0; i < old->instances->len; i++) {
    Instance *member = stack_instance(old, i);
    g_autoptr(Value) reference = member->row.retired || member->saving.is_removed
                                     ? NULL
                                     : instance_reference(member, AS_STORED, NULL);
    if (value_equal(reference, entry, LIKENESS_TYPED))
      return value_ref(member->row.name);
  }
  return NULL;
}

static int compare_texts(gconstpointer a, gconstpointer b) {
  return strcmp(value_text(a), value_text(b));
}

/* The set of names that are not to be used. */
static GHashTable *find_removed(const Value *properties, const Stack *old, bool rolls_back,
                                const HeatResource *in_heat) {
  GHashTable *removed = g_hash_table_new_full(value_string_hash, value_string_equal,
                                              (GDestroyNotify)value_unref, NULL);
  const Value *policies = in_heat ? NULL : value_get(properties, "removal_policies");
  const Value *heats = in_heat ? heat_removed_members(in_heat) : NULL;
  for (size_t i = 0; i < value_count(heats); i++)
    g_hash_table_add(removed, text_plain(value_item(heats, i)));
  const Value *earlier = old ? value_get(old->row.outputs, GROUP_REMOVED) : NULL;
  for (size_t i = 0; i < value_count(earlier) &&
                     value_is_text(value_get(properties, "removal_policies_mode"), "append");
       i++)
    if (!rolls_back || !stack_current(old, value_item(earlier, i))) /* else it never took effect */
      g_hash_table_add(removed, value_ref(value_item(earlier, i)));
  for (size_t i = 0; i < value_count(policies); i++) {
    const Value *entries = value_get(value_item(policies, i), "resource_list");
    for (size_t j = 0; j < value_count(entries); j++) {
      Value *name = member_meant(value_item(entries, j), old);
      if (name)
        g_hash_table_add(removed, name);
    }
  }
  return removed;
}

static Value *sorted_names(GHashTable *set) {
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(set), compare_texts);
  g_auto(Builder) list = {0};
  for (const GList *name = names; name; name = name->next)
    builder_add(&list, value_ref(name->data));
  return builder_list(&list);
}

static size_t size_in(const Value *map, const char *key) { return value_get(map, key)->as.integer; }

static void list_members(Layout *layout, Visit *visit, Builder *members, Builder *outputs) {
  const Run *run = visit->node->walk->run;
  const Goal *goal = &visit->work.goal;
  const Instance *kept = visit->work.decision.kept;
  const Value *properties = goal->row.properties;
  const Value *definition = value_get(properties, "resource_def");
  size_t count = size_in(properties, "count");
  g_autoptr(Value) shared = member_properties(value_get(definition, "properties"));
  g_autoptr(GHashTable) removed =
      find_removed(properties, kept ? kept->child : NULL, run->gate.undo, visit_in_heat(visit));
  g_auto(Builder) names = {0};
  layout_spares(layout, visit, "resource_def", layout_batches(layout, goal, kept, count), count);
  if (kept)
    mark_old_spares(run->marks, kept->child);
  for (size_t index = 0; names.count < count + layout->spares; index++) {
    g_autoptr(Value) name = member_name(index);
    if (!g_hash_table_contains(removed, name))
      builder_add(&names, g_steal_pointer(&name));
  }
  for (size_t i = 0; i < names.count; i++) { /* the spares have the last names, and come first */
    const Value *name = builder_parts(&names)[(i + count) % names.count];
    builder_put(members, name,
                member_definition(value_get(definition, "type"),
                                  with_index(shared, value_get(properties, "index_var"), name),
                                  value_get(definition, "metadata"), NULL));
  }
  while (names.count > count)
    value_unref(builder_parts(&names)[--names.count]);
  builder_set(outputs, GROUP_MEMBERS, builder_list(&names));
  builder_set(outputs, GROUP_REMOVED, sorted_names(removed));
}

/* The schema sees to all this, but a rollback's goal is a stored row, which may be damaged. */
static bool is_sound(const ResourceRow *row) {
  const Value *variable = value_get(row->properties, "index_var");
  return value_is_number(value_get(row->properties, "count")) && value_is(variable, VALUE_STRING) &&
         variable->length &&
         value_is(value_get(value_get(row->properties, "resource_def"), "type"), VALUE_STRING) &&
         has_sound_batches(row);
}

static bool lay_out(Layout *layout, Visit *visit) {
  if (!is_sound(&visit->work.goal.row))
    return diagnostics_error(visit->work.problems, PROBLEM_FAILED, visit->work.place, DAMAGED_ROW);
  if (!visit_has_room_for(visit, size_in(visit->work.goal.row.properties, "count")))
    return false;
  g_auto(Builder) members = {0};
  g_auto(Builder) outputs = {0};
  list_members(layout, visit, &members, &outputs);
  layout_members(layout, visit->node, &members, &outputs);
  return true;
}

const ContainerKind group_kind = {
    (const char *const[]){"count", "index_var", "removal_policies", "removal_policies_mode", NULL},
    "resource_def", lay_out};
