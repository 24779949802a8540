/* A guard records which plugin a thread is in, so that a crash, an exit or a hang can be named.
 *
 * None of them can be undone, so the process ends at once with status 1. Every intent is durable by
 * then, and the next run recovers as it does after any crash. */
#pragma once

#include "core/host/call.h"

G_BEGIN_DECLS

typedef struct CallGuard {
  const char *file;        /* the plugin's */
  const HearthCall *call;  /* NULL while the plugin is being loaded */
  struct CallGuard *outer; /* of the same thread; a lazy function calls others */
  /* The watchdog's, under its lock: */
  GList link;
  bool is_suspended;
  unsigned ticks, late_ticks;
  gint waits;
} CallGuard;

/* `call` is nullable. Guards end in the opposite order, on the thread that began them. */
void call_guard_begin(CallGuard *guard, const char *file, const HearthCall *call);
void call_guard_end(CallGuard *guard);

/* call_abort.c. Says on standard error that the plugin `did` something, and ends the process. It
 * allocates nothing, and takes no lock. */
G_GNUC_NORETURN void call_guard_abort(const CallGuard *guard, const char *did);

/* watchdog.c. Both do nothing for a call that has no time limit. */
void watchdog_add(CallGuard *guard);
void watchdog_remove(CallGuard *guard);

G_END_DECLS
