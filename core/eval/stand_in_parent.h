/* A description of the resource that would own a template, so that it can be tried alone. */
#pragma once

#include "base/diagnostic.h"
#include "base/limits.h"

G_BEGIN_DECLS

/* Checks the map at `place`, and fills in its defaults. NULL after reporting what is wrong. */
Value *stand_in_parent_read(Place place, const Limits *limits, Diagnostics *problems);
/* The same for a whole file. */
Value *stand_in_parent_load(const char *path, const Limits *limits, Diagnostics *problems);

G_END_DECLS
