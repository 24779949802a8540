/* Evaluating a resource's definition. */
#include "core/deploy/walk.h"

#include "base/suggest.h"
#include "base/text.h"
#include "core/deploy/constraints.h"
#include "templates/binding.h"

#include <string.h>

void goal_clear(Goal *goal) {
  resource_row_clear(&goal->row);
  value_replace(&goal->parameters, NULL);
  value_replace(&goal->moved_from, NULL);
  forecast_clear(&goal->forecast);
}

Value *node_dependencies(const Node *node) {
  Walk *walk = node->walk;
  Neighbours needs = graph_needs(walk->graph, node_index(node));
  g_auto(Builder) ids = {0};
  for (size_t i = 0; i < needs.count; i++) {
    const Instance *needed = walk->nodes[needs.nodes[i]].instance;
    walk->readable[needs.nodes[i]] = node_index(node) + 1;
    if (needed && needed->row.id)
      builder_add(&ids, value_integer(needed->row.id));
  }
  return dependencies_from(&ids);
}

static Place place_of(const Node *node, const Expr *part) {
  return part && !node->walk->layout.made ? (Place){node->walk->scope.source, part->node}
                                          : node_place(node);
}

/* NULL if it is absent or null; unknown after an error. */
static Value *evaluate_part(const Node *node, const Expr *part, const char *label, ValueKind kind) {
  g_autoptr(Value) value = scope_evaluate(&node->walk->scope, part);
  if (value_is_absent(value))
    return NULL;
  if (value->kind == kind || value->kind == VALUE_UNKNOWN)
    return g_steal_pointer(&value);
  diagnostics_error(node->walk->run->problems, PROBLEM_PROPERTY, place_of(node, part),
                    "%s must be %s, not %s", label, kind == VALUE_MAP ? "a map" : "a string",
                    text_kind(value));
  return value_unknown();
}

static Value *apply_schema(const Node *node, const Schema *schema, const Value *value,
                           const Expr *part, const char *label, Diagnostics *problems) {
  ConstraintHost constraints = {node->walk->run, node->walk->scope.dialect, node};
  Checker checker = constraint_checker(&constraints, problems);
  return schema_apply(schema, value, place_of(node, part), label, &checker);
}

static void bind_template(Goal *goal, const Value *given) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  ConstraintHost constraints = {run, &node->tmpl->dialect, node};
  Checker checker = constraint_checker(&constraints, run->problems);
  goal->parameters = bind_nested(&(Binding){node->tmpl, node->walk->registry.environment, &checker},
                                 given, place_of(node, node->definition->properties));
  g_auto(Builder) bound = {0};
  for (size_t i = 0; i < goal->parameters->length; i++)
    if (given->kind == VALUE_UNKNOWN || value_lookup(given, value_key(goal->parameters, i)))
      builder_put(&bound, value_key(goal->parameters, i),
                  value_ref(value_item(goal->parameters, i)));
  goal->row.properties = builder_map(&bound);
}

/* A plan does not see the changes that a lifecycle ignores, though a replacement would use them. */
static bool plan_follows(const Node *node) {
  const Run *run = node->walk->run;
  return node_plans_whole(node) && !node->definition->lifecycle &&
         (run->mode == MODE_PREVIEW || run_applies(run)) && run->request->command != COMMAND_IMPORT;
}

static void check_with_type(Goal *goal) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  if (!node->type->api.check || goal->row.properties->kind != VALUE_MAP)
    return;
  g_auto(ResourceCall) call;
  run_init_call(run, &call, node->type, &goal->row, PROBLEM_PROPERTY);
  call.findable = run->findable;
  resource_call_give(&call, HEARTH_FIELD_PLAN_FOLLOWS, value_boolean(plan_follows(node)));
  if (resource_call_run(&call, node->type->api.check))
    value_replace(&goal->row.properties, value_ref(call.fields[HEARTH_FIELD_PROPERTIES]));
  call_report(&call.call, place_of(node, node->definition->properties), NULL, run->problems);
}

static void evaluate_properties(Goal *goal) {
  const Node *node = goal->node;
  const Expr *part = node->definition->properties;
  if (node_is_placeholder(node))
    return;
  g_autoptr(Value) given = evaluate_part(node, part, "properties", VALUE_MAP);
  if (!given)
    given = value_empty_map();
  if (node->type)
    value_replace(&given, node_add_provider(node, given));
  if (!node->type) {
    bind_template(goal, given);
  } else if (goal->row.external) { /* they are not acted on, so Heat asks nothing of them */
    g_autoptr(Diagnostics) unheard = diagnostics_new();
    Value *fitted = apply_schema(node, node->type->properties, given, part, "properties", unheard);
    goal->row.properties = fitted ? fitted : value_empty_map();
  } else if ((goal->row.properties = apply_schema(node, node->type->properties, given, part,
                                                  "properties", node->walk->run->problems))) {
    check_with_type(goal);
  }
}

static Value *evaluate_update_policy(const Node *node) {
  const Expr *part = node->definition->update_policy;
  Diagnostics *problems = node->walk->run->problems;
  g_autoptr(Value) given = evaluate_part(node, part, "update_policy", VALUE_MAP);
  if (node_is_placeholder(node))
    return g_steal_pointer(&given);
  if (given && node->type)
    return apply_schema(node, node->type->update_policy, given, part, "update_policy", problems);
  if (value_count(given))
    diagnostics_error(problems, PROBLEM_PROPERTY, place_of(node, part),
                      "a template as a resource's type takes no update_policy");
  return NULL;
}

