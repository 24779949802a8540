#include "base/limits.h"

#include <inttypes.h>

const Limits default_limits = {
    .file_bytes = UINT64_C(64) << 20,
    .value_depth = 256,
    .value_bytes = UINT64_C(256) << 20,
    .stack_depth = 32,
    .resources = 1000000,
    .steps = 10000000,
    .function_seconds = 30,
};

char *limits_check_depth(const Limits *limits, uint64_t depth) {
  if (depth <= limits->value_depth)
    return NULL;
  return g_strdup_printf("the value is nested deeper than the limit of %" PRIu64
                         " levels; --max-depth raises it",
                         limits->value_depth);
}

char *limits_check_bytes(const Limits *limits, uint64_t bytes) {
  if (bytes <= limits->value_bytes)
    return NULL;
  g_autofree char *size = g_format_size_full(limits->value_bytes, G_FORMAT_SIZE_IEC_UNITS);
  return g_strdup_printf("the value expands beyond the limit of %s; --max-value-size raises it",
                         size);
}

char *limits_check_steps(const Limits *limits, uint64_t steps) {
  if (steps <= limits->steps)
    return NULL;
  return g_strdup_printf(
      "the work goes beyond the limit of %" PRIu64 " steps; --max-steps raises it", limits->steps);
}

char *limits_check_value(const Limits *limits, const Value *value) {
  char *excess = limits_check_depth(limits, value->depth);
  return excess ? excess : limits_check_bytes(limits, value_weight(value));
}
