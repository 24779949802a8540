/* Laying out a graph of boxes with Graphviz's programs. They are given numbers, and never a name.
 */
#pragma once

#include "base/value.h"

/* In pixels, from the top left. */
typedef struct {
  double x, y, width, height;
} Box;

typedef struct {
  uint32_t from, to; /* positions among the boxes */
} Arrow;

/* Sets the places of the boxes (Box), whose sizes are given, so that the arrows (Arrow) lead from
 * left to right. `*bounds` gets the size of the whole. Gives a list of {from, to, points} without
 * the arrows that a longer chain implies. The points are the x and y of a cubic Bézier spline. */
Value *graphviz_lay_out(GArray *boxes, const GArray *arrows, Box *bounds, GError **error);
