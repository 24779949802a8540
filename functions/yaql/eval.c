#include "functions/yaql/eval.h"

#include "functions/yaql/calendar.h"
#include "functions/yaql/integer.h"
#include "functions/yaql/stream.h"
#include "functions/yaql/text.h"

Context *context_new(Vm *vm, const Context *parent) {
  Context *context = vm_new(vm, Context, 1);
  context->parent = parent;
  return context;
}

static bool is_named(const Obj *name, char digit) {
  return name->length == 1 && name->text[0] == digit;
}

void context_set(Vm *vm, Context *context, Obj *name, Obj *value) {
  if (is_named(obj_read(vm, name), '1')) {
    context->first = value;
  } else if (is_named(name, '2')) {
    context->second = value;
  } else {
    if (!context->variables)
      context->variables = table_new(vm, 0);
    table_put(vm, context->variables, name, value);
  }
}

Context *context_with(Vm *vm, const Context *parent, const Table *positional, const Table *named) {
  Context *context = context_new(vm, parent);
  for (size_t i = 0; positional && i < positional->count; i++)
    context_set(vm, context, text_of(vm, obj_integer(vm, (int64_t)i + 1)), positional->items[i]);
  for (size_t i = 0; named && i < named->count; i++)
    context_set(vm, context, named->items[i], named->values[i]);
  return context;
}

static Obj *eval_variable(Vm *vm, Obj *name, const Context *context) {
  for (; context; context = context->parent) {
    Obj *value = is_named(name, '1')   ? context->first
                 : is_named(name, '2') ? context->second
                 : context->variables  ? table_get(vm, context->variables, name)
                                       : NULL;
    if (value)
      return value;
    vm_spend(vm, 1);
  }
  return obj_null();
}

static Obj *eval_call(Vm *vm, const Node *node, Obj *receiver, const Context *context) {
  Argument few[4];
  Call call = {.name = node->constant,
               .form = receiver                      ? AS_METHOD
                       : node->kind == NODE_OPERATOR ? AS_OPERATOR
                                                     : AS_FUNCTION,
               .overloads = node->overloads,
               .context = context,
               .arguments =
                   node->count < G_N_ELEMENTS(few) ? few : vm_new(vm, Argument, node->count + 1)};
  if (receiver)
    call.arguments[call.count++] = (Argument){.value = receiver};
  for (size_t i = 0; i < node->count; i++)
    call.arguments[call.count++] = (Argument){.node = node->parts[i]};
  vm->position = node->position;
  return call_dispatch(vm, &call);
}

static Obj *member_of(Vm *vm, Obj *obj, Obj *name);

static Obj *next_member(Vm *vm, Stream *stream) {
  Obj *item = stream_next(vm, stream->source);
  return item ? member_of(vm, item, stream->held) : NULL;
}

static Obj *member_of(Vm *vm, Obj *obj, Obj *name) {
  if (obj_is(obj, KINDS_ITERABLE))
    return stream_new(vm,
                      (Stream){.next = next_member, .source = stream_over(vm, obj), .held = name});
  Obj *member = obj->kind == KIND_DICT ? obj_lookup(vm, obj, name) : time_property(vm, obj, name);
  if (!member)
    vm_fail(vm, "this %s has no member %s", obj_kind_name(obj), text_brief(vm, name));
  return member;
}

static Obj *eval_dot(Vm *vm, const Node *node, const Context *context) {
  Obj *receiver = eval_node(vm, node->parts[0], context);
  const Node *member = node->parts[1];
  if (node->kind == NODE_SAFE_DOT && receiver->kind == KIND_NULL)
    return receiver;
  if (member->kind == NODE_FUNCTION)
    return eval_call(vm, member, receiver, context);
  if (member->kind != NODE_WORD)
    vm_fail(vm, "a name or a method must follow the dot; for other keys use [...]");
  return member_of(vm, receiver, member->constant);
}

static Obj *eval_compound(Vm *vm, const Node *node, const Context *context) {
  switch (node->kind) {
  case NODE_BIG:
    return integer_parse(vm, node->constant->text);
  case NODE_VARIABLE:
    return eval_variable(vm, node->constant, context);
  case NODE_GROUP:
    return eval_node(vm, node->parts[0], context);
  case NODE_DOT:
  case NODE_SAFE_DOT:
    return eval_dot(vm, node, context);
  default:
    return eval_call(vm, node, NULL, context);
  }
}

Obj *eval_node(Vm *vm, const Node *node, const Context *context) {
  if (node->kind == NODE_CONSTANT || node->kind == NODE_WORD)
    return node->constant;
  unsigned outer = vm->position;
  vm->position = node->position;
  vm_enter(vm);
  Obj *result = eval_compound(vm, node, context);
  vm_leave(vm);
  vm->position = outer;
  return result;
}

/* call() passes plain values where lambdas are expected; they stand for themselves. */
Obj *eval_lambda_in(Vm *vm, Obj *lambda, const Context *context) {
  vm_spend(vm, 1);
  return lambda->kind == KIND_LAMBDA ? eval_node(vm, lambda->body, context) : lambda;
}

Obj *eval_lambda(Vm *vm, Obj *lambda, Obj *first, Obj *second) {
  const Context *outer = lambda->kind == KIND_LAMBDA ? lambda->context : NULL;
  if (!first)
    return eval_lambda_in(vm, lambda, outer);
  Context *context = context_new(vm, outer);
  context->first = first;
  context->second = second;
  return eval_lambda_in(vm, lambda, context);
}
