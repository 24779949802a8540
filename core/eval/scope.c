#include "core/eval/function_call.h"

#include "base/suggest.h"
#include "base/text.h"
#include "core/eval/attributes.h"

enum { DEEPEST_EVALUATION = 2 * LIMIT_DEEPEST_VALUE }; /* calls and the conditions that they name */

typedef struct ConditionResult {
  const Value *value;
  Diagnostic *failure;
  bool is_running;
} ConditionResult;

void scope_clear(Scope *scope) {
  for (size_t i = 0; scope->conditions && i < scope->tmpl->condition_names->length; i++)
    diagnostic_free(scope->conditions[i].failure);
  g_clear_pointer(&scope->conditions, g_free);
  g_clear_pointer(&scope->parent, parent_unref);
  g_clear_pointer(&scope->refused, g_hash_table_unref);
}

/* As in "properties.host.get_attr". */
static char *label_of(const Scope *scope, const Value *node) {
  g_autofree char *path = scope->subject ? node_path(scope->subject, node) : NULL;
  bool has_path = path && *path;
  if (scope->label && has_path)
    return g_strconcat(scope->label, ".", path, NULL);
  return g_strdup(has_path ? path : scope->label);
}

G_GNUC_PRINTF(4, 5)
static Value *complain(Scope *scope, Problem problem, const Value *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *label = label_of(scope, node);
  diagnostics_error(scope->problems, problem, (Place){scope->source, node}, "%s%s%s",
                    label ? label : "", label ? ": " : "", text);
  return value_unknown();
}

static Value *refuse_call(Scope *scope, const Expr *expr) {
  const Value *name = value_key(expr->node, 0);
  return complain(scope, PROBLEM_FUNCTION, name, "the function %s %s", value_text(name),
                  expr->refusal);
}

static Value *within_limits(Scope *scope, Value *value, const Value *node) {
  const uint64_t steps_in_a_call = 10;
  g_autofree char *excess = limits_check_value(engine_limits(scope->engine), value);
  if (!excess)
    excess = budget_spend(&scope->engine->budget, steps_in_a_call, 0);
  if (excess)
    value_replace(&value, complain(scope, PROBLEM_LIMIT, node, "%s", excess));
  return value;
}

static void start_call(HearthCall *call, FunctionCall *context, Scope *scope, const Expr *expr) {
  const Function *function = expr->function;
  *context = (FunctionCall){scope, expr->parts[0], expr->node, NULL};
  scope->is_impure |= function->plugin->path && !(function->api.flags & HEARTH_FUNCTION_PURE);
  call_init(call, &scope->engine->config.settings, function->plugin, PROBLEM_FUNCTION);
  call->callee = function->api.name;
  call->place = (Place){scope->source, expr->node};
  call->function = context;
}

static void finish_call(HearthCall *call, Scope *scope, const Expr *expr) {
  if (!call->failure && !call->warnings)
    return;
  g_autofree char *label = label_of(scope, value_key(expr->node, 0));
  call_report(call, (Place){scope->source, expr->node},
              label ? label : value_text(value_key(expr->node, 0)), scope->problems);
}

static Value *evaluate_call(Scope *scope, const Expr *expr) {
  const HearthFunction *api = &((const Function *)expr->function)->api;
  bool is_lazy = api->flags & HEARTH_FUNCTION_LAZY;
  bool handles_unknown = api->flags & HEARTH_FUNCTION_HANDLES_UNKNOWN;
  if (scope->refused && g_hash_table_contains(scope->refused, expr))
    return value_unknown();
  /* Evaluates the real arguments: the outline's placeholders would pass for a preview's
   * unknowns. */
  g_autoptr(Value) arguments =
      is_lazy ? value_ref(expr->parts[0]->node) : scope_evaluate(scope, expr->parts[0]);
  if (!handles_unknown && value_has_unknown(arguments))
    return value_unknown();

  g_auto(HearthCall) call;
  FunctionCall context;
  start_call(&call, &context, scope, expr);
  if (scope->trace && call.plugin->path && !call.plugin->is_bundled) {
    g_autoptr(Value) key = value_string(TRACE_OF_PLUGIN);
    value_replace(scope->trace, value_map_with(*scope->trace, key, value_boolean(false)));
  }
  const Value *result = call_run(
      &call, &(Callback){.evaluate = api->evaluate, .value = arguments ? arguments : value_null()});
  if (!result)
    call_refuse(&call, PROBLEM_PLUGIN, "the function gave neither a result nor an error");
  finish_call(&call, scope, expr);
  scope->may_omit = context.omitted && value_is(result, VALUE_UNKNOWN);
  if (call.failure || (call.met_unknown && !handles_unknown))
    return value_unknown();
  return result == context.omitted ? NULL : within_limits(scope, value_ref(result), expr->node);
}

