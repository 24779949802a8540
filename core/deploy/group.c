/* The members of a ResourceGroup or ResourceChain, as a template made for them. */
#include "core/deploy/walk.h"

#include "base/text.h"
#include "core/eval/attributes.h"

#include <inttypes.h>
#include <string.h>

bool group_is_known(const Goal *goal) {
  static const char *const shaping[] = {
      "count", "index_var", "removal_policies", "removal_policies_mode", "resources", "concurrent"};
  const Value *properties = goal->row.properties;
  const Value *member = value_get(properties, "resource_def");
  for (size_t i = 0; i < G_N_ELEMENTS(shaping); i++)
    if (value_has_unknown(value_get(properties, shaping[i])))
      return false;
  return value_is(properties, VALUE_MAP) && !value_is(member, VALUE_UNKNOWN) &&
         !value_has_unknown(value_get(member, "type")) &&
         !value_has_unknown(goal->row.update_policy);
}

static Value *name_of(size_t index) { return value_string_take(g_strdup_printf("%zu", index)); }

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

/* Whatever does not hold the variable stays shared between the members. */
static Value *with_index(const Value *value, const Value *variable, const Value *name) {
  if (value->kind == VALUE_STRING)
    return replace_in_string(value, variable, name);
  g_auto(Builder) parts = {0};
  bool is_changed = false;
  for (size_t i = 0; i < value_count(value); i++) {
    Value *part = with_index(value_item(value, i), variable, name);
    is_changed |= part != value_item(value, i);
    if (value->kind == VALUE_MAP)
      builder_add(&parts, value_ref(value_key(value, i)));
    builder_add(&parts, part);
  }
  return is_changed ? builder_like(&parts, value) : value_ref(value);
}

/* In a group, unlike elsewhere, a null property takes its default. */
static Value *without_nulls(const Value *properties) {
  if (!value_is(properties, VALUE_MAP))
    return properties ? value_ref(properties) : value_empty_map();
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < properties->length; i++)
    if (value_item(properties, i)->kind != VALUE_NULL)
      builder_put(&entries, value_key(properties, i), value_ref(value_item(properties, i)));
  return builder_like(&entries, properties);
}

/* The member that a removal policy means by a name or a reference; NULL for a stranger. */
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
    g_autoptr(Value) reference =
        member->row.retired || member->saving.is_removed ? NULL : instance_reference(member, NULL);
    if (value_equal(reference, entry, LIKENESS_TYPED))
      return value_ref(member->row.name);
  }
  return NULL;
}

static int compare_texts(gconstpointer a, gconstpointer b) {
  return strcmp(value_text(a), value_text(b));
}

