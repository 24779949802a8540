/* Giving a template's parameters their values. */
#pragma once

#include "templates/environment.h"
#include "templates/template.h"

G_BEGIN_DECLS

typedef struct {
  const Template *tmpl;
  const Environment *environment;
  const Checker *checker;
} Binding;

/* Each gives a map of every parameter, in which one that has a problem is unknown. */

/* From the command line's map, then the environment. With `lenient`, a missing value only warns. */
Value *bind_root(const Binding *binding, const Value *given, bool lenient);
/* From the owning resource's properties, which are written at `place` and may be unknown. */
Value *bind_nested(const Binding *binding, const Value *properties, Place place);

G_END_DECLS
