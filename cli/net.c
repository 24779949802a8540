#include "cli/parts.h"

const bool is_hearth_net = true;