static Value *evaluate_container(Scope *scope, const Expr *expr) {
  g_auto(Builder) parts = {0};
  uint64_t weight = 0;
  bool may_shift = false; /* the later items of a list */
  for (size_t i = 0; i < expr->node->length && weight <= engine_limits(scope->engine)->value_bytes;
       i++) {
    scope->may_omit = false;
    Value *part = scope_evaluate(scope, expr->parts[i]);
    may_shift |= scope->may_omit && expr->node->kind == VALUE_LIST;
    if (!part)
      continue;
    if (expr->node->kind == VALUE_MAP)
      builder_add(&parts, value_ref(value_key(expr->node, i)));
    builder_add(&parts, part);
    weight += value_weight(part);
  }
  scope->may_omit = false;
  return may_shift ? value_unknown()
                   : within_limits(scope, builder_like(&parts, expr->node), expr->node);
}

static bool is_each_argument(const Value *argument) {
  if (!argument)
    return false;
  const Value *first =
      argument->kind == VALUE_LIST && argument->length ? value_item(argument, 0) : argument;
  return value_is_text(argument, "key") || value_is_text(first, "value") ||
         value_is(first, VALUE_UNKNOWN);
}

static Value *refuse_each(Scope *scope, const Expr *expr) {
  return complain(scope, PROBLEM_FUNCTION, value_key(expr->node, 0),
                  "it takes key, value, or a list of value and the keys inside it");
}

/* As with get_attr, a path that leads nowhere gives null. */
static Value *evaluate_each(Scope *scope, const Expr *expr) {
  g_autoptr(Value) argument = scope_evaluate(scope, expr->parts[0]);
  if (!is_each_argument(argument))
    return refuse_each(scope, expr);
  if (!scope->each || value_has_unknown(argument))
    return value_unknown();
  if (value_is_text(argument, "key"))
    return value_ref(scope->each->key);
  scope->each->is_value_read = true;
  return value_is(argument, VALUE_LIST)
             ? value_derived(value_along(scope->each->value, argument, 1), argument)
             : value_ref(scope->each->value);
}

Value *scope_evaluate(Scope *scope, const Expr *expr) {
  if (!expr || expr->kind == EXPR_LITERAL)
    return expr ? value_ref(expr->node) : NULL;
  if (expr->kind == EXPR_REFUSED)
    return refuse_call(scope, expr);
  if (scope->depth >= DEEPEST_EVALUATION)
    return complain(scope, PROBLEM_LIMIT, expr->node, "conditions refer to each other too deeply");
  scope->depth++;
  Value *value = expr->kind == EXPR_CALL   ? evaluate_call(scope, expr)
                 : expr->kind == EXPR_EACH ? evaluate_each(scope, expr)
                                           : evaluate_container(scope, expr);
  scope->depth--;
  return value;
}

static void check_call(Scope *scope, const Expr *expr) {
  const HearthFunction *api = &((const Function *)expr->function)->api;
  if (!(api->flags & HEARTH_FUNCTION_LAZY) || !api->check)
    scope_check(scope, expr->parts[0]);
  if (!api->check)
    return;
  g_auto(HearthCall) call;
  FunctionCall context;
  start_call(&call, &context, scope, expr);
  call_run(&call, &(Callback){.check = api->check, .value = expr->parts[0]->outline});
  call.failed_on_known = call.failure; /* a check expects unknowns, so its failure counts */
  if (call.failure && !scope->refused)
    scope->refused = g_hash_table_new(NULL, NULL);
  if (call.failure)
    g_hash_table_add(scope->refused, (gpointer)expr);
  finish_call(&call, scope, expr);
}

