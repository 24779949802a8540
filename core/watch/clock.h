#pragma once

#include <glib.h>

/* Microseconds that never go back, as from g_get_monotonic_time(). */
typedef gint64 Clock(void);

#define NEVER G_MAXINT64
