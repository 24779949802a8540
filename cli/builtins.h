/* The plugins that come with the program. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

extern PluginInit *const built_in_plugins[];
extern const PrefixOwner bundled_plugins[];

G_END_DECLS
