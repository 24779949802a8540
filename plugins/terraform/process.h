/* A provider's running program, as the operating system sees it. It never outlives hearth. */
#pragma once

#include "plugins/terraform/common.h"

typedef struct Process Process;

/* The program runs in `folder`, and gets a TMPDIR of its own. */
Process *process_start(const char *provider, const char *program, const char *folder,
                       GError **error);
/* Kills it, if need be. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* Each waits for at most so long. The first gives NULL if no line has come. */
char *process_await_handshake(Process *process, double seconds);
bool process_await_end(Process *process, double seconds);

/* Kills the program and all that it has started. */
void process_kill(Process *process);
/* For a process that has ended: its exit status, and the end of its standard error. */
char *process_describe_end(Process *process);

/* A cache key for what a schema may depend on: the names of the variables that are passed on, and
 * the values that are booleans. Other values may be secrets, and are left out. */
char *process_environment_key(void);
