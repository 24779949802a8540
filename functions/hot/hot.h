/* Each file's functions, in lists that end in NULL. */
#pragma once

#include "functions/support.h"

extern const HearthFunction *const reference_functions[], *const string_functions[];
