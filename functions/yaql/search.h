/* Searching with regular expressions, at a cost that counts against the budget. */
#pragma once

#include "functions/yaql/object.h"

/* Offsets are in bytes, and -1 for a group that took no part. */
typedef struct {
  int start, end;
} Group;

typedef struct Search {
  struct Regex *regex;
  const Obj *subject;
  bool is_raw;   /* all is ASCII, so PCRE need not check the rest of the subject at each match */
  Group *groups; /* of the latest match, with the whole first; NULL before the first */
  size_t count;
} Search;

Obj *search_compile(Vm *vm, Obj *pattern, GRegexCompileFlags flags);
/* `pattern` is a regex or a string. */
Search search_start(Vm *vm, Obj *pattern, const Obj *subject);
bool search_next(Vm *vm, Search *search);
/* The number of a named group, or -1. */
int search_group_named(const Search *search, const char *name);
