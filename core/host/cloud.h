/* The requests to a cloud that hearth makes for itself, through the plugin "openstack". */
#pragma once

#include "core/host/call.h"

G_BEGIN_DECLS

Plugin *cloud_plugin_load(Host *host, GError **error);
/* Blocks, and holds the answer in `call`, which is the plugin's and has its binding. */
const Value *cloud_ask(HearthCall *call, const Value *request);

G_END_DECLS
