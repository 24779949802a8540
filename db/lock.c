#include "db/lock.h"

#include "base/error.h"
#include "db/connection.h"

#include <unistd.h>

struct StackLock {
  const Driver *driver;
  void *held;
};

static Session *shared_session(const Store *store) {
  return store->original ? store->original : store->session;
}

StackLock *stack_lock_acquire(const Store *store, const char *stack, GError **error) {
  Session *session = shared_session(store);
  GError *cause = NULL;
  StackLock lock = {session->driver, session->driver->lock(session, stack, &cause)};
  if (lock.held)
    return g_memdup2(&lock, sizeof lock);
  if (!cause)
    return fail_null(error, ERROR_BUSY, "the stack %s is being changed", stack);
  g_propagate_error(error, cause);
  return NULL;
}

void stack_lock_release(StackLock *lock) {
  lock->driver->unlock(lock->held);
  g_free(lock);
}

char *stack_lock_holder(const Store *store, const char *stack) {
  Session *session = shared_session(store);
  return session->driver->holder(session, stack);
}

bool stack_lock_is_held(const Store *store, const char *stack) {
  g_autofree char *holder = stack_lock_holder(store, stack);
  return holder;
}

char *describe_this_process(void) {
  char machine[256] = "";
  gethostname(machine, sizeof machine - 1);
  g_autofree char *text =
      g_strdup_printf("process %d of %s on %s", getpid(), g_get_user_name(), machine);
  return g_utf8_make_valid(text, -1);
}
