/* Copying and validating a plugin's descriptors. Private to core/host. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

#define ENTRY_POINT "hearth_plugin_init"

/* `name` (nullable) is the name that the plugin must have. */
bool take_plugin(const Host *host, Plugin *plugin, const HearthPlugin *given, const char *name,
                 GError **error);
/* Each adds an entry to the plugin's own list, even if it fails. */
bool take_function(Plugin *plugin, const HearthFunction *given, GError **error);
bool take_type(const Host *host, Plugin *plugin, const HearthType *given, GError **error);

G_END_DECLS
