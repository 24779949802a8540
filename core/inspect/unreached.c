#include "core/inspect/unreached.h"

#include "core/host/containers.h"
#include "core/inspect/static_scope.h"

/* False if everything was deployed, or if a delete or a rollback explains what is missing. */
static bool may_have_unreached(const StackView *view, const Stack *stack) {
  const StackRow *root = &view->root->row;
  Status status = view->root_health.status;
  if (status.verb == VERB_DELETE || status.verb == VERB_ROLLBACK)
    return false;
  for (; stack->owner; stack = stack->owner->stack)
    if (stack->owner->row.status.verb == VERB_DELETE)
      return false;
  return status.phase != PHASE_COMPLETE || status.verb == VERB_CHECK ||
         root->input_id != root->settled_input_id;
}

static const Value *type_of_member(const ResourceRow *owner, const Value *name, size_t index) {
  const Value *chained = value_get(owner->properties, "resources");
  switch (container_of(owner->implementation)) {
  case CONTAINER_GROUP:
    return value_get(value_get(owner->properties, "resource_def"), "type");
  case CONTAINER_SCALING:
    return value_get(value_get(owner->properties, "resource"), "type");
  case CONTAINER_CHAIN:
    return index < value_count(chained) ? value_item(chained, index) : NULL;
  case CONTAINER_EACH:
    return value_get(value_lookup(value_get(owner->properties, EACH_MEMBERS), name), "type");
  default:
    return NULL;
  }
}

static Value *unreached_members(const Stack *stack) {
  const Value *names = value_get(stack->row.outputs, GROUP_MEMBERS);
  g_auto(Builder) found = {0};
  for (size_t i = 0; i < value_count(names); i++) {
    const Value *type = type_of_member(&stack->owner->row, value_item(names, i), i);
    if (value_is(type, VALUE_STRING) && !stack_current(stack, value_item(names, i)))
      builder_put(&found, value_item(names, i), value_ref(type));
  }
  return builder_map(&found);
}

/* One whose condition cannot be worked out here is left out. */
static Value *unreached_resources(Engine *engine, Stack *stack, const Value *document) {
  const char *path = value_text(stack->row.template_path);
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  g_autoptr(Source) source = source_new(path, "", 0, &(Mark){0});
  g_autoptr(Template) tmpl = template_new(path, source, document, &engine->host->vocabulary,
                                          engine_limits(engine), ignored);
  if (!tmpl)
    return value_empty_map();
  g_auto(StaticScope) outside = {0};
  static_scope_init(&outside, engine, tmpl, stack->row.parameters, stack);
  g_auto(Builder) found = {0};
  for (size_t i = 0; i < tmpl->resource_names->length; i++) {
    const Definition *resource = &tmpl->resources[i];
    if (!resource->is_broken && !stack_current(stack, resource->name) &&
        value_is_true(scope_test(&outside.scope, resource->condition)))
      builder_put(&found, resource->name,
                  resource->for_each ? value_string(FOR_EACH_TYPE) : value_ref(resource->type));
  }
  return builder_map(&found);
}

static bool has_all_of(const Stack *stack, const Value *resources) {
  for (size_t i = 0; value_is(resources, VALUE_MAP) && i < resources->length; i++)
    if (!stack_current(stack, value_key(resources, i)))
      return false;
  return true;
}

Value *stack_view_unreached(const StackView *view, Stack *stack, GError **error) {
  if (!may_have_unreached(view, stack))
    return value_empty_map();
  if (stack->owner && !stack->row.template_path)
    return unreached_members(stack);
  g_autoptr(Value) document = stack_view_template(view, stack, error);
  if (!document)
    return NULL;
  return has_all_of(stack, either_key(document, "resources", "Resources"))
             ? value_empty_map()
             : unreached_resources(view->engine, stack, document);
}
