/* One writer for each root stack. A lock dies with its owner, and no child process inherits it.
 * Locks are taken and released outside transactions, and before their store is closed. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

typedef struct StackLock StackLock;

/* Fails with ERROR_BUSY, at once, if another holds it. */
StackLock *stack_lock_acquire(Store *store, const char *stack, GError **error);
void stack_lock_release(StackLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StackLock, stack_lock_release)

/* "process 12", with its user and machine where the database is shared; NULL if there is no holder.
 * Takes nothing and creates nothing. */
char *stack_lock_holder(Store *store, const char *stack);
bool stack_lock_is_held(Store *store, const char *stack);

/* "process 12 of ann on oak" */
char *describe_this_process(void);

G_END_DECLS
