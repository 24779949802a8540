/* The bounds that turn runaway input into a quick refusal. */
#pragma once

#include "base/budget.h"

G_BEGIN_DECLS

typedef struct {
  uint64_t file_bytes;
  uint64_t value_depth;
  uint64_t value_bytes;
  uint64_t stack_depth;
  uint64_t resources;
  uint64_t steps;          /* of one function call or regular expression */
  uint64_t memory;         /* of a run; 0 picks a default */
  double function_seconds; /* of one call to a plugin's function */
  Budget *budget;          /* of the run under way; nullable */
} Limits;

/* Values are walked recursively, so the depth cannot be raised without bound. */
enum { LIMIT_DEEPEST_VALUE = 2000, LIMIT_DEEPEST_STACK = 1000 };

extern const Limits default_limits;

/* Each gives NULL, or a sentence that names the limit and the option that raises it. */
char *limits_check_depth(const Limits *limits, uint64_t depth);
char *limits_check_bytes(const Limits *limits, uint64_t bytes);
char *limits_check_steps(const Limits *limits, uint64_t steps);
char *limits_check_value(const Limits *limits, const Value *value);
/* For a parser, which counts its nodes in `*count`. */
static inline char *limits_count_node(const Limits *limits, size_t *count) {
  const size_t batch = 4096;
  return ++*count % batch ? NULL : budget_spend(limits->budget, 16 * batch, 0);
}

G_END_DECLS
