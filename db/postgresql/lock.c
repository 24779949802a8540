/* Taking and releasing locks. */
#include "db/postgresql/lock.h"

#include "base/uuid.h"
#include "db/lock.h"

#include <string.h>

/* The server needs a moment to notice that a holder has died. */
enum { TRIES = 10, RETRY_MICROSECONDS = 25000 };

static void lock_free(Lock *lock) {
  g_free(lock->name);
  value_unref(lock->token);
  g_free(lock);
}

static gboolean has_name(gconstpointer lock, gconstpointer name) {
  return !strcmp(((const Lock *)lock)->name, name);
}

/* 1 if it is taken, 0 if another holds it, -1 after an error. */
static int try_to_take(const Lock *lock, GError **error) {
  g_autofree char *holder = describe_this_process();
  g_autoptr(PGresult) result = postgresql_ask(
      lock->server,
      "INSERT INTO hearth_locks SELECT $1, $2, $3 WHERE pg_try_advisory_lock(" KEY ") "
      "ON CONFLICT (name) DO UPDATE SET token = $2, holder = $3 RETURNING 1",
      (const char *[]){lock->name, value_text(lock->token), holder, NULL}, error);
  if (!result && !postgresql_is_lost(lock->server)) /* an advisory lock is not rolled back */
    PQclear(postgresql_ask(lock->server, UNLOCK, (const char *[]){lock->name, NULL}, NULL));
  return result ? PQntuples(result) > 0 : -1;
}

void *postgresql_lock(Session *session, const char *name, GError **error) {
  Postgresql *server = postgresql_of(session);
  /* The server would grant it to the same session twice. */
  if (g_ptr_array_find_with_equal_func(server->locks, name, has_name, NULL))
    return NULL;
  Lock *lock = g_memdup2(&(Lock){server, g_strdup(name), uuid_new(), false}, sizeof *lock);
  int taken;
  for (int tries = 1; !(taken = try_to_take(lock, error)) && tries < TRIES; tries++)
    if (!postgresql_pause(server, RETRY_MICROSECONDS))
      break;
  postgresql_report(server, error);
  if (taken > 0)
    g_ptr_array_add(server->locks, lock);
  else
    g_clear_pointer(&lock, lock_free);
  return lock;
}

/* Unlocks explicitly, since the next command could start before the server notices a closed
 * connection. It does not reconnect: a lost connection has released the lock. */
static void release(Lock *lock) {
  lock_query(lock, "DELETE FROM hearth_locks WHERE name = $1 AND token = $2", NULL);
  lock_query(lock, UNLOCK, NULL);
  lock->server = NULL;
}

void postgresql_unlock(void *held) {
  Lock *lock = held;
  if (lock->server && g_ptr_array_remove(lock->server->locks, lock))
    release(lock);
  lock_free(lock);
}

void locks_release_all(Postgresql *server) {
  while (server->locks->len)
    release(g_ptr_array_steal_index(server->locks, 0));
}

char *postgresql_holder(Session *session, const char *name) {
  g_autoptr(PGresult) result = postgresql_ask(
      postgresql_of(session),
      "SELECT coalesce((SELECT holder FROM hearth_locks WHERE name = $1), 'another process') "
      "FROM pg_locks JOIN pg_database d ON d.oid = database WHERE datname = current_database() "
      "AND locktype = 'advisory' AND granted AND objsubid = 1 "
      "AND (classid::bigint << 32 | objid::bigint) = " KEY,
      (const char *[]){name, NULL}, NULL);
  return result && PQntuples(result) ? g_strdup(PQgetvalue(result, 0, 0)) : NULL;
}
