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
  /* Has all that `owner` holds deleted elsewhere, and calls `done` later. The instances here stay
   * as they are. */
  void (*empty)(ChildRunner *self, const Instance *owner, void (*done)(void *data, Result result),
                void *data);
};

G_END_DECLS
