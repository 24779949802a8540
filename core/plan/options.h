/* The options that decide what a run does, and which a saved plan therefore keeps. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* The lists hold paths or globs, and are nullable; operation_run() puts them through
 * patterns_sort(). A map in place of one has exact paths as its keys. */
typedef struct {
  const Value *targets, *excludes, *replaces, *policies;
  const char *build; /* nullable: the stack moves to the set that holds it */
  bool target_dependents, refresh, retry_interrupted;
} RunOptions;

G_END_DECLS
