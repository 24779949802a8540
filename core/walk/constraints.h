/* Custom constraints, which plugins check. Private to core/walk. */
#pragma once

#include "core/walk/node.h"

typedef struct {
  Run *run;
  const Dialect *dialect; /* which says what plugins are listed */
  const Node *node;       /* whose values are checked; NULL for the root's parameters */
  Diagnostics *problems;
} ConstraintHost;

/* Borrows `host`. */
Checker constraint_checker(ConstraintHost *host, Diagnostics *diagnostics);
