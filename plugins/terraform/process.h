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
char *process_await_greeting(Process *process, double seconds);
bool process_await_end(Process *process, double seconds);

/* Kills the program and all that it has started. */
void process_kill(Process *process);
/* Of one that has ended: how, and its last words. */
char *process_describe_end(Process *process);

/* What a schema may depend on: which variables are passed on, and the values of those that are
 * switches. Any other value may be a secret, and is left out. */
char *process_outline_environment(void);
