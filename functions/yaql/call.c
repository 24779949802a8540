/* Chooses among the functions of one name: first by the shape of the call, so that a lambda is
 * never evaluated as an argument, and then by the kinds of the arguments. */
#include "functions/yaql/eval.h"
#include "functions/yaql/text.h"

#include <string.h>

enum { NOWHERE = -1, IN_REST = -2, IN_KEYWORDS = -3 };

static const Node *rule_of(const Argument *argument) {
  return argument->node && argument->node->kind == NODE_RULE ? argument->node : NULL;
}

static Obj *keyword_of(const Argument *argument) {
  const Node *rule = rule_of(argument);
  if (!rule)
    return argument->keyword;
  return rule->parts[0]->kind == NODE_WORD ? rule->parts[0]->constant : NULL;
}

static int place_of_keyword(const Overload *overload, const Obj *keyword) {
  for (size_t i = 0; i < overload->count; i++) {
    const Parameter *parameter = &overload->parameters[i];
    if (parameter->name_length == keyword->length &&
        !memcmp(parameter->name, keyword->text, keyword->length))
      return (int)i;
  }
  return overload->takes_keywords ? IN_KEYWORDS : NOWHERE;
}

/* The number of the parameter that takes argument `index`, or where else it goes. */
static int place_of(const Overload *overload, const Argument *argument, size_t index) {
  if (overload->takes_rules && rule_of(argument))
    return IN_REST;
  if (rule_of(argument) || argument->keyword) {
    const Obj *keyword = keyword_of(argument);
    return keyword ? place_of_keyword(overload, keyword) : NOWHERE;
  }
  if (index < overload->count)
    return (int)index;
  bool is_given = argument->node || argument->value;
  return overload->rest.kinds && !overload->takes_rules && is_given ? IN_REST : NOWHERE;
}

static bool has_shape(const Call *call, const Overload *overload) {
  unsigned filled = 0;
  for (size_t i = 0; i < call->count; i++) {
    const Argument *argument = &call->arguments[i];
    int place = place_of(overload, argument, i);
    if (place == NOWHERE || (place >= 0 && (filled & 1U << place)))
      return false;
    if (place >= 0 && argument->value &&
        !obj_is(argument->value, overload->parameters[place].kinds))
      return false;
    if (place >= 0 && (argument->node || argument->value))
      filled |= 1U << place;
  }
  for (size_t i = 0; i < overload->count; i++)
    if (!overload->parameters[i].is_optional && !(filled & 1U << i))
      return false;
  return true;
}

static Obj *lambda_of(Vm *vm, const Node *node, const Context *context) {
  return obj_new(vm, (Obj){.kind = KIND_LAMBDA, .body = node, .context = context});
}

/* What `parameter` receives, or NULL if it is of the wrong kind. Nothing is evaluated twice. */
static Obj *value_for(Vm *vm, const Call *call, Argument *argument, const Parameter *parameter) {
  if (!argument->value) {
    const Node *rule = rule_of(argument);
    const Node *node = rule ? rule->parts[1] : argument->node;
    if (parameter->is_lazy)
      return lambda_of(vm, node, call->context);
    argument->value = eval_node(vm, node, call->context);
  }
  Obj *value = argument->value;
  if (!obj_is(value, parameter->kinds))
    return NULL;
  return parameter->kinds != ~0U && obj_is(value, KINDS_SCALAR) ? obj_read(vm, value) : value;
}

static bool bind_argument(Vm *vm, const Call *call, const Overload *overload, size_t index,
                          Args *args) {
  static const Parameter anything = {.kinds = ~0U};
  Argument *argument = &call->arguments[index];
  int place = place_of(overload, argument, index);
  if (!argument->node && !argument->value)
    return true;
  const Node *rule = rule_of(argument);
  if (rule && overload->takes_rules) {
    table_append_entry(vm, args->rest, lambda_of(vm, rule->parts[0], call->context),
                       lambda_of(vm, rule->parts[1], call->context));
    return true;
  }
  const Parameter *parameter = place == IN_REST       ? &overload->rest
                               : place == IN_KEYWORDS ? &anything
                                                      : &overload->parameters[place];
  Obj *value = value_for(vm, call, argument, parameter);
  if (!value)
    return false;
  if (place == IN_REST)
    table_append(vm, args->rest, value);
  else if (place == IN_KEYWORDS)
    table_put(vm, args->keywords, keyword_of(argument), value);
  else
    args->at[place] = value;
  return true;
}

