/* A resource with for_each is a container with a member for each key. Its definition is evaluated
 * for each key where it is written, and the container's row holds the results. */
#include "core/walk/containers.h"
#include "core/walk/definition.h"

#include "base/text.h"

#include <string.h>

static Value *refuse_key(const Node *node, const Value *key, const char *fault,
                         Diagnostics *problems) {
  g_autofree char *shown = text_describe(key);
  diagnostics_error(problems, PROBLEM_PROPERTY, node_place_of(node, node->definition->for_each),
                    "for_each: the key %s %s", shown, fault);
  return value_unknown();
}

/* In a list, each string is its own value. */
static Value *evaluate_items(const Node *node, Diagnostics *problems) {
  g_autoptr(Value) given = scope_evaluate(&node->walk->scope, node->definition->for_each);
  if (!value_is_container(given)) {
    if (!value_is(given, VALUE_UNKNOWN))
      diagnostics_error(problems, PROBLEM_PROPERTY, node_place_of(node, node->definition->for_each),
                        "for_each must be a map or a list of strings, not %s",
                        text_kind(given ? given : value_null()));
    return value_unknown();
  }
  g_autoptr(GHashTable) seen = g_hash_table_new(value_string_hash, value_string_equal);
  g_auto(Builder) items = {0};
  for (size_t i = 0; i < given->length; i++) {
    const Value *key = given->kind == VALUE_MAP ? value_key(given, i) : value_item(given, i);
    if (key->kind == VALUE_UNKNOWN)
      continue;
    g_autoptr(Value) marked =
        value_with_secrecy(key, value_is_secret(key) || value_is_secret(given));
    const char *fault = member_name_fault(marked);
    if (fault || !g_hash_table_add(seen, (gpointer)key))
      return refuse_key(node, marked, fault ? fault : "is listed twice", problems);
    builder_put(&items, key, value_ref(value_item(given, i)));
  }
  return g_hash_table_size(seen) == given->length ? builder_map(&items) : value_unknown();
}

const Value *node_items(Node *node) {
  if (!node->items) {
    g_autoptr(Diagnostics) unheard = diagnostics_new();
    node_focus(node, unheard);
    node->walk->reader = NULL;
    node->items = evaluate_items(node, unheard);
    node->walk->scope.problems = node->walk->problems;
  }
  return node->items;
}

static Value *evaluate_member(const Node *node, EachItem item) {
  const Definition *definition = node->definition;
  const struct {
    const char *key;
    const Expr *expr;
  } parts[] = {{"properties", definition->properties},
               {"metadata", definition->metadata},
               {"lifecycle", definition->lifecycle},
               {"deletion_policy", definition->deletion_policy},
               {"external_id", definition->external_id}};
  Scope *scope = &node->walk->scope;
  g_auto(Builder) member = {0};
  builder_set(&member, "type", value_ref(definition->type));
  scope->each = &item;
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (parts[i].expr)
      builder_set(&member, parts[i].key, scope_evaluate(scope, parts[i].expr));
  scope->each = NULL;
  return builder_map(&member);
}

Value *node_evaluate_members(const Node *node, Diagnostics *problems) {
  g_autoptr(Value) items = evaluate_items(node, problems);
  g_auto(Builder) members = {0};
  for (size_t i = 0; i < value_count(items) && !problems->errors; i++)
    builder_put(
        &members, value_key(items, i),
        evaluate_member(node, (EachItem){value_key(items, i), value_item(items, i), false}));
  g_auto(Builder) properties = {0};
  builder_set(&properties, EACH_MEMBERS,
              items->kind == VALUE_MAP ? builder_map(&members) : value_unknown());
  return builder_map(&properties);
}

/* A member is named by its key, so there can be no spares: the batches shrink instead. */
static bool plan_batches(Layout *layout, Visit *visit, size_t count) {
  const Value *rolling =
      layout_batches(layout, &visit->work.goal, visit->work.decision.kept, count);
  size_t in_service = rolling ? value_get(rolling, "min_in_service")->as.integer : 0;
  if (in_service && in_service >= count)
    return diagnostics_error(
        visit->work.problems, PROBLEM_PROPERTY, visit->work.place,
        "update_policy: with min_in_service %zu, none of its %zu members could be updated",
        in_service, count);
  layout->batch = MIN(layout->batch, count - in_service);
  return true;
}

static bool lay_out(Layout *layout, Visit *visit) {
  const Value *definitions = value_get(visit->work.goal.row.properties, EACH_MEMBERS);
  bool is_sound = has_sound_batches(&visit->work.goal.row); /* a rollback's goal is a stored row */
  g_auto(Builder) keys = {0};
  for (size_t i = 0; i < definitions->length; i++) {
    is_sound &= value_is(value_get(value_item(definitions, i), "type"), VALUE_STRING);
    builder_add(&keys, value_ref(value_key(definitions, i)));
  }
  if (!is_sound)
    return diagnostics_error(visit->work.problems, PROBLEM_FAILED, visit->work.place, DAMAGED_ROW);
  if (!plan_batches(layout, visit, definitions->length))
    return false;
  g_auto(Builder) members = {0};
  g_auto(Builder) outputs = {0};
  builder_extend(&members, definitions);
  builder_set(&outputs, GROUP_MEMBERS, builder_list(&keys));
  layout_members(layout, visit->node, &members, &outputs);
  return true;
}

const ContainerKind each_kind = {.lay_out = lay_out};
