/* Searching with regular expressions, at a cost that counts against the budget. */
#pragma once

#include "base/pattern.h"
#include "functions/yaql/object.h"

/* Byte offsets, laid out as pattern_match() fills them. PCRE2_UNSET if the group did not match. */
typedef struct {
  size_t start, end;
} Group;

typedef struct Search {
  const Pattern *regex;
  const Obj *subject;
  bool is_ascii; /* so byte offsets are character positions */
  Group *groups; /* of the latest match; the first is the whole match */
  size_t count;
} Search;

/* `options` are those of pcre2_compile(). */
Obj *search_compile(Vm *vm, Obj *pattern, uint32_t options);
/* `pattern` is a regex or a string. */
Search search_start(Vm *vm, Obj *pattern, const Obj *subject);
bool search_next(Vm *vm, Search *search);
/* The number of a named group, or a negative one. */
int search_group_named(const Search *search, const char *name);
