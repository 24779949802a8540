/* Heat's own cloud-free resource types, as a plugin that is linked in. */
#pragma once

#include <hearth/plugin.h>

const HearthPlugin *heat_types_init(const HearthHost *host);
