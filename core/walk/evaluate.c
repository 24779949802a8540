/* Evaluating a resource's definition. */
#include "core/walk/definition.h"

#include "base/suggest.h"
#include "base/text.h"
#include "core/walk/constraints.h"
#include "core/walk/hooks.h"
#include "core/walk/keywords.h"
#include "templates/binding.h"

#include <string.h>

/* While a goal is evaluated, its problems are where the scope's are. */
static Diagnostics *problems_of(const Node *node) { return node->walk->scope.problems; }

/* NULL if it is absent or null; unknown after an error. */
static Value *evaluate_part(const Node *node, const Expr *part, const char *label, ValueKind kind) {
  g_autoptr(Value) value = scope_evaluate(&node->walk->scope, part);
  if (value_is_absent(value))
    return NULL;
  if (value->kind == kind || value->kind == VALUE_UNKNOWN)
    return g_steal_pointer(&value);
  diagnostics_error(problems_of(node), PROBLEM_PROPERTY, node_place_of(node, part),
                    "%s must be %s, not %s", label, kind == VALUE_MAP ? "a map" : "a string",
                    text_kind(value));
  return value_unknown();
}

static Value *apply_schema(const Node *node, const Schema *schema, const Value *value,
                           const Expr *part, const char *label, Diagnostics *problems) {
  ConstraintHost constraints = {node->walk->run, node->walk->scope.dialect, node,
                                problems_of(node)};
  Checker checker = constraint_checker(&constraints, problems);
  return schema_apply(schema, value, node_place_of(node, part), label, &checker);
}

static void bind_template(Goal *goal, const Node *node, const Value *given) {
  Run *run = node->walk->run;
  ConstraintHost constraints = {run, &node->tmpl->dialect, node, problems_of(node)};
  Checker checker = constraint_checker(&constraints, problems_of(node));
  goal->parameters = bind_nested(&(Binding){node->tmpl, node->walk->registry.environment, &checker},
                                 given, node_place_of(node, node->definition->properties));
  g_auto(Builder) bound = {0};
  for (size_t i = 0; i < goal->parameters->length; i++)
    if (given->kind == VALUE_UNKNOWN || value_lookup(given, value_key(goal->parameters, i)))
      builder_put(&bound, value_key(goal->parameters, i),
                  value_ref(value_item(goal->parameters, i)));
  goal->row.properties = builder_map(&bound);
}

/* A plan does not see ignored changes, although a replacement would apply them. */
static bool plan_follows(const Node *node) {
  const Run *run = node->walk->run;
  return type_plans_whole(node->type) && !node->definition->lifecycle &&
         executor_asks_services(&run->executor) && !run->config.imports;
}

static void check_with_type(Goal *goal, const Node *node) {
  Run *run = node->walk->run;
  if (!node->type->api.check || goal->row.properties->kind != VALUE_MAP)
    return;
  g_auto(ResourceCall) call;
  executor_init_call(&run->executor, &call, node->type, &goal->row, PROBLEM_PROPERTY);
  call.findable = run->executor.findable;
  resource_call_give(&call, HEARTH_FIELD_PLAN_FOLLOWS, value_boolean(plan_follows(node)));
  if (resource_call_run(&call, node->type->api.check))
    value_replace(&goal->row.properties, value_ref(call.fields[HEARTH_FIELD_PROPERTIES]));
  call_report(&call.call, node_place_of(node, node->definition->properties), NULL,
              problems_of(node));
}

static void evaluate_properties(Goal *goal, const Node *node) {
  const Expr *part = node->definition->properties;
  if (node_is_placeholder(node))
    return;
  g_autoptr(Value) given = evaluate_part(node, part, "properties", VALUE_MAP);
  if (!given)
    given = value_empty_map();
  if (node->type)
    value_replace(&given, node_add_provider(node, given, problems_of(node)));
  if (!node->type) {
    bind_template(goal, node, given);
  } else if (goal->row.external) { /* its properties are unused, so Heat checks none */
    g_autoptr(Diagnostics) unheard = diagnostics_new();
    Value *fitted = apply_schema(node, node->type->properties, given, part, "properties", unheard);
    goal->row.properties = fitted ? fitted : value_empty_map();
  } else if ((goal->row.properties = apply_schema(node, node->type->properties, given, part,
                                                  "properties", problems_of(node)))) {
    check_with_type(goal, node);
  }
}

static Value *evaluate_update_policy(const Node *node) {
  const Expr *part = node->definition->update_policy;
  Diagnostics *problems = problems_of(node);
  g_autoptr(Value) given = evaluate_part(node, part, "update_policy", VALUE_MAP);
  if (node_is_placeholder(node))
    return g_steal_pointer(&given);
  if (given && node->type)
    return apply_schema(node, node->type->update_policy, given, part, "update_policy", problems);
  if (value_count(given))
    diagnostics_error(problems, PROBLEM_PROPERTY, node_place_of(node, part),
                      "a template as a resource's type takes no update_policy");
  return NULL;
}

const char *const deletion_policies[] = {"Delete", "Retain",   "Snapshot", "delete",
                                         "retain", "snapshot", NULL};

