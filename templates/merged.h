/* An input's environments and parameters, as the one environment that would say the same. */
#pragma once

#include "templates/catalog.h"

G_BEGIN_DECLS

/* Hidden values are secret, and templates go by their keys. Runs no plugin. */
Value *merged_environment(Input *input, const Limits *limits);

G_END_DECLS
