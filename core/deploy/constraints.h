/* Custom constraints, which plugins check. Private to core/deploy. */
#pragma once

#include "core/deploy/walk.h"

typedef struct {
  Run *run;
  const Dialect *dialect; /* which says what plugins are listed */
  const Node *node;       /* whose values are checked; NULL for the root's parameters */
} ConstraintHost;

/* Borrows `host`. */
Checker constraint_checker(ConstraintHost *host, Diagnostics *diagnostics);
