/* One writer for each root stack. A lock is a range of a file beside the database, held by an open
 * file description: it dies with its owner, and no child process inherits it. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

typedef struct StackLock StackLock;

/* Fails with ERROR_BUSY, at once, if another holds it. */
StackLock *stack_lock_acquire(const Store *store, const char *stack, GError **error);
void stack_lock_release(StackLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StackLock, stack_lock_release)

/* The holder's process id, or 0 if there is none. Takes nothing and creates nothing. */
long stack_lock_holder(const Store *store, const char *stack);
static inline bool stack_lock_is_held(const Store *store, const char *stack) {
  return stack_lock_holder(store, stack) != 0;
}

G_END_DECLS
