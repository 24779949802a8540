/* The host functions through which a template function sees its stack. */
#include "core/eval/function_call.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "core/eval/attributes.h"
#include "core/state/load.h"
#include "templates/input.h"

static Scope *scope_of(HearthCall *call) {
  if (!call->function)
    call_refuse(call, PROBLEM_PLUGIN,
                "the plugin used a host function that is only for template functions");
  return call->function ? call->function->scope : NULL;
}

/* Returns the scope if `name` is a known string. Using a name does not count as reading it. */
static Scope *scope_for(HearthCall *call, const Value *name, const char *what) {
  call->met_unknown |= value_has_unknown(name);
  if (!name || value_has_unknown(name))
    return NULL;
  if (!call->failure)
    call->blamed = name;
  if (name->kind == VALUE_STRING)
    return scope_of(call);
  call_refuse(call, PROBLEM_FUNCTION, "the name of %s must be a string, not %s", what,
              text_kind(name));
  return NULL;
}

static const Value *answer(HearthCall *call, const Scope *scope, const Value *name, Value *value) {
  if (scope->trace && !value_is_true(value_lookup(*scope->trace, name)))
    value_replace(scope->trace,
                  value_map_with(*scope->trace, name, value_boolean(value_has_unknown(value))));
  if (!call->failure)
    call->blamed = NULL;
  return call_keep(call, value);
}

static const Value *api_parameter(HearthCall *call, const Value *name) {
  const Scope *scope = scope_for(call, name, "a parameter");
  if (!scope)
    return NULL;
  Value *value = scope_parameter(scope, name);
  if (value)
    return answer(call, scope, name, value);
  g_autofree char *shown = text_describe(name);
  g_autofree char *guess = suggest_from(value_text(name), scope->parameters);
  return call_refuse(call, PROBLEM_UNKNOWN_PARAMETER, "%s is no parameter of this template%s",
                     shown, guess);
}

static int32_t api_is_resource(HearthCall *call, const Value *name) {
  const Scope *scope = scope_of(call);
  return scope && value_is(name, VALUE_STRING) && scope->hooks->is_resource(scope->data, name);
}

/* Heat validates an output's get_attr in advance, but a bad get_resource fails only that output. */
static bool is_checked_late(const HearthCall *call, const Scope *scope) {
  return scope->is_checking_output && g_str_equal(call->callee, "get_resource");
}

static void api_depend(HearthCall *call, const Value *resource, const Value *attribute) {
  const Scope *scope = scope_for(call, resource, "a resource");
  if (scope && !is_checked_late(call, scope))
    scope->hooks->admit(scope->data, call, resource,
                        value_has_unknown(attribute) ? NULL : attribute);
}

/* Without a `path`, the reference. */
static const Value *ask_resource(HearthCall *call, const Value *name, const Value *path) {
  const Scope *scope = scope_for(call, name, "a resource");
  const Value *attribute = value_count(path) ? value_item(path, 0) : NULL;
  call->met_unknown |= value_has_unknown(path);
  if (!scope || value_has_unknown(path) || !scope->hooks->admit(scope->data, call, name, attribute))
    return NULL;
  if (scope->is_checking)
    return value_unknown();

  g_autoptr(GError) error = NULL;
  Viewer viewer = {scope->hooks->see, scope->hooks->note_read, scope->data};
  Instance *instance = NULL;
  Value *value = NULL;
  if (stack_find(scope->stack, name, &instance, &error) && instance)
    value = path ? instance_attribute(instance, path, viewer, &error)
                 : instance_reference(instance, viewer, &error);
  if (value)
    return answer(call, scope, name, value);
  if (!error) {
    g_autofree char *shown = text_describe(name);
    return call_refuse(call, PROBLEM_UNKNOWN_RESOURCE, "%s is no resource of this stack", shown);
  }
  call->blamed = attribute;
  return call_refuse(call,
                     error->code == ERROR_NOT_FOUND ? PROBLEM_UNKNOWN_ATTRIBUTE : PROBLEM_FUNCTION,
                     "%s", error->message);
}

static const Value *api_reference(HearthCall *call, const Value *resource) {
  return ask_resource(call, resource, NULL);
}

static const Value *api_attribute(HearthCall *call, const Value *resource, const Value *path) {
  if (path && path->kind != VALUE_LIST && call_reads(call, path, false))
    return call_refuse(call, PROBLEM_PLUGIN, "an attribute's path must be a list");
  return value_is(path, VALUE_LIST) ? ask_resource(call, resource, path) : NULL;
}

static const Value *api_file(HearthCall *call, const Value *name) {
  const Scope *scope = scope_for(call, name, "a file");
  if (!scope)
    return NULL;
  g_autofree char *path =
      scope->template_path ? input_resolve(scope->template_path, name, NULL) : NULL;
  const Value *content = path ? scope->hooks->file(scope->data, path) : NULL;
  g_autofree char *shown = content ? NULL : text_describe(name);
  g_autoptr(Value) traced = content && scope->trace ? value_string(path) : NULL;
  if (traced)
    value_replace(scope->trace, value_map_with(*scope->trace, traced, value_boolean(false)));
  const char *why =
      path && path_is_in_request(path)
          ? "is not among the files that were sent"
          : "was not gathered with the template; its name must be spelt out after get_file";
  return content ? content : call_refuse(call, PROBLEM_FILE, "the file %s %s", shown, why);
}

