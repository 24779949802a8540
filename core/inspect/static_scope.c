#include "core/inspect/static_scope.h"

#include "core/host/call.h"

static bool is_resource(void *data, const Value *name) {
  return value_lookup(((StaticScope *)data)->scope.tmpl->resource_names, name);
}

static bool admit(G_GNUC_UNUSED void *data, HearthCall *call, G_GNUC_UNUSED const Value *resource,
                  G_GNUC_UNUSED const Value *attribute) {
  return call_refuse(call, PROBLEM_UNKNOWN_RESOURCE, "only a run can read a resource");
}

static const Value *file(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *path) { return NULL; }

static Value *project_id(void *data) {
  const Stack *stack = ((StaticScope *)data)->stack;
  while (stack->owner)
    stack = stack->owner->stack;
  return stack->row.id ? stack_project_id(&stack->row) : value_unknown();
}

void static_scope_init(StaticScope *self, Engine *engine, const Template *tmpl,
                       const Value *parameters, Stack *stored) {
  static const ScopeHooks hooks = {is_resource, admit, file, project_id, NULL, NULL};
  self->stack = stored ? stack_ref(stored)
                       : stack_new(&(StackRow){.name = value_unknown(), .uuid = value_unknown()});
  self->scope = (Scope){.engine = engine,
                        .problems = diagnostics_new(),
                        .hooks = &hooks,
                        .data = self,
                        .stack = self->stack,
                        .dialect = &tmpl->dialect,
                        .source = tmpl->source,
                        .template_path = tmpl->path,
                        .parameters = parameters,
                        .mappings = tmpl->mappings,
                        .tmpl = tmpl};
}

void static_scope_clear(StaticScope *self) {
  scope_clear(&self->scope);
  g_clear_pointer(&self->scope.problems, diagnostics_free);
  g_clear_pointer(&self->stack, stack_unref);
}
