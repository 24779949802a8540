/* A call to a template function. Private to core/eval. */
#pragma once

#include "core/eval/scope.h"

G_BEGIN_DECLS

typedef struct FunctionCall {
  Scope *scope;
  const Expr *argument;
  const Value *written; /* the call as it stands in the template */
  const Value *omitted; /* the null that, as the result, leaves the item out */
} FunctionCall;

void function_api_fill(HearthHost *api);

G_END_DECLS
