#include "db/lock.h"

#include "base/error.h"
#include "db/connection.h"
#include "db/units.h"

struct StackLock {
  const Driver *driver;
  void *held;
};

static Session *shared_session(const Store *store) {
  return store->original ? store->original : store->session;
}

/* Workers take no lock, since a paused one would never release it. An open unit counts as the
 * lock. */
static bool find_operation(Store *store, const char *stack, int64_t *id, GError **error) {
  *id = 0;
  return sql_dialect(store) == DIALECT_SQLITE || store_find_operation(store, stack, id, error);
}

StackLock *stack_lock_acquire(Store *store, const char *stack, GError **error) {
  Session *session = shared_session(store);
  GError *cause = NULL;
  StackLock lock = {session->driver, session->driver->lock(session, stack, &cause)};
  int64_t operation;
  if (lock.held && find_operation(store, stack, &operation, &cause) && !operation)
    return g_memdup2(&lock, sizeof lock);
  if (lock.held)
    lock.driver->unlock(lock.held);
  if (!cause)
    return fail_null(error, ERROR_BUSY, "the stack %s is being changed", stack);
  g_propagate_error(error, cause);
  return NULL;
}

void stack_lock_release(StackLock *lock) {
  lock->driver->unlock(lock->held);
  g_free(lock);
}

char *stack_lock_holder(Store *store, const char *stack) {
  Session *session = shared_session(store);
  int64_t operation;
  if (find_operation(store, stack, &operation, NULL) && operation)
    return g_strdup("an operation on the workers");
  return session->driver->holder(session, stack);
}

bool stack_lock_is_held(Store *store, const char *stack) {
  g_autofree char *holder = stack_lock_holder(store, stack);
  return holder;
}
