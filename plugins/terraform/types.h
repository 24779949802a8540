/* Prototypes of the three kinds of type, and of functions. The catalog adds names and schemas. */
#pragma once

#include "plugins/terraform/common.h"

extern const HearthType resource_prototype, data_source_prototype, settings_prototype;
extern const HearthFunction function_prototype;