static bool bind_all(Vm *vm, const Call *call, const Overload *overload, Args *args) {
  if (!has_shape(call, overload))
    return false;
  *args = (Args){.context = call->context, .variant = overload->builtin->variant};
  if (overload->rest.kinds)
    args->rest = table_new(vm, call->count);
  if (overload->takes_keywords)
    args->keywords = table_new(vm, 0);
  for (size_t i = 0; i < call->count; i++)
    if (!bind_argument(vm, call, overload, i, args))
      return false;
  return true;
}

static const char *describe_arguments(Vm *vm, const Call *call) {
  Text text = {0};
  for (size_t i = 0; i < call->count; i++) {
    const Argument *argument = &call->arguments[i];
    text_add(vm, &text, i ? ", " : "");
    if (keyword_of(argument)) {
      text_add_string(vm, &text, keyword_of(argument));
      text_add(vm, &text, " => ");
    }
    text_add(vm, &text, argument->value ? obj_kind_name(argument->value) : "...");
  }
  return text_finish(vm, &text)->text;
}

static G_NORETURN void fail_to_match(Vm *vm, const Call *call) {
  const char *name = call->name->text;
  if (!call->overloads)
    vm_fail(vm, "there is no function or method '%s'", name);
  if (call->form == AS_OPERATOR)
    vm_fail(vm, "the operator %s does not take (%s)", name, describe_arguments(vm, call));
  Text forms = {0};
  for (const Overload *overload = call->overloads; overload; overload = overload->next) {
    if (overload->builtin->forms & call->form) {
      text_add(vm, &forms, forms.length ? ") or (" : "");
      text_add(vm, &forms, *overload->builtin->signature ? overload->builtin->signature : " ");
    }
  }
  if (!forms.length && call->form == AS_METHOD)
    vm_fail(vm, "'%s' is a function, not a method: it cannot follow a dot", name);
  if (!forms.length)
    vm_fail(vm, "'%s' is a method, not a function: it must follow a value and a dot", name);
  vm_fail(vm, "'%s' does not take (%s); it takes (%s)", name, describe_arguments(vm, call),
          text_finish(vm, &forms)->text);
}

static Obj *run_definition(Vm *vm, const Call *call, Obj *lambda) {
  static const Builtin builtin = {.forms = AS_FUNCTION};
  static const Overload any = {.builtin = &builtin, .rest = {.kinds = ~0U}, .takes_keywords = true};
  Args args;
  if (!bind_all(vm, call, &any, &args))
    vm_fail(vm, "'%s' does not take (%s)", call->name->text, describe_arguments(vm, call));
  const Context *outer = lambda->kind == KIND_LAMBDA ? lambda->context : NULL;
  return eval_lambda_in(vm, lambda, context_with(vm, outer, args.rest, args.keywords));
}

Obj *call_dispatch(Vm *vm, const Call *call) {
  vm_spend(vm, 1 + call->count);
  for (const Context *at = call->context; at && call->form == AS_FUNCTION; at = at->parent) {
    vm_spend(vm, 1);
    if (at->definition && obj_equal(vm, at->definition->name, call->name))
      return run_definition(vm, call, at->definition->lambda);
  }
  Args args;
  for (const Overload *overload = call->overloads; overload; overload = overload->next)
    if ((overload->builtin->forms & call->form) && bind_all(vm, call, overload, &args))
      return overload->builtin->run(vm, &args);
  fail_to_match(vm, call);
}
