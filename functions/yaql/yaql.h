/* The `yaql` template function, as a plugin that is linked in. */
#pragma once

#include <hearth/plugin.h>

const HearthPlugin *yaql_init(const HearthHost *host);
