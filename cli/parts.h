/* The optional parts. So that hearth starts at once, it links none of their libraries, and hands
 * a command that needs one over to hearth-net, which is the same program with all of them. */
#pragma once

#include "base/parts.h"
#include "cli/options.h"

extern const bool is_hearth_net ONLY_IN_NET;

/* Returns only if this program has every part that the command needs, or on an error. */
bool parts_require(const Options *options, char **argv, GError **error);
/* Of the bundled plugins. */
char *parts_plugin_folder(void);
