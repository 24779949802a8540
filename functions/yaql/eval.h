/* Evaluation: contexts, lambdas and calls. */
#pragma once

#include "functions/yaql/overload.h"
#include "functions/yaql/syntax.h"

typedef struct Context {
  const struct Context *parent;
  Obj *first, *second; /* $1 and $2, which lambdas bind without a table */
  Table *variables;
  struct Definition *definition;
} Context;

/* A function made with def(). */
typedef struct Definition {
  Obj *name, *lambda;
} Definition;

Context *context_new(Vm *vm, const Context *parent);
void context_set(Vm *vm, Context *context, Obj *name, Obj *value);
/* Binds `positional` as $1, $2 and so on, and `named` by name. Either may be NULL. */
Context *context_with(Vm *vm, const Context *parent, const Table *positional, const Table *named);

Obj *eval_node(Vm *vm, const Node *node, const Context *context);
/* With $1 and $2, where they are not NULL. */
Obj *eval_lambda(Vm *vm, Obj *lambda, Obj *first, Obj *second);
Obj *eval_lambda_in(Vm *vm, Obj *lambda, const Context *context);

static inline bool eval_test(Vm *vm, Obj *predicate, Obj *item) {
  return obj_truth(vm, eval_lambda(vm, predicate, item, NULL));
}
/* An absent selector gives the item. */
static inline Obj *eval_selector(Vm *vm, Obj *selector, Obj *item) {
  return selector ? eval_lambda(vm, selector, item, NULL) : item;
}

/* call.c */

/* An argument has a node, a value, or neither if it is skipped. */
typedef struct {
  const Node *node;
  Obj *keyword, *value;
} Argument;

typedef struct {
  Obj *name;
  Form form;
  const Overload *overloads;
  const Context *context;
  Argument *arguments; /* a method's receiver is the first */
  size_t count;
} Call;

Obj *call_dispatch(Vm *vm, const Call *call);
