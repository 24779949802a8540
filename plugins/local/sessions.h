/* Signalling every process of a Unix session, for which there is no system call. A set of sessions
 * is a GArray of pid_t. */
#pragma once

#include <glib.h>

/* Adds the sessions of the members' living descendants, as of `su` or a waiting `setsid`. */
void sessions_add_descendants(GArray *sessions);
/* Once to each process group. */
void sessions_signal(const GArray *sessions, int signal);
/* Also kills the groups that are made meanwhile. */
void sessions_kill(const GArray *sessions);
