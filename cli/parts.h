/* The optional parts. To start fast, hearth links none of their libraries. For a command that needs
 * one it executes hearth-net, which is the same program with all of them linked in. */
#pragma once

#include "base/parts.h"
#include "cli/options.h"

extern const bool is_hearth_net ONLY_IN_NET;

/* Returns only if this program has every part that the command needs, or on an error. */
bool parts_require(const Options *options, char **argv, GError **error);
/* The folder of the bundled plugins. */
char *parts_plugin_folder(void);
