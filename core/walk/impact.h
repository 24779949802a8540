/* What depends on some resources. A walk finds out by holding their attributes unknown, and seeing
 * where the unknowns go. That is exact through functions, parameters and outputs. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

typedef struct {
  /* A map of paths. Each has null, or for a stack reference a map of the outputs in question. */
  const Value *subjects;
  /* Sets of instances, which the walk fills: */
  GHashTable *dependents;
  GHashTable *whole;   /* subjects and dependents, but for stacks of which only a part depends */
  GHashTable *partial; /* all of those, and the stacks around them */
} Impact;

G_END_DECLS
