#include "base/budget.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
  MOST_LATE_STEPS = 500000,
  LATE_WAIT_MICROSECONDS = 1200000,
  GAP_MICROSECONDS = 500000, /* a longer pause starts a new wait */
};

#define MOST_DEFAULT_MEMORY (UINT64_C(8) << 30)

/* The cgroup's memory limit, or UINT64_MAX if there is none. */
static uint64_t cgroup_limit(void) {
  g_autofree char *text = NULL;
  g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL);
  return text && g_ascii_isdigit(*text) ? g_ascii_strtoull(text, NULL, 10) : UINT64_MAX;
}

/* The other half is for what is not counted: code, stacks, and text on its way to the database. */
static uint64_t default_memory(void) {
  uint64_t least = MIN((uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), cgroup_limit());
  struct rlimit space, data;
  if (!getrlimit(RLIMIT_AS, &space) && !getrlimit(RLIMIT_DATA, &data))
    least = MIN(least, MIN(space.rlim_cur, data.rlim_cur));
  return MIN(least / 2, MOST_DEFAULT_MEMORY);
}

Budget budget_start(const gint *cancel, gint64 deadline, uint64_t memory) {
  return (Budget){cancel, deadline, memory ? memory : default_memory(),
                  .memory_at_start = value_memory()};
}

const char *budget_interruption(const Budget *budget) {
  if (budget && budget->deadline && g_get_monotonic_time() >= budget->deadline)
    return TIMED_OUT;
  return budget && budget->cancel && g_atomic_int_get(budget->cancel) ? CANCELLED : NULL;
}

char *budget_spend(Budget *budget, uint64_t steps, uint64_t bytes) {
  if (!budget || !budget->memory)
    return NULL;
  uint64_t held = MAX(value_memory() - budget->memory_at_start, 0);
  if (bytes > budget->memory || held > budget->memory - bytes) {
    g_autofree char *size = g_format_size_full(budget->memory, G_FORMAT_SIZE_IEC_UNITS);
    return g_strdup_printf("the run needs more memory than its limit of %s; --max-memory raises it",
                           size);
  }
  const char *interruption = budget_interruption(budget);
  if (interruption && (budget->late_steps += MIN(steps, MOST_LATE_STEPS)) >= MOST_LATE_STEPS)
    return g_strdup_printf("it was given up, since the run %s",
                           g_str_equal(interruption, TIMED_OUT) ? "timed out" : "was cancelled");
  return NULL;
}

bool budget_should_give_up(void *data) {
  Budget *budget = data;
  gint64 now = g_get_monotonic_time();
  if (budget)
    g_atomic_int_inc(&budget->waits);
  if (!budget_interruption(budget))
    return false;
  if (now - budget->last_wait > GAP_MICROSECONDS)
    budget->wait_began = now;
  budget->last_wait = now;
  return now - budget->wait_began >= LATE_WAIT_MICROSECONDS;
}
