#include "api/shapes.h"

#include "api/links.h"
#include "base/json.h"
#include "base/text.h"
#include "core/eval/attributes.h"
#include "core/state/dependencies.h"

#include <string.h>

Value *text_or(const Value *text, const char *fallback) {
  return value_is_absent(text) ? value_string(fallback) : value_ref(text);
}

Value *description_of(const Value *map, const char *fallback) {
  return text_or(either_key(map, "description", "Description"), fallback);
}

void set_present(Builder *fields, const char *key, const Value *value) {
  if (!value_is_absent(value))
    builder_set(fields, key, value_ref(value));
}

void shape_constraint(Builder *fields, const Constraint *constraint) {
  static const char *const keys[][2] = {[CONSTRAINT_MODULO] = {"Step", "Offset"},
                                        [CONSTRAINT_RANGE] = {"MinValue", "MaxValue"},
                                        [CONSTRAINT_LENGTH] = {"MinLength", "MaxLength"},
                                        [CONSTRAINT_ALLOWED_VALUES] = {"AllowedValues"},
                                        [CONSTRAINT_ALLOWED_PATTERN] = {"AllowedPattern"},
                                        [CONSTRAINT_CUSTOM] = {"CustomConstraint"}};
  const char *const *names = keys[constraint->kind];
  set_present(fields, names[0], names[1] ? constraint->first : constraint->argument);
  if (names[1])
    set_present(fields, names[1], constraint->second);
}

Value *without_unknowns(const Value *value) {
  if (!value_has_unknown(value) || value->kind == VALUE_UNKNOWN)
    return value_has_unknown(value) ? value_null() : value_ref(value);
  return value_with_each(value, without_unknowns);
}

Value *passed_parameters(const Value *parameters, const Value *properties) {
  g_auto(Builder) passed = {0};
  for (size_t i = 0; i < value_count(parameters); i++)
    if (value_lookup(properties, value_key(parameters, i)))
      builder_put(&passed, value_key(parameters, i), without_unknowns(value_item(parameters, i)));
  return builder_map(&passed);
}

Value *stack_reason(Status status, const Value *reason) {
  static const char *const phases[] = {"started", "completed successfully", "failed"};
  const char *name = status_name(status);
  return reason ? value_ref(reason)
                : value_string_take(g_strdup_printf("Stack %.*s %s", (int)strcspn(name, "_"), name,
                                                    phases[status.phase]));
}

void shape_stack(Builder *fields, const Exchange *exchange, const StackFacts *facts) {
  g_autofree char *url = url_of_stack(exchange, facts->name, facts->uuid);
  builder_set(fields, "id", value_ref(facts->uuid));
  builder_set(fields, "links", value_list((Value *[]){link_to("self", url)}, 1));
  builder_set(fields, "stack_name", value_ref(facts->name));
  builder_set(fields, "description", value_string("")); /* as in Heat's lists */
  builder_set(fields, "creation_time", text_time(facts->created_at));
  builder_set(fields, "updated_time", text_time(facts->updated_at));
  builder_set(fields, "deletion_time", text_time(facts->deleted_at));
  builder_set(fields, "project", value_string(PROJECT_ID));
  builder_set(fields, "stack_owner", NULL);
  builder_set(fields, "stack_user_project_id", NULL);
  builder_set(fields, "parent", facts->parent ? value_ref(facts->parent->row.uuid) : NULL);
  builder_set(fields, "tags", facts->parent ? NULL : value_ref(value_get(facts->options, "tags")));
}

/* Heat shows every parameter as the text that would give it. */
static Value *parameter_text(const Value *value, const Value *declaration) {
  const Value *type = either_key(declaration, "type", "Type");
  bool is_json = value_is_text(type, "json") || value_is_text(type, "Json");
  g_autoptr(GString) text = g_string_new(NULL);
  if (is_json && !value_is_text(value, ""))
    json_append(text, value, JSON_SPACED | JSON_ASCII);
  else if (value->kind != VALUE_LIST)
    text_append_plain(text, value);
  for (size_t i = 0; !is_json && value->kind == VALUE_LIST && i < value->length; i++)
    text_append_plain(i ? g_string_append_c(text, ',') : text, value_item(value, i));
  return value_derived(value_string_from(text), value);
}

static Value *parameter_texts(const StackFacts *facts) {
  const Value *declared = either_key(facts->document, "parameters", "Parameters");
  g_auto(Builder) texts = {0};
  if (value_get(facts->document, "HeatTemplateFormatVersion") ||
      value_get(facts->document, "AWSTemplateFormatVersion")) {
    Stack named = {.row = {.name = (Value *)facts->name, .uuid = (Value *)facts->uuid}};
    builder_set(&texts, "AWS::StackId", stack_arn(&named));
    builder_set(&texts, "AWS::StackName", value_ref(facts->name));
  } else {
    builder_set(&texts, "OS::stack_id", value_ref(facts->uuid));
    builder_set(&texts, "OS::stack_name", value_ref(facts->name));
    builder_set(&texts, "OS::project_id", value_string(PROJECT_ID));
  }
  for (size_t i = 0; i < value_count(facts->parameters); i++) {
    const Value *name = value_key(facts->parameters, i);
    g_autoptr(Value) value = without_unknowns(value_item(facts->parameters, i));
    builder_put(&texts, name, parameter_text(value, value_lookup(declared, name)));
  }
  return builder_map(&texts);
}

void shape_stack_options(Builder *fields, const Value *options) {
  builder_set(fields, "disable_rollback",
              value_boolean(!value_is_true(value_get(options, "rollback"))));
  builder_set(fields, "timeout_mins", value_ref(value_get(options, "timeout_mins")));
}

