#pragma once

#include <hearth/plugin.h>

extern const HearthHost *heat_host;
extern const HearthType value_type, none_type;
