/* A step as the preview shows it: what changes, and what that follows from. */
#include "core/deploy/handoff.h"

static const Expr *property_expr(const Node *node, const Value *name) {
  const Expr *properties = node->definition->properties;
  if (!properties || properties->kind != EXPR_CONTAINER)
    return properties;
  ptrdiff_t index = value_find(properties->node, name);
  return index < 0 ? NULL : properties->parts[index];
}

/* The names of the parameters and resources that a property reads. */
static Value *trace_property(const Node *node, const Value *name) {
  Walk *walk = node->walk;
  g_auto(Builder) read = {0};
  g_autoptr(Diagnostics) unheard = diagnostics_new();
  walk->reader = NULL;
  walk->scope.trace = &read;
  walk->scope.problems = unheard;
  value_unref(scope_evaluate(&walk->scope, property_expr(node, name)));
  walk->scope.trace = NULL;
  walk->scope.problems = walk->run->problems;
  return builder_list(&read);
}

static void add_cause(GPtrArray *causes, char *cause) {
  if (g_ptr_array_find_with_equal_func(causes, cause, g_str_equal, NULL))
    g_free(cause);
  else
    g_ptr_array_add(causes, cause);
}

static void find_causes(const Node *node, const Value *property, GPtrArray *causes);

/* Follows a parameter out to whatever its owner sets it from. */
static void explain_parameter(const Walk *walk, const Value *name, GPtrArray *causes) {
  const Value *now = value_lookup(walk->layout.parameters, name);
  guint known = causes->len;
  if (!now || value_equal(now, value_lookup(walk->old_parameters, name), LIKENESS_TYPED))
    return;
  if (walk->owner)
    find_causes(walk->owner, name, causes);
  if (causes->len == known)
    add_cause(causes, g_strdup_printf("the parameter \"%s\"%s%s", value_text(name),
                                      walk->path ? " of " : "", walk->path ? walk->path : ""));
}

static void find_causes(const Node *node, const Value *property, GPtrArray *causes) {
  static const char *const fates[ACTION_COUNT] = {"kept",     "created", "updated",
                                                  "replaced", "deleted", "imported"};
  const Walk *walk = node->walk;
  if (walk->owner && walk->layout.made) {
    g_autoptr(Value) members = value_string(
        walk->owner->container == CONTAINER_GROUP ? "resource_def" : "resource_properties");
    find_causes(walk->owner, members, causes);
    return;
  }
  g_autoptr(Value) names = trace_property(node, property);
  for (size_t i = 0; i < names->length; i++) {
    ptrdiff_t index = value_find(walk->layout.tmpl->resource_names, value_item(names, i));
    const Node *read = index < 0 ? NULL : &walk->nodes[index];
    g_autofree char *path = read ? node_path_in_tree(read) : NULL;
    if (!read)
      explain_parameter(walk, value_item(names, i), causes);
    else if (read->inner_path && read->action != ACTION_CREATE && read->action != ACTION_REPLACE)
      add_cause(causes,
                g_strdup_printf("%s being %s", read->inner_path, fates[read->inner_action]));
    else if (read->action != ACTION_SAME)
      add_cause(causes, g_strdup_printf("%s being %s", path, fates[read->action]));
  }
}

static Value *explain_property(const Goal *goal, const Value *name, bool replaces) {
  const Value *properties = goal->row.properties;
  bool is_known =
      !value_is(properties, VALUE_UNKNOWN) && !value_has_unknown(value_lookup(properties, name));
  g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
  find_causes(goal->node, name, causes);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "properties.%s %s", value_text(name), is_known ? "changes" : "may change");
  if (replaces)
    g_string_append(text, is_known ? ", which forces a replacement"
                                   : ", which would force a replacement");
  for (guint i = 0; i < causes->len; i++)
    g_string_append_printf(text, "%s%s", i ? " and " : "; it follows from ",
                           (char *)causes->pdata[i]);
  return value_string_from(text);
}

/* A whole plan may decide on a name that the template has never set. */
static bool is_property(const Step *step, const Goal *goal, const Value *name) {
  return !node_plans_whole(goal->node) || !value_is(goal->row.properties, VALUE_MAP) ||
         value_lookup(goal->row.properties, name) ||
         (step->current && value_lookup(step->current->row.properties, name));
}

static Value *explain_attribute(const Value *name, bool replaces) {
  return value_string_take(g_strdup_printf("its attribute %s is to change%s", value_text(name),
                                           replaces ? ", which forces a replacement" : ""));
}

static void add_change(Builder *changes, const Value *name, const Value *before, const Value *after,
                       const Value *changed) {
  const Value *change = value_lookup(changed, name);
  if (!value_has_unknown(after) && value_equal(before, after, LIKENESS_TYPED))
    return;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "property", value_ref(name));
  /* A value that has only now been hidden is no less secret for having been stored. */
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

static Value *list_reasons(const Step *step, const Goal *goal) {
  g_auto(Builder) reasons = {0};
  builder_extend(&reasons, step->reasons);
  for (size_t i = 0; i < value_count(step->changed); i++) {
    const Value *name = value_key(step->changed, i);
    int64_t change = value_item(step->changed, i)->as.integer;
    bool replaces = change == HEARTH_CHANGE_REPLACE;
    if (change != HEARTH_CHANGE_NONE)
      builder_add(&reasons, is_property(step, goal, name) ? explain_property(goal, name, replaces)
                                                          : explain_attribute(name, replaces));
  }
  if (!reasons.count && step->action == ACTION_CREATE)
    builder_add(&reasons, value_string(step->current ? "its creation did not complete"
                                                     : "it does not exist yet"));
  return builder_list(&reasons);
}

void step_record(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  if (step->action == ACTION_SAME)
    return;
  for (Node *owner = node->walk->owner; owner; owner = owner->walk->owner) {
    if (owner->inner_path &&
        (owner->inner_action == ACTION_REPLACE || step->action != ACTION_REPLACE))
      break;
    g_free(owner->inner_path);
    owner->inner_path = node_path_in_tree(node);
    owner->inner_action = step->action;
  }
  if (run->mode != MODE_PREVIEW)
    return;
  if (run->request->dispatcher)
    handoff_consider(step, goal);
  PlanStep planned = {
      .path = node_path_in_tree(node),
      .type = value_ref(node->definition->type),
      .action = step->action,
      .is_certain = step->is_certain,
      .is_guarded = value_is_true(value_get(goal->row.lifecycle, "protect")) ||
                    stack_is_protected(node->walk->stack) ||
                    registry_restricts(&node->walk->registry, node->definition->name, "replace")};
  if (run->request->explains) {
    const Instance *old = step->action == ACTION_CREATE ? NULL
                          : step->current               ? step->current
                                                        : step->former;
    planned.reasons = list_reasons(step, goal);
    planned.changes =
        list_changes(old ? old->row.properties : NULL, goal->row.properties, step->changed);
  }
  plan_add(run->plan, planned);
}
