/* Taking a session's locks again after a reconnect, and noticing those that were lost. */
#include "db/postgresql/lock.h"

#include "base/error.h"

#include <string.h>

int lock_query(const Lock *lock, const char *sql, GError **error) {
  const char *arguments[] = {lock->name, strstr(sql, "$2") ? value_text(lock->token) : NULL, NULL};
  g_autoptr(PGresult) result = pipeline_execute(lock->server, sql, arguments);
  return postgresql_report(lock->server, error) ? PQntuples(result) > 0 : -1;
}

/* The token is read second: once we hold the lock, nobody else can change it. */
static bool reacquire(Lock *lock, GError **error) {
  int taken = lock_query(lock, "SELECT WHERE pg_try_advisory_lock(" KEY ")", error);
  int is_ours =
      taken < 0
          ? -1
          : lock_query(lock, "SELECT FROM hearth_locks WHERE name = $1 AND token = $2", error);
  if (is_ours < 0)
    return false;
  lock->is_lost = !is_ours;
  if (!is_ours)
    return !taken || lock_query(lock, UNLOCK, error) >= 0;
  return taken || fail(error, ERROR_DATABASE, "%s has not yet ended the session that had locked %s",
                       lock->server->base.name, lock->name);
}

bool locks_reacquire(Postgresql *server, GError **error) {
  for (guint i = 0; i < server->locks->len; i++) {
    Lock *lock = server->locks->pdata[i];
    if (!lock->is_lost && !reacquire(lock, error))
      return false;
  }
  return true;
}

bool locks_check(Postgresql *server, GError **error) {
  for (guint i = 0; i < server->locks->len; i++) {
    const Lock *lock = server->locks->pdata[i];
    if (lock->is_lost)
      return fail(error, ERROR_DATABASE,
                  "the connection to %s was lost, and another process took the stack %s meanwhile",
                  server->base.name, lock->name);
  }
  return true;
}