void shape_stack_details(Builder *fields, const StackFacts *facts) {
  builder_set(fields, "description", description_of(facts->document, "No description"));
  builder_set(fields, "template_description", description_of(facts->document, "No description"));
  builder_set(fields, "parameters", parameter_texts(facts));
  shape_stack_options(fields, facts->options);
  builder_set(fields, "capabilities", value_empty_list());
  builder_set(fields, "notification_topics", value_empty_list());
}

/* Outputs are not masked, as with `hearth outputs -f json`. Every other reply is. */
Value *shape_output(const StackRow *row, const Value *document, size_t index, bool has_value) {
  const Value *key = value_key(row->outputs, index);
  const Value *failure = value_lookup(row->output_errors, key);
  const Value *declaration = value_lookup(either_key(document, "outputs", "Outputs"), key);
  g_autoptr(Value) value = without_unknowns(value_item(row->outputs, index));
  g_auto(Builder) fields = {0};
  builder_set(&fields, "output_key", value_ref(key));
  builder_set(&fields, "description", description_of(declaration, "No description given"));
  if (has_value)
    builder_set(&fields, "output_value", value_with_secrecy(value, false));
  if (has_value && failure)
    builder_set(&fields, "output_error", value_ref(failure));
  return builder_map(&fields);
}

/* A group has no outputs; it stores its internal state in that column. */
size_t count_outputs(const StackRow *row) {
  return row->template_path ? value_count(row->outputs) : 0;
}

Value *shape_outputs(const StackRow *row, const Value *document, bool has_values) {
  g_auto(Builder) outputs = {0};
  for (size_t i = 0; i < count_outputs(row); i++)
    builder_add(&outputs, shape_output(row, document, i, has_values));
  return builder_list(&outputs);
}

Value *describe_stack(const Exchange *exchange, Extent extent, GError **error) {
  const StackView *view = &exchange->view;
  const Stack *stack = view->stack;
  g_autoptr(Value) options = stack_view_options(view, error);
  g_autoptr(Value) document =
      options && extent > IN_BRIEF ? stack_view_template(view, stack, error) : value_null();
  if (!options || !document)
    return NULL;
  Health health = stack_health(view, stack);
  StackFacts facts = {.name = stack->row.name,
                      .uuid = stack->row.uuid,
                      .options = options,
                      .parameters = stack->row.parameters,
                      .document = document,
                      .parent = stack->owner ? stack->owner->stack : NULL,
                      .created_at = health.created_at,
                      .updated_at = health.updated_at,
                      .deleted_at = view->deleted_at};
  g_auto(Builder) fields = {0};
  shape_stack(&fields, exchange, &facts);
  builder_set(&fields, "stack_status", value_string(status_name(health.status)));
  builder_set(&fields, "stack_status_reason", stack_reason(health.status, health.reason));
  if (extent >= IN_DETAIL)
    shape_stack_details(&fields, &facts);
  if (extent == WITH_OUTPUTS)
    builder_set(&fields, "outputs", shape_outputs(&stack->row, document, true));
  return builder_map(&fields);
}

Value *dependents_in(const Stack *stack) {
  g_autoptr(Graph) graph = stored_graph(stack, NULL, NULL);
  g_auto(Builder) all = {0};
  for (guint i = 0; i < stack->instances->len; i++) {
    Neighbours dependents = graph_needed_by(graph, i);
    g_auto(Builder) names = {0};
    for (size_t j = 0; j < dependents.count; j++) {
      const ResourceRow *row = &stack_instance(stack, dependents.nodes[j])->row;
      if (!row->retired && dependencies_hold(row->dependencies, stack_instance(stack, i)->row.id))
        builder_add(&names, value_ref(row->name));
    }
    builder_add(&all, builder_list(&names));
  }
  return builder_list(&all);
}

static Value *resource_links(const Exchange *exchange, const Instance *instance) {
  const Stack *child = instance->child;
  const StackRow *stack = &instance->stack->row;
  g_autofree char *outer = url_of_stack(exchange, stack->name, stack->uuid);
  g_autofree char *own = url_of_resource(outer, instance->row.name);
  g_autofree char *inner = child ? url_of_stack(exchange, child->row.name, child->row.uuid) : NULL;
  g_auto(Builder) links = {0};
  builder_add(&links, link_to("self", own));
  builder_add(&links, link_to("stack", outer));
  if (inner)
    builder_add(&links, link_to("nested", inner));
  return builder_list(&links);
}

void shape_resource(Builder *fields, const Exchange *exchange, const Instance *instance,
                    const Value *dependents) {
  const ResourceRow *row = &instance->row;
  Health health = instance_health(&exchange->view, instance);
  builder_set(fields, "resource_name", value_ref(row->name));
  builder_set(fields, "logical_resource_id", value_ref(row->name));
  builder_set(fields, "physical_resource_id", text_or(row->physical_id, ""));
  builder_set(fields, "resource_type", value_ref(row->type));
  builder_set(fields, "resource_status", value_string(status_name(health.status)));
  builder_set(fields, "resource_status_reason", text_or(health.reason, "state changed"));
  builder_set(fields, "creation_time", text_time(health.created_at));
  builder_set(fields, "updated_time", text_time(MAX(health.created_at, health.updated_at)));
  builder_set(fields, "required_by", value_ref(dependents));
  builder_set(fields, "links", resource_links(exchange, instance));
  if (instance->stack->owner)
    builder_set(fields, "parent_resource", value_ref(instance->stack->owner->row.name));
}
