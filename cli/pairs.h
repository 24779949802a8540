/* The options that take KEY=VALUE. */
#pragma once

#include "cli/options.h"

/* The first = that no backslash stands before. NULL if there is none, or no key. */
const char *pair_separator(const char *pair);
Value *pair_key(const char *pair);
/* A map of the given parameters to the name of the option whose value counts for each. */
Value *options_choose_parameters(const Options *options);
