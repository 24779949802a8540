/* What a template's `plugins` and the keys of its one-entry maps mean to a host. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

Vocabulary host_vocabulary(Host *host);

G_END_DECLS
