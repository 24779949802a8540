/* The intrinsic functions, as a plugin that is linked in. */
#pragma once

#include <hearth/plugin.h>

const HearthPlugin *functions_init(const HearthHost *host);
