#include "core/walk/restore.h"

#include "core/state/dependencies.h"
#include "core/walk/definition.h"
#include "templates/binding.h"

struct Past {
  ResourceRow row;     /* its id is 0 if the resource did not exist */
  bool lacks_template; /* the template does not describe that row */
  bool differs;        /* it, or something inside it, is not as it was */
  Value *renewed;      /* a map of the properties that were evaluated again, and changed */
  bool renews_inside;  /* everything inside it is evaluated again */
  Value *withheld;     /* the properties with those changes, if they would have replaced it */
  bool has_withheld;
};

void past_free(Past *past) {
  resource_row_clear(&past->row);
  value_unref(past->renewed);
  value_unref(past->withheld);
  g_free(past);
}

static const Undo *undo_of(const Walk *walk) { return walk->run->gate.undo; }

/* NULL at the root, and inside a spare. */
static Past *past_of_owner(const Walk *walk) { return walk->owner ? walk->owner->past : NULL; }

static int64_t owner_id_before(const Walk *walk) {
  return past_of_owner(walk) ? past_of_owner(walk)->row.id : 0;
}

static bool is_restoring(const Walk *walk) {
  return undo_of(walk) && (!walk->owner || walk->owner->past);
}

static const ResourceRow *row_before(const Walk *walk, const Value *name) {
  return undo_row_before(undo_of(walk), owner_id_before(walk), walk->stack, name);
}

static void leftover_clear(gpointer data) {
  Definition *definition = data;
  value_unref((Value *)definition->name);
  value_unref((Value *)definition->type);
}

void restore_find_leftovers(Walk *walk) {
  if (!is_restoring(walk))
    return;
  g_autoptr(GPtrArray) rows = undo_rows_before(undo_of(walk), owner_id_before(walk), walk->stack);
  walk->leftovers = g_array_new(false, false, sizeof(Definition));
  g_array_set_clear_func(walk->leftovers, leftover_clear);
  for (guint i = 0; i < rows->len; i++) {
    const ResourceRow *row = rows->pdata[i];
    if (value_lookup(walk->layout.tmpl->resource_names, row->name))
      continue;
    Definition leftover = {.name = value_ref(row->name), .type = value_ref(row->type)};
    g_array_append_val(walk->leftovers, leftover);
  }
}

static bool is_described(const Node *node, const ResourceRow *row) {
  const Value *implementation =
      node->type ? node->type->name : node->walk->run->template_implementation;
  return (node->type || node->tmpl) && !node->is_broken &&
         value_equal(implementation, row->implementation, LIKENESS_TYPED) &&
         (!node->type || value_equal(type_stored_plugin(node->type), row->plugin, LIKENESS_TYPED));
}

void restore_node(Node *node) {
  Walk *walk = node->walk;
  if (!is_restoring(walk))
    return;
  const ResourceRow *before = row_before(walk, node->definition->name);
  if (!before && node_index(node) < walk->layout.spares)
    return;
  Past *past = node->past = g_new0(Past, 1);
  past->lacks_template = before && !is_described(node, before);
  node->is_broken = node->is_condition_unknown = false;
  if (!before)
    return;
  past->row = *before;
  row_retain(TABLE_RESOURCES, &past->row);
  if (!past->lacks_template)
    return;
  g_autoptr(Diagnostics) ignored = diagnostics_new(); /* restore_goal() asks again */
  node->is_off = false;
  node->tmpl = NULL;
  node->container = container_of(before->implementation);
  node->type = node->container == CONTAINER_TEMPLATE
                   ? NULL
                   : executor_type_of(&walk->run->executor, before, ignored);
}

/* Each needs only earlier nodes, so there can be no cycle. */
void restore_order_leftovers(Walk *walk) {
  if (!walk->leftovers || !walk->leftovers->len)
    return;
  g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (size_t i = 0; i < walk->count; i++) {
    Past *past = walk->nodes[i].past;
    const Value *ids = i >= walk->count - walk->leftovers->len ? past->row.dependencies : NULL;
    for (size_t j = 0; j < value_count(ids); j++) {
      const Node *needed = g_hash_table_lookup(by_id, &value_item(ids, j)->as.integer);
      if (needed)
        graph_add_edge(walk->graph, i, node_index(needed));
    }
    if (past)
      g_hash_table_insert(by_id, &past->row.id, &walk->nodes[i]);
  }
}

