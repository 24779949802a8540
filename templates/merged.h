/* An input's environments and parameters, merged into one equivalent environment. */
#pragma once

#include "templates/catalog.h"

G_BEGIN_DECLS

/* Marks hidden values secret, and names templates by their keys in `files`. Runs no plugin.
 *
 * `hides_undeclared` is for a stored input, where a value that no template declares may have been
 * hidden by a template that was since removed. */
Value *merged_environment(Input *input, const Limits *limits, bool hides_undeclared);

G_END_DECLS