/* NULL for Delete, the default. */
static Value *evaluate_deletion_policy(const Node *node) {
  static const char *const names[] = {"Delete", "Retain",   "Snapshot", "delete",
                                      "retain", "snapshot", NULL};
  const int capitalised = 3;
  const Expr *part = node->definition->deletion_policy;
  g_autoptr(Value) given = evaluate_part(node, part, "deletion_policy", VALUE_STRING);
  if (!given || given->kind == VALUE_UNKNOWN)
    return g_steal_pointer(&given);
  int index = text_index(names, given);
  bool is_spelt_right =
      index >= 0 &&
      (index < capitalised || dialect_is_hot_since(node->walk->scope.dialect, "2016-10-14"));
  if (is_spelt_right && (index % capitalised < 2 || node_is_placeholder(node)))
    return index % capitalised ? value_string(names[index % capitalised]) : NULL;
  g_autofree char *shown = text_describe(given);
  diagnostics_error(node->walk->run->problems, PROBLEM_PROPERTY, place_of(node, part),
                    is_spelt_right ? "this type does not support the deletion_policy %s"
                                   : "deletion_policy must be Delete or Retain, not %s",
                    shown);
  return NULL;
}

static void check_ignored(const Node *node, const Value *paths) {
  const Value *names = node->type ? node->type->properties->names : node->tmpl->parameter_names;
  for (size_t i = 0; !node_is_placeholder(node) && i < value_count(paths); i++) {
    const Value *path = value_item(paths, i);
    g_autofree char *first = g_strndup(value_text(path), strcspn(value_text(path), "."));
    if (value_is_text(path, "*") || value_lookup(names, path) || value_get(names, first))
      continue;
    g_autofree char *shown = text_describe(path);
    g_autofree char *guess = suggest_from(first, names);
    diagnostics_error(
        node->walk->run->problems, PROBLEM_PROPERTY, place_of(node, node->definition->lifecycle),
        "lifecycle.ignore_changes names %s, which is no property here%s", shown, guess);
  }
}

/* Whether a setting matters even when it is false. */
static bool overrides_type(const Node *node, const Value *setting) {
  return value_is_text(setting, "delete_before_replace") && node->type &&
         (node->type->api.flags & HEARTH_TYPE_DELETE_FIRST);
}

static void evaluate_lifecycle(Goal *goal) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  const Expr *part = node->definition->lifecycle;
  g_autoptr(Value) given = evaluate_part(node, part, "lifecycle", VALUE_MAP);
  g_autoptr(Value) fitted =
      given ? apply_schema(node, run->lifecycle, given, part, "lifecycle", run->problems) : NULL;
  g_auto(Builder) lasting = {0};
  if (value_has_unknown(fitted) && run->mode == MODE_PREVIEW && !run->failure &&
      !run->problems->errors)
    diagnostics_error(
        run->problems, PROBLEM_PROPERTY, place_of(node, part),
        "lifecycle must be known before the deployment, so it cannot come from a resource");
  for (size_t i = 0; !value_has_unknown(fitted) && i < value_count(fitted); i++) {
    if (value_is_text(value_key(fitted, i), "moved_from"))
      goal->moved_from = value_ref(value_item(fitted, i));
    else if (value_is_truthy(value_item(fitted, i)) || overrides_type(node, value_key(fitted, i)))
      builder_put(&lasting, value_key(fitted, i), value_ref(value_item(fitted, i)));
  }
  goal->row.lifecycle = lasting.count ? builder_map(&lasting) : NULL;
  check_ignored(node, value_get(goal->row.lifecycle, "ignore_changes"));
}

static void evaluate_external_id(Goal *goal) {
  const Node *node = goal->node;
  const Expr *part = node->definition->external_id;
  goal->row.physical_id = evaluate_part(node, part, "external_id", VALUE_STRING);
  goal->row.external = goal->row.physical_id != NULL;
  if (goal->row.external &&
      (node->container || graph_needs(node->walk->graph, node_index(node)).count))
    diagnostics_error(node->walk->run->problems, PROBLEM_PROPERTY, place_of(node, part),
                      node->container ? "a nested stack cannot have an external_id"
                                      : "a resource with an external_id cannot depend on others");
}

void goal_evaluate(Goal *goal, Node *node) {
  const Definition *definition = node->definition;
  ResourceRow *row = &goal->row;
  goal->node = node;
  node_focus(node);
  row->name = value_ref(definition->name);
  row->type = value_ref(definition->type);
  row->implementation =
      value_ref(node->type ? node->type->name : node->walk->run->template_implementation);
  row->plugin = node->type && node->type->plugin->path ? value_ref(node->type->plugin->name) : NULL;
  row->dependencies = node_dependencies(node);
  evaluate_external_id(goal);
  evaluate_properties(goal);
  row->metadata = evaluate_part(node, definition->metadata, "metadata", VALUE_MAP);
  row->update_policy = evaluate_update_policy(node);
  row->deletion_policy = evaluate_deletion_policy(node);
  evaluate_lifecycle(goal);
}
