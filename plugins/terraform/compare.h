/* Whether two objects mean the same. The order of a set never counts. */
#pragma once

#include "plugins/terraform/object.h"

typedef enum {
  EXACTLY,    /* an unknown equals nothing */
  ROUGHLY,    /* and null is as good as empty, zero or false, which older providers confuse */
  AS_PLANNED, /* an unknown in the first stands for anything in the second */
} Likeness;

bool typed_equal(Typed a, Typed b, Likeness likeness);
bool object_equal(const Shape *shape, Object a, Object b, Likeness likeness);
/* Whether two objects differ in this attribute. */
bool object_differs_in(const Shape *member, Object a, Object b, Likeness likeness);
