#pragma once

#include <glib.h>

/* The first SIGINT or SIGTERM writes `notice` to standard error and sets the flag that this gives.
 * A second one exits. `flags` are sigaction()'s. */
const gint *stop_on_signal(const char *notice, int flags);