void scope_check(Scope *scope, const Expr *expr) {
  if (!expr)
    return;
  bool was_checking = scope->is_checking;
  scope->is_checking = true;
  if (expr->kind == EXPR_CALL)
    check_call(scope, expr);
  else if (expr->kind == EXPR_REFUSED)
    refuse_call(scope, expr);
  else if (expr->kind == EXPR_EACH && !is_each_argument(expr->parts[0]->outline))
    refuse_each(scope, expr);
  else if (expr->kind == EXPR_EACH)
    scope_check(scope, expr->parts[0]);
  for (size_t i = 0; expr->kind == EXPR_CONTAINER && i < expr->node->length; i++)
    scope_check(scope, expr->parts[i]);
  scope->is_checking = was_checking;
}

static void run_condition(Scope *scope, size_t index, ConditionResult *result) {
  const Expr *expr = scope->tmpl->conditions[index];
  g_autoptr(Diagnostics) problems = diagnostics_new();
  Scope outer = *scope;
  scope->problems = problems;
  scope->subject = scope->tmpl->condition_names;
  scope->label = "conditions";
  result->is_running = true;
  g_autoptr(Value) value = scope_evaluate(scope, expr);
  result->is_running = false;
  if (!value_is(value, VALUE_BOOLEAN) && !value_is(value, VALUE_UNKNOWN))
    complain(scope, PROBLEM_CONDITION, expr->node, "a condition must be true or false, not %s",
             text_kind(value ? value : value_null()));
  result->value =
      value_is(value, VALUE_BOOLEAN) ? value_boolean(value->as.boolean) : value_unknown();
  for (guint i = 0; !result->failure && i < problems->items->len; i++)
    if (!((Diagnostic *)problems->items->pdata[i])->is_warning)
      result->failure = diagnostic_copy(problems->items->pdata[i]);
  scope->problems = outer.problems;
  scope->subject = outer.subject;
  scope->label = outer.label;
  diagnostics_move(scope->problems, problems, NULL);
}

const Value *scope_condition(Scope *scope, const Value *name, const Value *written) {
  if (name->kind == VALUE_BOOLEAN || name->kind == VALUE_NULL)
    return value_boolean(name->kind == VALUE_NULL || name->as.boolean);
  if (name->kind == VALUE_UNKNOWN)
    return value_unknown();
  const Value *names = scope->tmpl ? scope->tmpl->condition_names : scope->stack->row.conditions;
  ptrdiff_t index = value_find(names, name);
  if (index < 0) {
    g_autofree char *shown = text_describe(name);
    g_autofree char *guess =
        suggest_from(name->kind == VALUE_STRING ? value_text(name) : "", names);
    return complain(scope, PROBLEM_CONDITION, written, "%s is no condition of this template%s",
                    shown, guess);
  }
  if (!scope->tmpl)
    return value_item(names, index);

  if (!scope->conditions)
    scope->conditions = g_new0(ConditionResult, names->length);
  ConditionResult *result = &scope->conditions[index];
  if (result->is_running)
    return complain(scope, PROBLEM_CONDITION, written, "the condition \"%s\" depends on itself",
                    value_text(name));
  if (!result->value)
    run_condition(scope, index, result);
  else if (result->failure)
    diagnostics_add(scope->problems, diagnostic_copy(result->failure));
  return result->value;
}

const Value *scope_test(Scope *scope, const Expr *condition) {
  scope_check(scope, condition);
  g_autoptr(Value) name = scope_evaluate(scope, condition);
  return name ? scope_condition(scope, name, condition->node) : value_boolean(true);
}

Value *scope_parameter(const Scope *scope, const Value *name) {
  const StackRow *row = &scope->stack->row;
  const Value *declared = value_lookup(scope->parameters, name);
  bool is_hot = scope->dialect->format == FORMAT_HOT;
  if (declared)
    return value_ref(declared);
  if (value_is_text(name, is_hot ? "OS::stack_name" : "AWS::StackName"))
    return value_ref(row->name);
  if (value_is_text(name, is_hot ? "OS::stack_id" : "AWS::StackId"))
    return is_hot ? value_ref(row->uuid) : stack_arn(scope->stack);
  if (value_is_text(name, is_hot ? PROJECT_ID_PARAMETER : "AWS::Region"))
    return is_hot ? scope->hooks->project_id(scope->data) : value_string("ap-southeast-1");
  return NULL;
}
