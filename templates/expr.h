/* Expression trees: a parsed value with its function calls picked out. */
#pragma once

#include "templates/dialect.h"

G_BEGIN_DECLS

typedef enum {
  EXPR_LITERAL,   /* holds no call at any depth */
  EXPR_CONTAINER, /* a list or map; `parts` are its items */
  EXPR_CALL,      /* `parts[0]` is the argument */
  EXPR_REFUSED,   /* a call that is an error, if evaluation can reach it */
  EXPR_EACH,      /* {each: ...}, in a resource with for_each; `parts[0]` is the argument */
} ExprKind;

typedef struct Expr {
  ExprKind kind;
  const Value *node;    /* as written */
  Value *outline;       /* `node` with each outermost call unknown */
  const void *function; /* the vocabulary's */
  const char *refusal;  /* ends the sentence "the function X ..."; static */
  const struct Expr **parts;
} Expr;

/* What the key of a one-entry map means. All zero: nothing, it is a plain map. */
typedef struct {
  const void *function;
  bool takes_condition;
  const char *refusal;
  const char *unlisted_plugin; /* has such a function, but the template does not list it */
  const char *resembles;       /* the function that it may be a misspelling of */
  bool is_unoffered; /* it starts with the name of a listed plugin, which has no such function */
} Meaning;

/* How the compiler looks functions up and loads plugins. */
typedef struct {
  void *data;
  bool (*load_plugin)(void *data, const char *name, const char *requirement, GError **error);
  Meaning (*find)(void *data, const Dialect *dialect, const Value *name, bool in_condition);
} Vocabulary;

/* Owns the expressions that it compiles; they borrow their nodes. */
typedef struct {
  const Vocabulary *vocabulary;
  const Dialect *dialect;
  Source *source;
  Diagnostics *diagnostics;
  GPtrArray *exprs;
  bool has_each;
  GHashTable *aliased[2]; /* by `has_each`: node to Expr, so that an alias is compiled once */
} Compiler;

void compiler_clear(Compiler *compiler);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiler, compiler_clear)

/* NULL in, NULL out. */
const Expr *expr_compile(Compiler *compiler, const Value *node, bool in_condition);
const Expr *expr_literal(Compiler *compiler, const Value *node);

/* The place of `node` inside `root`, such as "properties.host[0]"; NULL if it is not there. */
char *node_path(const Value *root, const Value *node);

G_END_DECLS