static Instance *find_restored(const Node *node) {
  Instance *instance = g_hash_table_lookup(node->walk->run->by_id, &node->past->row.id);
  return instance && !instance->saving.is_removed ? instance : NULL;
}

bool restore_leaves_out(Node *node) {
  Walk *walk = node->walk;
  Instance *current = node_current(node);
  Status was = node->past->row.status;
  bool was_broken = !node->container && was.phase != PHASE_COMPLETE &&
                    (was.verb == VERB_CREATE || was.verb == VERB_DELETE);
  if (!node->past->row.id || (was_broken && !find_restored(node))) {
    /* The current instance is not wanted, and its attributes cannot be read. */
    if (current)
      marks_change(walk->run->marks, current, MARK_OUTPUTS_UNKNOWN, MARK_WANTED);
    else
      node_hold(node, true);
    return true;
  }
  bool failed_earlier = current && current == find_restored(node) && !node->container &&
                        current->row.status.phase != PHASE_COMPLETE &&
                        !undo_has_altered(undo_of(walk), current);
  if (failed_earlier)
    node_hold(node, false);
  return failed_earlier;
}

static bool differs(const Node *node) { return node->past && node->past->differs; }

static bool may_read_difference(const Node *node) {
  const Past *owner = past_of_owner(node->walk);
  return node_find_dependency(node, differs, true) ||
         (owner && (owner->renewed || owner->renews_inside));
}

/* `names` is from a trace. */
static bool reads_difference(const Node *node, const Value *names) {
  const Past *owner = past_of_owner(node->walk);
  bool does = owner && owner->renews_inside;
  for (size_t i = 0; !does && i < names->length; i++) {
    const Node *read = walk_node_named(node->walk, value_key(names, i));
    does = read ? differs(read) : owner && value_lookup(owner->renewed, value_key(names, i));
  }
  return does;
}

/* An unknown that is left when applying comes from a resource that did not exist. */
static bool is_news(const Node *node, const Value *value, const Value *old) {
  return value_has_unknown(value) ? !run_applies(node->walk->run)
                                  : !value_equal(value, old, LIKENESS_TYPED);
}

static void renew_property(Goal *goal, const Node *node, const Value *name, const Value *fresh) {
  Past *past = node->past;
  bool is_provider =
      goal->type && goal->type->api.provider && value_is_text(name, PROVIDER_PROPERTY);
  if (!is_news(node, value_lookup(fresh, name), value_lookup(past->row.properties, name)) ||
      !(is_provider || reads_difference(node, node_trace_property((Node *)node, name))))
    return;
  value_replace(&goal->row.properties, keep_old_at(goal->row.properties, fresh, value_text(name)));
  value_replace(&past->renewed, value_map_with(past->renewed, name, value_null()));
}

static void renew(Goal *goal, const Node *node, Diagnostics *problems) {
  Past *past = node->past;
  const Value *old = past->row.properties;
  g_auto(Goal) fresh = {0};
  goal_evaluate(&fresh, node, problems);
  g_autoptr(Value) properties = goal_properties_over(&fresh, old);
  if (value_is(properties, VALUE_MAP) && value_is(old, VALUE_MAP)) {
    g_auto(Builder) both = {0};
    builder_extend(&both, old);
    builder_extend(&both, properties);
    g_autoptr(Value) names = builder_map(&both);
    for (size_t i = 0; i < names->length; i++)
      renew_property(goal, node, value_key(names, i), properties);
  }
  past->renews_inside |= past->renewed && node->container && !node->tmpl;
  g_autoptr(Value) read = node_trace(node, node->definition->metadata);
  if (is_news(node, fresh.row.metadata, past->row.metadata) && reads_difference(node, read)) {
    value_replace(&goal->row.metadata, value_ref(fresh.row.metadata));
    past->renews_inside = true;
  }
}

static bool pass(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const Value *name,
                 G_GNUC_UNUSED const Value *value, G_GNUC_UNUSED GError **error) {
  return true;
}

/* NULL if the template does not take those properties. They have passed its constraints before. */
static Value *bind_parameters(const Node *node, const Value *properties) {
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  Checker checker = {engine_limits(node->walk->run->executor.engine), ignored, pass, NULL};
  g_autoptr(Value) parameters =
      bind_nested(&(Binding){node->tmpl, node->walk->registry.environment, &checker},
                  properties ? properties : value_empty_map(), NOWHERE);
  return ignored->errors ? NULL : g_steal_pointer(&parameters);
}

