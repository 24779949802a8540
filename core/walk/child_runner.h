/* Where nested stacks are walked, or emptied by a destroy. Without a runner, that is here. Private
 * to core/walk. */
#pragma once

#include "core/walk/visit.h"

G_BEGIN_DECLS

struct ChildRunner {
  /* Sees each step of a preview. */
  void (*consider)(ChildRunner *self, Visit *visit);
  /* Tells whether it takes over a walk that has just been opened. It then calls walk_leave(). */
  bool (*take)(ChildRunner *self, Walk *walk);
  /* Deletes the contents of `owner` in another engine, and calls `done` later. It does not change
   * the instances in memory. */
  void (*empty)(ChildRunner *self, const Instance *owner, void (*done)(void *data, Result result),
                void *data);
};

G_END_DECLS
