/* A stack's dependency graph, with nested stacks opened in place.
 *
 * Dependencies join only resources of one stack. So each stack is laid out alone, and an open one
 * is a box of that size in its parent. */
#pragma once

#include "core/state/past.h"

typedef struct {
  const char *stack;
  When at;
  const Value *open; /* a list of the paths, below the root, of the stacks to open */
  const char *focus; /* nullable; a path that is drawn even if its stack cannot be drawn whole */
} Drawing;

/* A map of `width`, `height`, `total`, `edges` and `nodes`. An open node has another in `inner`. */
Value *draw_stack(Engine *engine, const Drawing *drawing, GError **error);