/* The set of names that are not to be used. */
static GHashTable *find_removed(const Value *properties, const Stack *old, bool rolls_back) {
  GHashTable *removed = g_hash_table_new_full(value_string_hash, value_string_equal,
                                              (GDestroyNotify)value_unref, NULL);
  const Value *policies = value_get(properties, "removal_policies");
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

/* A rolling update adds spare members if a batch would otherwise leave too few in service. */
static void plan_batches(Layout *layout, const Goal *goal, const Step *step, size_t count) {
  const ResourceRow *old = step->kept ? &step->kept->row : NULL;
  bool is_made = old && (old->status.verb != VERB_CREATE || old->status.phase == PHASE_COMPLETE);
  const Value *policy =
      value_get(goal->row.update_policy, is_made ? "rolling_update" : "batch_create");
  if (!value_count(policy) || !count)
    return;
  layout->batch = MIN(size_in(policy, "max_batch_size"), count);
  layout->pause = value_to_double(value_get(policy, "pause_time"));
  if (!is_made || (old->status.phase == PHASE_COMPLETE &&
                   value_equal(value_get(old->properties, "resource_def"),
                               value_get(goal->row.properties, "resource_def"), LIKENESS_TYPED)))
    return;
  size_t existing = value_count(value_get(step->kept->child->row.outputs, GROUP_MEMBERS));
  size_t in_service = MIN(size_in(policy, "min_in_service"), MIN(count, existing));
  layout->spares = in_service + layout->batch > count ? in_service + layout->batch - count : 0;
}

static Value *member_of(const Value *type, Value *properties, const Value *metadata,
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

/* Those that a failed rolling update has left behind. */
static void mark_spares(const Stack *old) {
  const Value *members = value_get(old->row.outputs, GROUP_MEMBERS);
  for (guint i = 0; i < old->instances->len; i++)
    stack_instance(old, i)->is_spare = true;
  for (size_t i = 0; i < value_count(members); i++)
    for (Instance *each = stack_newest(old, value_item(members, i)); each; each = each->previous)
      each->is_spare = false;
}

static void list_group(Layout *layout, const Goal *goal, const Step *step, Builder *members,
                       Builder *outputs) {
  const Value *properties = goal->row.properties;
  const Value *definition = value_get(properties, "resource_def");
  size_t count = size_in(properties, "count");
  g_autoptr(Value) shared = without_nulls(value_get(definition, "properties"));
  g_autoptr(GHashTable) removed = find_removed(properties, step->kept ? step->kept->child : NULL,
                                               goal->node->walk->run->rollback_from);
  g_auto(Builder) names = {0};
  plan_batches(layout, goal, step, count);
  if (step->kept)
    mark_spares(step->kept->child);
  for (size_t index = 0; names.count < count + layout->spares; index++) {
    g_autoptr(Value) name = name_of(index);
    if (!g_hash_table_contains(removed, name))
      builder_add(&names, g_steal_pointer(&name));
  }
  for (size_t i = 0; i < names.count; i++) { /* the spares have the last names, and come first */
    const Value *name = builder_parts(&names)[(i + count) % names.count];
    builder_put(members, name,
                member_of(value_get(definition, "type"),
                          with_index(shared, value_get(properties, "index_var"), name),
                          value_get(definition, "metadata"), NULL));
  }
  while (names.count > count)
    value_unref(builder_parts(&names)[--names.count]);
  builder_set(outputs, GROUP_MEMBERS, builder_list(&names));
  builder_set(outputs, GROUP_REMOVED, sorted_names(removed));
}

static void list_chain(const Goal *goal, Builder *members, Builder *outputs) {
  const Value *types = value_get(goal->row.properties, "resources");
  const Value *shared = value_get(goal->row.properties, "resource_properties");
  bool is_concurrent = value_is_true(value_get(goal->row.properties, "concurrent"));
  g_auto(Builder) names = {0};
  for (size_t i = 0; i < types->length; i++) {
    builder_add(&names, name_of(i));
    builder_put(members, builder_parts(&names)[i],
                member_of(value_item(types, i), value_ref(shared), NULL,
                          i && !is_concurrent ? builder_parts(&names)[i - 1] : NULL));
  }
  builder_set(outputs, GROUP_MEMBERS, builder_list(&names));
}

bool group_lay_out(Layout *layout, const Goal *goal, const Step *step) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  uint64_t most = engine_limits(run->engine)->resources;
  g_auto(Builder) members = {0};
  g_auto(Builder) outputs = {0};
  if (node->container == CONTAINER_CHAIN) {
    list_chain(goal, &members, &outputs);
  } else if (size_in(goal->row.properties, "count") <= most - MIN(most, run->resource_count)) {
    list_group(layout, goal, step, &members, &outputs);
  } else {
    scheduler_stop(run->scheduler);
    return diagnostics_error(run->problems, PROBLEM_LIMIT, node_place(node), TOO_MANY_RESOURCES,
                             most);
  }
  g_autoptr(Value) resources = builder_map(&members);
  layout->tmpl = layout->made = template_new_literal(resources, node_place(node));
  layout->parameters = value_empty_map();
  layout->outputs = builder_map(&outputs);
  return true;
}
