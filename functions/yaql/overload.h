/* How the standard library declares its functions, and how one is found by name. */
#pragma once

#include "functions/yaql/object.h"

enum { MOST_PARAMETERS = 12 };

typedef struct {
  Obj *at[MOST_PARAMETERS]; /* NULL where an optional one is left out; typed scalars are read */
  Table *rest;              /* for a `*` parameter */
  Table *keywords;          /* for `**` */
  const struct Context *context;
  int variant;
} Args;

typedef enum { AS_FUNCTION = 1, AS_METHOD = 2, AS_EITHER = 3, AS_OPERATOR = 4 } Form;

/* `signature` lists parameters as `name:type`, with `?` after it if null will do and `=` if it may
 * be left out. `*:type` takes any further arguments, and `**` any further keywords. A `lambda` is
 * passed unevaluated. `*:rule` takes `a => b` as two lambdas, and leaves no room for keywords.
 * Of the entries with one name, the first that fits is called. */
typedef struct {
  const char *name, *signature;
  Obj *(*run)(Vm *vm, const Args *args);
  int variant; /* tells apart the entries that share `run` */
  Form forms;
} Builtin;

#define BUILTIN(form, ...)                                                                         \
  { .forms = form, .name = __VA_ARGS__ }
#define FUNCTION(...) BUILTIN(AS_FUNCTION, __VA_ARGS__)
#define METHOD(...) BUILTIN(AS_METHOD, __VA_ARGS__)
#define EITHER(...) BUILTIN(AS_EITHER, __VA_ARGS__)
#define OPERATOR(...) BUILTIN(AS_OPERATOR, __VA_ARGS__)

typedef struct {
  const char *name; /* inside the signature */
  size_t name_length;
  unsigned kinds;
  bool is_optional, is_lazy;
} Parameter;

/* A built-in with its signature taken apart. */
typedef struct Overload {
  const Builtin *builtin;
  struct Overload *next;
  Parameter rest; /* its `kinds` are 0 if there is none */
  bool takes_keywords, takes_rules;
  size_t count;
  Parameter parameters[];
} Overload;

/* The first of a chain, or NULL. */
const Overload *overload_find(const char *name, bool is_operator);