static const Value *api_mappings(HearthCall *call) {
  const Scope *scope = scope_of(call);
  return !scope ? NULL : scope->mappings ? scope->mappings : value_empty_map();
}

static const Value *api_condition(HearthCall *call, const Value *name) {
  Scope *scope = scope_of(call);
  if (!scope || !name)
    return NULL;
  return scope_condition(scope, name, call->function->written);
}

/* NULL if there is none, and if it is plain data: then `*literal` is set. */
static const Expr *argument_at(const HearthCall *call, size_t index, const Value **literal) {
  const Expr *whole = call->function->argument;
  *literal = NULL;
  if (index == HEARTH_WHOLE)
    return whole;
  if (whole->node->kind != VALUE_LIST || index >= whole->node->length)
    return NULL;
  if (whole->kind == EXPR_CONTAINER)
    return whole->parts[index];
  *literal = value_item(whole->node, index);
  return NULL;
}

static const Value *api_omit(HearthCall *call) {
  if (scope_of(call) && !call->function->omitted)
    call->function->omitted = call_keep(call, value_marked(value_null(), (Mark){0}));
  return call->function ? call->function->omitted : NULL;
}

static const Value *api_argument(HearthCall *call, size_t index) {
  Scope *scope = scope_of(call);
  const Value *literal = NULL;
  const Expr *expr = scope ? argument_at(call, index, &literal) : NULL;
  if (!expr)
    return literal;
  const Value *value = call_keep(call, scope_evaluate(scope, expr));
  return value ? value : api_omit(call);
}

static void api_check_argument(HearthCall *call, size_t index) {
  Scope *scope = scope_of(call);
  const Value *literal;
  if (scope && scope->is_checking)
    scope_check(scope, argument_at(call, index, &literal));
}

static void api_impure(HearthCall *call) {
  Scope *scope = scope_of(call);
  if (scope)
    scope->is_impure = true;
}

/* A stack that uses the proxy depends on more than its parameters, so it is never skipped. */
static const Parent *api_parent(HearthCall *call) {
  api_impure(call);
  const Scope *scope = scope_of(call);
  return scope ? scope->parent : NULL;
}

static Value *definition_field(const ResourceRow *row, int32_t field) {
  switch (field) {
  case HEARTH_FIELD_NAME:
    return value_ref(row->name);
  case HEARTH_FIELD_TYPE:
    return value_ref(row->type);
  case HEARTH_FIELD_PROPERTIES:
    return row->properties ? value_ref(row->properties) : value_empty_map();
  case HEARTH_FIELD_DELETION_POLICY:
    return row->deletion_policy ? value_ref(row->deletion_policy) : value_string("Delete");
  case HEARTH_FIELD_UPDATE_POLICY:
    return row->update_policy ? value_ref(row->update_policy) : value_empty_map();
  default:
    return NULL;
  }
}

static Value *read_parent_field(Parent *parent, int32_t field, GError **error) {
  if (field == HEARTH_FIELD_METADATA)
    return parent_metadata(parent, error);
  if (field == HEARTH_FIELD_PATH)
    return value_ref(parent_path(parent, error));
  const ResourceRow *row = parent_definition(parent, error);
  return row ? definition_field(row, field) : NULL;
}

/* These two cast const away: the proxy caches, though the plugin's handle is constant. */
static const Value *api_parent_field(HearthCall *call, const Parent *handle, int32_t field) {
  g_autoptr(GError) error = NULL;
  Value *value = handle ? read_parent_field((Parent *)handle, field, &error) : NULL;
  return error ? call_refuse(call, PROBLEM_FUNCTION, "%s", error->message) : call_keep(call, value);
}

static const Parent *api_parent_of(HearthCall *call, const Parent *handle) {
  g_autoptr(GError) error = NULL;
  const Parent *outer = handle ? parent_outer((Parent *)handle, &error) : NULL;
  if (error)
    call_refuse(call, PROBLEM_FUNCTION, "%s", error->message);
  return outer;
}

void function_api_fill(HearthHost *api) {
  api->parameter = api_parameter;
  api->is_resource = api_is_resource;
  api->depend = api_depend;
  api->reference = api_reference;
  api->attribute = api_attribute;
  api->file = api_file;
  api->mappings = api_mappings;
  api->condition = api_condition;
  api->argument = api_argument;
  api->check_argument = api_check_argument;
  api->omit = api_omit;
  api->parent = api_parent;
  api->parent_field = api_parent_field;
  api->parent_of = api_parent_of;
  api->impure = api_impure;
}
