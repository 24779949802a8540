/* Custom constraints, run by the plugins that offer them. */
#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

typedef struct {
  Engine *engine;
  const Dialect *dialect; /* of the template, which lists the plugins that it may use */
} ConstraintHost;

/* `host` must outlive the checker. */
Checker constraint_checker(ConstraintHost *host, Diagnostics *diagnostics);

G_END_DECLS
