/* The three kinds of type, and functions. Each is a pattern, which lacks what the provider says. */
#pragma once

#include "plugins/terraform/common.h"

extern const HearthType resource_pattern, data_source_pattern, settings_pattern;
extern const HearthFunction function_pattern;
