/* Resolves a template's `plugins` section and its function names against the loaded plugins. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

Vocabulary host_vocabulary(Host *host);

G_END_DECLS
