#pragma once

/* Marks what only hearth-net links. In hearth itself its address is NULL; see cli/parts.h. */
#define ONLY_IN_NET __attribute__((weak))
