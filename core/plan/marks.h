/* What a walk has found out about instances. Each walk has a table of its own, and none is
 * stored. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

/* Workers send these to each other, so the numbers stay. */
enum {
  /* By the walk that builds: */
  MARK_WANTED = 1,     /* the template still has it */
  MARK_VISITED = 2,    /* the walk has updated it, or visited its nested stack */
  MARK_SUPERSEDED = 4, /* replaced; the replacement's step covers its delete too */
  MARK_CONVERGED = 8,  /* fully up to date, including everything inside it */
  MARK_SPARE = 16,     /* a spare of a rolling update, deleted when that ends */
  MARK_NEW_DEPENDENCIES = 32,
  MARK_OUTPUTS_UNKNOWN = 64,

  /* In a set of deletions: */
  MARK_DELETE = 128,
  MARK_HOLDS_DELETE = 256,

  /* In a selection: */
  MARK_SELECTED = 512,

  /* By the walk that builds, about objects that may be shared or in the way: */
  MARK_CREATED = 1024,  /* by this run, and not as a replacement */
  MARK_OBSTACLE = 2048, /* in a preview: it goes before its successor is made */
  MARK_CLEARED = 4096,  /* the obstacle has been deleted, as far as possible */
  MARK_IN_STEP = 8192,  /* a step on it is queued or running */

  /* By the walk that deletes, in the same table: */
  MARK_LEAVING = 16384,  /* its turn is to come */
  MARK_RELEASED = 32768, /* it has given up its claim to its object */
  MARK_RETAINED = 65536, /* it never will */

  /* In an import: */
  MARK_AWAITS_VALUE = 131072, /* it stands for a generated value that has not been given */

  MARK_SKIPPED = 262144, /* its nested stack is unchanged, and what that holds has no marks */
};

typedef struct Marks Marks;

Marks *marks_new(void);
void marks_free(Marks *marks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Marks, marks_free)

/* NULL is an empty table. */
unsigned marks_of(const Marks *marks, const Instance *instance);
static inline bool marks_have(const Marks *marks, const Instance *instance, unsigned any) {
  return marks_of(marks, instance) & any;
}

void marks_change(Marks *marks, const Instance *instance, unsigned added, unsigned removed);
static inline void marks_add(Marks *marks, const Instance *instance, unsigned added) {
  marks_change(marks, instance, added, 0);
}
/* Before a stack is freed, since new instances may get the same addresses. */
void marks_forget_stack(Marks *marks, const Stack *stack);

G_END_DECLS
