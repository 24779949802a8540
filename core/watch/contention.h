/* Distinguishes a one-off change from a competing writer, whose changes must not be repaired in a
 * loop.
 *
 * An outside change starts an interval for its resource. A second change within it makes the
 * resource contended until the interval ends. Likewise, the first contention starts an interval for
 * the whole stack. Nothing is remembered beyond its interval. */
#pragma once

#include "core/watch/clock.h"

#include <stdbool.h>

G_BEGIN_DECLS

#define WHOLE_STACK ""

typedef struct Contention Contention;

typedef struct {
  Clock *clock;
  gint64 interval;
  unsigned most; /* contentions in an interval, beyond which WHOLE_STACK is contended */
  /* Called for each path that is no longer contended. It may call only contention_end(). */
  void (*resume)(void *data, const char *path);
  void *data;
} ContentionConfig;

typedef enum {
  VERDICT_CANDIDATE,
  VERDICT_CONTENDED,
  VERDICT_ONE_TOO_MANY, /* contended, and from now on the whole stack is too */
  VERDICT_STILL_CONTENDED,
} Verdict;

Contention *contention_new(const ContentionConfig *config);
void contention_free(Contention *contention);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contention, contention_free)

/* The resource has been changed from outside. */
Verdict contention_note(Contention *contention, const char *path);
/* Until when it is to be left alone; 0 if it is not contended. */
gint64 contention_end(const Contention *contention, const char *path);
/* Forgets the intervals that have ended, and tells when the next will. */
gint64 contention_flush(Contention *contention);

G_END_DECLS
