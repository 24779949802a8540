/* Logic, comparison, branching and contexts. */
#include "functions/yaql/library/library.h"

Obj *library_is_kind(G_GNUC_UNUSED Vm *vm, const Args *args) {
  return obj_boolean(obj_is(args->at[0], args->variant));
}

static Obj *equals(Vm *vm, const Args *args) {
  return obj_boolean(obj_equal(vm, args->at[0], args->at[1]) == args->variant);
}

static Obj *is_ordered(Vm *vm, const Args *args) {
  return obj_boolean(obj_order(vm, args->at[0], args->at[1]) & args->variant);
}

static Obj *has_truth(Vm *vm, const Args *args) {
  return obj_boolean(obj_truth(vm, args->at[0]) == args->variant);
}

/* The variant is the truth value that short-circuits. */
static Obj *short_circuit(Vm *vm, const Args *args) {
  return obj_truth(vm, args->at[0]) == args->variant ? args->at[0]
                                                     : eval_lambda(vm, args->at[1], NULL, NULL);
}

static Obj *switch_on_rules(Vm *vm, const Args *args) {
  for (size_t i = 0; i < args->rest->count; i++)
    if (eval_test(vm, args->rest->items[i], NULL))
      return eval_lambda(vm, args->rest->values[i], NULL, NULL);
  return obj_null();
}

static size_t first_true_case(Vm *vm, const Table *cases, size_t index) {
  while (index < cases->count && !eval_test(vm, cases->items[index], NULL))
    index++;
  return index;
}

static Obj *select_case(Vm *vm, const Args *args) {
  return obj_integer(vm, first_true_case(vm, args->rest, 0));
}

static Obj *next_true_case(Vm *vm, Stream *stream) {
  size_t index = first_true_case(vm, stream->args->rest, stream->index);
  stream->index = index + 1;
  return index < stream->args->rest->count ? obj_integer(vm, index) : NULL;
}

static Obj *select_all_cases(Vm *vm, const Args *args) {
  return stream_of_call(vm, args, next_true_case);
}

static Obj *next_truth(Vm *vm, Stream *stream) {
  const Table *cases = stream->args->rest;
  return (size_t)stream->index < cases->count
             ? obj_boolean(eval_test(vm, cases->items[stream->index++], NULL))
             : NULL;
}

static Obj *examine(Vm *vm, const Args *args) { return stream_of_call(vm, args, next_truth); }

static Obj *switch_case(Vm *vm, const Args *args) {
  const Table *cases = args->rest;
  uint64_t chosen = obj_size(args->at[0], 0);
  return cases->count ? eval_lambda(vm, cases->items[MIN(chosen, cases->count - 1)], NULL, NULL)
                      : obj_null();
}

static Obj *coalesce(Vm *vm, const Args *args) {
  Obj *result = obj_null();
  for (size_t i = 0; i < args->rest->count && result->kind == KIND_NULL; i++)
    result = eval_lambda(vm, args->rest->items[i], NULL, NULL);
  return result;
}

static Obj *context_value(Vm *vm, const Context *context) {
  return obj_new(vm, (Obj){.kind = KIND_CONTEXT, .context = context});
}

static Obj *let(Vm *vm, const Args *args) {
  return context_value(vm, context_with(vm, args->context, args->rest, args->keywords));
}

static Obj *unpack(Vm *vm, const Args *args) {
  const Table *names = args->rest;
  if (!names->count)
    return context_value(vm,
                         context_with(vm, args->context, stream_collect(vm, args->at[0]), NULL));
  Context *context = context_new(vm, args->context);
  Stream *items = stream_over(vm, args->at[0]);
  for (size_t i = 0; i < names->count; i++) {
    Obj *item = stream_next(vm, items);
    if (!item)
      vm_fail(vm, "unpack has %zu names, but only %zu items", names->count, i);
    Obj *name = names->items[i];
    context_set(vm, context,
                name->text[0] == '$' ? obj_string(vm, name->text + 1, name->length - 1) : name,
                item);
  }
  if (stream_next(vm, items))
    vm_fail(vm, "unpack has %zu names, but more items", names->count);
  return context_value(vm, context);
}