/* NULL for Delete, the default. */
static Value *evaluate_deletion_policy(const Node *node) {
  const int capitalised = 3;
  const Expr *part = node->definition->deletion_policy;
  g_autoptr(Value) given = evaluate_part(node, part, "deletion_policy", VALUE_STRING);
  if (!given || given->kind == VALUE_UNKNOWN)
    return g_steal_pointer(&given);
  int index = text_index(deletion_policies, given);
  bool is_spelt_right =
      index >= 0 &&
      (index < capitalised || dialect_is_hot_since(node->walk->scope.dialect, "2016-10-14"));
  bool takes_snapshot = type_has(node->type, HEARTH_TYPE_SNAPSHOTS | HEARTH_TYPE_PLACEHOLDER);
  if (is_spelt_right && (index % capitalised < 2 || takes_snapshot))
    return index % capitalised ? value_string(deletion_policies[index % capitalised]) : NULL;
  g_autofree char *shown = text_describe(given);
  diagnostics_error(problems_of(node), PROBLEM_PROPERTY, node_place_of(node, part),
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
    g_autofree char *unindexed = g_strndup(first, strcspn(first, "["));
    if (value_is_text(path, "*") || value_lookup(names, path) || value_get(names, first) ||
        value_get(names, unindexed))
      continue;
    g_autofree char *shown = text_describe(path);
    g_autofree char *guess = suggest_from(first, names);
    diagnostics_error(
        problems_of(node), PROBLEM_PROPERTY, node_place_of(node, node->definition->lifecycle),
        "lifecycle.ignore_changes names %s, which is no property here%s", shown, guess);
  }
}

/* Whether a setting matters even when it is false. */
static bool overrides_type(const Node *node, const Value *setting) {
  return value_is_text(setting, "delete_before_replace") &&
         type_has(node->type, HEARTH_TYPE_DELETE_FIRST);
}

static void evaluate_lifecycle(Goal *goal, const Node *node) {
  Run *run = node->walk->run;
  const Expr *part = node->definition->lifecycle;
  g_autoptr(Value) given = evaluate_part(node, part, "lifecycle", VALUE_MAP);
  g_autoptr(Value) fitted =
      given ? apply_schema(node, run->lifecycle, given, part, "lifecycle", problems_of(node))
            : NULL;
  g_auto(Builder) lasting = {0};
  if (value_has_unknown(fitted) && run_previews(run) && !run->executor.failure &&
      !problems_of(node)->errors)
    diagnostics_error(
        problems_of(node), PROBLEM_PROPERTY, node_place_of(node, part),
        "lifecycle must be known before the deployment, so it cannot come from a resource");
  for (size_t i = 0; !value_has_unknown(fitted) && i < value_count(fitted); i++) {
    if (value_is_text(value_key(fitted, i), "moved_from"))
      goal->moved_from = value_ref(value_item(fitted, i));
    else if (value_is_truthy(value_item(fitted, i)) || overrides_type(node, value_key(fitted, i)))
      builder_put(&lasting, value_key(fitted, i), value_ref(value_item(fitted, i)));
  }
  Value *hooks = node_delete_hooks(node);
  if (hooks)
    builder_set(&lasting, "hooks", hooks);
  goal->row.lifecycle = lasting.count ? builder_map(&lasting) : NULL;
  goal->ignored = value_get(goal->row.lifecycle, "ignore_changes");
  check_ignored(node, goal->ignored);
}

static void evaluate_external_id(Goal *goal, const Node *node) {
  const Expr *part = node->definition->external_id;
  goal->row.physical_id = evaluate_part(node, part, "external_id", VALUE_STRING);
  goal->row.external = goal->row.physical_id != NULL;
  if (goal->row.external &&
      (node->container || graph_needs(node->walk->graph, node_index(node)).count))
    diagnostics_error(problems_of(node), PROBLEM_PROPERTY, node_place_of(node, part),
                      node->container ? "a nested stack cannot have an external_id"
                                      : "a resource with an external_id cannot depend on others");
}

void goal_evaluate(Goal *goal, const Node *node, Diagnostics *problems) {
  const Definition *definition = node->definition;
  ResourceRow *row = &goal->row;
  node_focus(node, problems);
  goal->type = node->type;
  goal->container = node->container;
  row->name = value_ref(definition->name);
  row->type = value_ref(definition->type);
  row->implementation =
      value_ref(node->type ? node->type->name : node->walk->run->template_implementation);
  row->plugin = node->type ? value_ref(type_stored_plugin(node->type)) : NULL;
  row->dependencies = node_dependencies(node);
  if (node->container == CONTAINER_EACH) { /* the other parts are its members' */
    value_replace(&row->type, value_ref(row->implementation));
    row->properties = node_evaluate_members(node, problems);
    row->update_policy = evaluate_update_policy(node);
    return;
  }
  evaluate_external_id(goal, node);
  evaluate_properties(goal, node);
  row->metadata = evaluate_part(node, definition->metadata, "metadata", VALUE_MAP);
  row->update_policy = evaluate_update_policy(node);
  row->deletion_policy = evaluate_deletion_policy(node);
  evaluate_lifecycle(goal, node);
}
