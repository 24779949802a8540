/* The parts of the man page and of the shells' completion that come from the option tables. */
#pragma once

#include "cli/options.h"

/* The sections COMMANDS and OPTIONS, in roff. */
void manual_append(GString *out);
/* Associative arrays, local to a function, in the syntax that bash and zsh share. */
void completion_append(GString *out);