static Obj *define(Vm *vm, const Args *args) {
  Context *context = context_new(vm, args->context);
  Obj *lambda = args->at[1];
  if (lambda->kind == KIND_LAMBDA)
    lambda->context = context; /* so that it can call itself */
  context->definition = vm_new(vm, Definition, 1);
  *context->definition = (Definition){args->at[0], lambda};
  return context_value(vm, context);
}

static Obj *within_context(Vm *vm, const Args *args) {
  return eval_lambda_in(vm, args->at[1], args->at[0]->context);
}

static Obj *assert_that(Vm *vm, const Args *args) {
  Obj *value = stream_memorize(vm, args->at[0]);
  if (!eval_test(vm, args->at[1], value))
    vm_fail(vm, "an assertion failed%s%s", args->at[2] ? ": " : "",
            args->at[2] ? args->at[2]->text : "");
  return value;
}

static Obj *call_by_name(Vm *vm, const Args *args) {
  const Table *positional = obj_table(vm, args->at[1]);
  const Table *named = obj_table(vm, args->at[2]);
  Obj *receiver = args->at[3];
  Call call = {.name = args->at[0],
               .form = receiver ? AS_METHOD : AS_FUNCTION,
               .overloads = overload_find(args->at[0]->text, false),
               .context = args->context,
               .arguments = vm_new(vm, Argument, 1 + positional->count + named->count)};
  if (receiver)
    call.arguments[call.count++].value = receiver;
  for (size_t i = 0; i < positional->count; i++)
    call.arguments[call.count++].value = positional->items[i];
  for (size_t i = 0; i < named->count; i++)
    call.arguments[call.count++] =
        (Argument){.keyword = text_of(vm, named->items[i]), .value = named->values[i]};
  vm_enter(vm);
  Obj *result = call_dispatch(vm, &call);
  vm_leave(vm);
  return result;
}

const Builtin library_control[] = {
    OPERATOR("=", "left:any right:any", equals, true),
    OPERATOR("!=", "left:any right:any", equals, false),
    OPERATOR("<", "left:any right:any", is_ordered, ORDER_LESS),
    OPERATOR("<=", "left:any right:any", is_ordered, ORDER_LESS | ORDER_SAME),
    OPERATOR(">", "left:any right:any", is_ordered, ORDER_GREATER),
    OPERATOR(">=", "left:any right:any", is_ordered, ORDER_GREATER | ORDER_SAME),
    OPERATOR("and", "left:any right:lambda", short_circuit, false),
    OPERATOR("or", "left:any right:lambda", short_circuit, true),
    OPERATOR("not", "arg:any", has_truth, false),
    OPERATOR("->", "left:context right:lambda", within_context),
    FUNCTION("bool", "value:any", has_truth, true),
    FUNCTION("isBoolean", "value:any", library_is_kind, KIND_BOOLEAN),
    FUNCTION("switch", "*:rule", switch_on_rules),
    FUNCTION("selectCase", "*:lambda", select_case),
    FUNCTION("selectAllCases", "*:lambda", select_all_cases),
    FUNCTION("examine", "*:lambda", examine),
    METHOD("switchCase", "case:int *:lambda", switch_case),
    FUNCTION("coalesce", "*:lambda", coalesce),
    FUNCTION("let", "*:any **", let),
    FUNCTION("with", "*:any", let),
    METHOD("unpack", "sequence:collection *:string", unpack),
    FUNCTION("def", "name:string func:lambda", define),
    METHOD("assert", "obj:any condition:lambda message:string=", assert_that),
    FUNCTION("call", "name:string args:list kwargs:dict receiver:any=", call_by_name),
    {0},
};
