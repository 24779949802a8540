/* Evaluating a template apart from any run: its parameters are known, and its resources are not. */
#pragma once

#include "core/eval/scope.h"

G_BEGIN_DECLS

typedef struct {
  Scope scope; /* whatever fails in it is unknown, and is not reported */
  Stack *stack;
} StaticScope;

/* `stored` (nullable) gives the pseudo parameters. All arguments must outlive it. */
void static_scope_init(StaticScope *self, Engine *engine, const Template *tmpl,
                       const Value *parameters, Stack *stored);
void static_scope_clear(StaticScope *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StaticScope, static_scope_clear)

G_END_DECLS
