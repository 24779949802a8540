/* A lock is an advisory lock of the session. Whoever takes one also writes a row, which says who
 * that is, and by its token lets a holder that was cut off tell whether another has had it since.
 */
#include "db/postgresql/postgresql.h"

#include "base/error.h"
#include "base/uuid.h"
#include "db/lock.h"

#include <string.h>

/* The server needs a moment to notice that a holder has died. */
enum { TRIES = 10, RETRY_MICROSECONDS = 25000 };

typedef struct {
  Postgresql *server; /* NULL once that is closed */
  char *name;
  Value *token;
  bool is_lost;
} Lock;

/* 64 bits of the digest of $1. */
#define KEY "('x' || left(encode(sha256(convert_to($1, 'UTF8')), 'hex'), 16))::bit(64)::bigint"
#define UNLOCK "SELECT pg_advisory_unlock(" KEY ")"

/* 1 if the statement gives a row, 0 if not, -1 after an error. $1 is the name, and $2 the token. */
static int ask(const Lock *lock, const char *sql, const char *third, GError **error) {
  const char *arguments[] = {lock->name, strstr(sql, "$2") ? value_text(lock->token) : NULL, third,
                             NULL};
  g_autoptr(PGresult) result = postgresql_ask(lock->server, sql, arguments, error);
  return result ? PQntuples(result) > 0 : -1;
}

static void lock_free(Lock *lock) {
  g_free(lock->name);
  value_unref(lock->token);
  g_free(lock);
}

static gboolean has_name(gconstpointer lock, gconstpointer name) {
  return !strcmp(((const Lock *)lock)->name, name);
}

static int try_to_take(const Lock *lock, GError **error) {
  g_autofree char *holder = describe_this_process();
  int taken = ask(lock,
                  "INSERT INTO hearth_locks SELECT $1, $2, $3 WHERE pg_try_advisory_lock(" KEY ") "
                  "ON CONFLICT (name) DO UPDATE SET token = $2, holder = $3 RETURNING 1",
                  holder, error);
  if (taken < 0) /* an advisory lock is not rolled back */
    ask(lock, UNLOCK, NULL, NULL);
  return taken;
}

void *postgresql_lock(Session *session, const char *name, GError **error) {
  Postgresql *server = postgresql_of(session);
  /* The server would grant it to the same session twice. */
  if (g_ptr_array_find_with_equal_func(server->locks, name, has_name, NULL))
    return NULL;
  Lock *lock = g_memdup2(&(Lock){server, g_strdup(name), uuid_new(), false}, sizeof *lock);
  int taken;
  for (int tries = 1; !(taken = try_to_take(lock, error)) && tries < TRIES; tries++)
    g_usleep(RETRY_MICROSECONDS);
  if (taken > 0)
    g_ptr_array_add(server->locks, lock);
  else
    g_clear_pointer(&lock, lock_free);
  return lock;
}

/* Closing the connection would do, but the next command could be faster than the server. */
static void give_up(Lock *lock) {
  Postgresql *server = lock->server;
  server->forgoes_recovery = true; /* if the connection is gone then so is the lock */
  ask(lock, "DELETE FROM hearth_locks WHERE name = $1 AND token = $2", NULL, NULL);
  ask(lock, UNLOCK, NULL, NULL);
  server->forgoes_recovery = false;
  lock->server = NULL;
}

void postgresql_unlock(void *held) {
  Lock *lock = held;
  if (lock->server && g_ptr_array_remove(lock->server->locks, lock))
    give_up(lock);
  lock_free(lock);
}

void locks_disown(Postgresql *server) {
  while (server->locks->len)
    give_up(g_ptr_array_steal_index(server->locks, 0));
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

/* The token is read second: once we hold the lock, nobody else can change it. */
static bool regain(Lock *lock, GError **error) {
  int taken = ask(lock, "SELECT WHERE pg_try_advisory_lock(" KEY ")", NULL, error);
  int is_ours =
      taken < 0 ? -1
                : ask(lock, "SELECT FROM hearth_locks WHERE name = $1 AND token = $2", NULL, error);
  if (is_ours < 0)
    return false;
  lock->is_lost = !is_ours;
  if (!is_ours)
    return !taken || ask(lock, UNLOCK, NULL, error) >= 0;
  return taken || fail(error, ERROR_DATABASE, "%s has not yet ended the session that had locked %s",
                       lock->server->base.name, lock->name);
}

bool locks_regain(Postgresql *server, GError **error) {
  for (guint i = 0; i < server->locks->len; i++) {
    Lock *lock = server->locks->pdata[i];
    if (!lock->is_lost && !regain(lock, error))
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
