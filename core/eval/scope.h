/* Evaluating and checking expressions in one stack.
 *
 * A call that fails is reported and counts as unknown from there on, so that one run finds every
 * independent problem and none of the knock-on ones. */
#pragma once

#include "core/engine.h"
#include "core/eval/attributes.h"
#include "core/eval/parent.h"
#include "templates/template.h"

G_BEGIN_DECLS

/* What differs between a stack being walked and a stored one. Each gets `Scope.data`. */
typedef struct {
  bool (*is_resource)(void *data, const Value *name);
  /* Whether the expression may use this resource and attribute (nullable); while checking, this
   * makes the dependency. If not, it says why with call_refuse(). */
  bool (*admit)(void *data, HearthCall *call, const Value *resource, const Value *attribute);
  const Value *(*file)(void *data, const char *path);
  Value *(*project_id)(void *data);
  /* As in a Viewer: */
  Visibility (*see)(void *data, const Instance *instance);
  void (*note_read)(void *data, const Instance *instance, const Value *attribute, const Value *key);
} ScopeHooks;

/* In a trace: a function of a third party's plugin was called. */
#define TRACE_OF_PLUGIN "/<plugin>"

/* The member that a resource with for_each is being evaluated for. */
typedef struct {
  const Value *key, *value;
  bool is_value_read;
} EachItem;

typedef struct {
  Engine *engine;
  Diagnostics *problems;
  const ScopeHooks *hooks;
  void *data;
  Stack *stack;
  Parent *parent; /* owned; NULL in a root */
  const Dialect *dialect;
  Source *source;
  const char *template_path;
  const Value *parameters, *mappings;
  const Template *tmpl; /* without one, conditions are the stack's stored results */

  /* Set by the caller as it goes. Messages give places within `subject`, after `label`. */
  const Value *subject;
  const char *label;
  bool is_checking_output;
  EachItem *each; /* without one, {each: ...} is unknown */
  /* If set: a map of the parameters, resources and files (by their paths) that are read, to whether
   * that gave an unknown. */
  Value **trace;

  bool is_impure; /* something that was evaluated can change between runs */

  bool is_checking;
  bool may_omit; /* the last call could not tell yet whether to leave its item out */
  size_t depth;
  GHashTable *refused; /* Expr: the calls whose check failed; nullable */
  struct ConditionResult *conditions;
} Scope;

void scope_clear(Scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, scope_clear)

/* Finds what is wrong in the calls themselves, and what they depend on. `expr` is nullable. */
void scope_check(Scope *scope, const Expr *expr);
/* NULL only if `expr` is, or if its function left it out. */
Value *scope_evaluate(Scope *scope, const Expr *expr);

/* These give a borrowed true, false or unknown. `name` may be a boolean already. */
const Value *scope_condition(Scope *scope, const Value *name, const Value *written);
const Value *scope_test(Scope *scope, const Expr *condition); /* NULL is true */

/* NULL if there is no such parameter. */
Value *scope_parameter(const Scope *scope, const Value *name);

G_END_DECLS
