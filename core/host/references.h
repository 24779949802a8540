/* The type that reads another stack's outputs. The engine itself carries it out. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

const HearthPlugin *references_init(const HearthHost *host);

G_END_DECLS
