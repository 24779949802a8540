/* What bounds a whole run: its time, a signal, and its memory. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* The reasons for which a run is interrupted. */
#define TIMED_OUT "timed out"
#define CANCELLED "cancelled"

/* A zeroed Budget sets no limits. */
typedef struct {
  const gint *cancel; /* set, as by a signal handler; nullable */
  gint64 deadline;    /* monotonic */
  uint64_t memory;    /* in bytes, beyond what was held at the start */

  int64_t memory_at_start;
  gint waits;                   /* calls of budget_should_give_up(); atomic */
  uint64_t late_steps;          /* since the interruption */
  gint64 wait_began, last_wait; /* likewise */
} Budget;

/* With a `memory` of 0, the limit is half of what the process may use, and at most 8 GiB. */
Budget budget_start(const gint *cancel, gint64 deadline, uint64_t memory);

/* In these the budget is nullable. */

/* TIMED_OUT, CANCELLED or NULL. */
const char *budget_interruption(const Budget *budget);
/* Counts `steps` of work that is about to allocate `bytes`. Returns NULL, or why the work must
 * stop. An interrupted run gets a few more steps, so that it can store its outputs. */
char *budget_spend(Budget *budget, uint64_t steps, uint64_t bytes);
/* Polled during a wait. An interrupted run may wait about a second more, to store its results. */
bool budget_should_give_up(void *budget);

G_END_DECLS