void restore_goal(Goal *goal, const Node *node, Diagnostics *problems) {
  const ResourceRow *old = &node->past->row;
  g_autoptr(Value) dependencies = node_dependencies(node);
  *goal = (Goal){.type = node->type,
                 .container = node->container,
                 .row = {.name = (Value *)node->definition->name,
                         .type = old->type,
                         .implementation = old->implementation,
                         .plugin = old->plugin,
                         .external = old->external,
                         .physical_id = old->external ? old->physical_id : NULL,
                         .properties = old->properties,
                         .metadata = old->metadata,
                         .deletion_policy = old->deletion_policy,
                         .update_policy = old->update_policy,
                         .lifecycle = old->lifecycle}};
  row_retain(TABLE_RESOURCES, &goal->row);
  goal->row.dependencies = dependencies_union(dependencies, old->dependencies);
  const Instance *restored = find_restored(node);
  const Value *ignored = value_get(old->lifecycle, "ignore_changes");
  /* Unless the failed run may have written what is ignored. */
  if (restored && !undo_has_overlaid(undo_of(node->walk), restored) &&
      value_equal(ignored, value_get(restored->row.lifecycle, "ignore_changes"), LIKENESS_TYPED))
    goal->ignored = ignored;
  node->past->renews_inside = !restored;
  if (!node->type && node->container != CONTAINER_TEMPLATE)
    executor_type_of(&node->walk->run->executor, old, problems);
  else if (!node->past->lacks_template && !old->external && may_read_difference(node))
    renew(goal, node, problems);
  if (node->tmpl)
    goal->parameters = bind_parameters(node, goal->row.properties);
}

void restore_prior(Prior *prior, const Node *node) {
  Instance *restored = prior->restored = find_restored(node);
  prior->may_revive = false;
  if (!restored)
    return;
  /* A nested stack takes its status from what happens inside it, unless it is marked unhealthy. */
  prior->is_restored_intact = !undo_has_altered(undo_of(node->walk), restored) &&
                              (!restored->child || restored->row.status.verb == VERB_CHECK);
  prior->is_restored_overlaid = type_has(node->type, HEARTH_TYPE_SHARED_IDS) &&
                                undo_has_overlaid(undo_of(node->walk), restored);
  if (restored->stack != node->walk->stack ||
      !value_string_equal(restored->row.name, node->definition->name)) {
    prior->current = restored;
    prior->is_moved = true;
  }
}

static bool can_be_kept(const Goal *goal, const Prior *prior) {
  const Instance *restored = prior->restored;
  if (!restored || restored == prior->gone)
    return false;
  Status status = restored->row.status;
  return status.phase == PHASE_COMPLETE || restored == prior->whole ||
         (status.verb == VERB_UPDATE && !type_has(goal->type, HEARTH_TYPE_REPLACE_FAILED));
}

bool restore_reconsider(Goal *goal, const Node *node, const Prior *prior, const Instance *kept) {
  Past *past = node->past;
  if (past->withheld && !can_be_kept(goal, prior)) {
    value_replace(&goal->row.properties, g_steal_pointer(&past->withheld));
    return true;
  }
  if (past->has_withheld || !past->renewed || goal->container || !can_be_kept(goal, prior) ||
      kept == prior->restored)
    return false;
  past->has_withheld = true;
  past->withheld = g_steal_pointer(&goal->row.properties);
  goal->row.properties = value_ref(past->row.properties);
  return true;
}

bool restore_has_withheld(const Node *node) { return node->past && node->past->withheld; }

void restore_note_result(const Node *node) {
  const ResourceRow *old = &node->past->row;
  const Instance *instance = node->instance;
  bool is_as_it_was = instance && instance->row.id == old->id && !node->past->renewed &&
                      value_equal(instance->row.physical_id, old->physical_id, LIKENESS_TYPED) &&
                      value_equal(instance->row.reference, old->reference, LIKENESS_TYPED) &&
                      value_equal(instance->row.attributes, old->attributes, LIKENESS_TYPED);
  for (; !is_as_it_was && node && node->past; node = node->walk->owner)
    node->past->differs = true;
}
