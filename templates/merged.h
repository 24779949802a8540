/* An input's environments and parameters, as the one environment that would say the same. */
#pragma once

#include "templates/catalog.h"

G_BEGIN_DECLS

/* Hidden values are secret, and templates go by their keys. Runs no plugin. In a stored input, a
 * value that no template declares may have been hidden by a template that has since been removed.
 */
Value *merged_environment(Input *input, const Limits *limits, bool hides_undeclared);

G_END_DECLS
