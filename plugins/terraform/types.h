/* The three kinds of type. Each is a pattern, which lacks a name and a schema. */
#pragma once

#include "plugins/terraform/common.h"

extern const HearthType resource_pattern, data_source_pattern, settings_pattern;
