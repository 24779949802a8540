/* An expression as a tree. A tree is immutable and needs no host, so threads share it. */
#pragma once

#include "functions/yaql/object.h"

typedef enum {
  NODE_CONSTANT,
  NODE_WORD,     /* a constant string, written without quotes */
  NODE_BIG,      /* an integer beyond 64 bits; `constant` has its digits */
  NODE_VARIABLE, /* `constant` has its name; that of a bare $ is 1 */
  NODE_GROUP,    /* in parentheses */
  NODE_FUNCTION,
  NODE_OPERATOR, /* a function that is written as a sign or with brackets */
  NODE_DOT,
  NODE_SAFE_DOT,
  NODE_RULE, /* a => b */
} NodeKind;

typedef struct Node {
  NodeKind kind;
  unsigned position; /* in characters, from 1 */
  Obj *constant;     /* also the name of a function */
  const struct Overload *overloads;
  const struct Node **parts; /* an argument that is skipped is NULL */
  size_t count;
} Node;

typedef struct {
  const Node *root;
  GPtrArray *memory;
  const char *problem; /* fixed words; set instead of `root` */
  unsigned problem_position;
} Syntax;

/* Takes any bytes, and always gives a result. */
Syntax *syntax_parse(const char *text, size_t length);
void syntax_free(Syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Syntax, syntax_free)
