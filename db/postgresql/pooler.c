/* Locks, settings and prepared statements belong to the session, so a pooler must give each client
 * one of its own. No pooler tells its mode, so it has to be observed. */
#include "db/postgresql/postgresql.h"

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)

enum { ROUNDS = 4 };

bool pooler_refuse(const Postgresql *server, GError **error) {
  return fail(error, ERROR_DATABASE,
              "%s is behind a pooler that shares sessions between clients, so locks cannot work; "
              "connect to the server itself, or set pool_mode = session",
              server->base.name);
}

typedef struct {
  const Waiter *caller;
  gint64 deadline;
} Limit;

static bool is_over(void *data) {
  const Limit *limit = data;
  return g_get_monotonic_time() > limit->deadline || waiter_gives_up(limit->caller);
}

/* 0 if there is no result. */
static int pid_in(const PGresult *result) {
  return PQntuples(result) ? (int)g_ascii_strtoll(PQgetvalue(result, 0, 0), NULL, 10) : 0;
}

/* Sharing shows as our backend changing between statements, or a second client getting ours. A full
 * pool in session mode blocks that client, so it is given only a second. */
bool pooler_check(Postgresql *server, const char *const *keys, const char *const *values,
                  GError **error) {
  static const char question[] = "SELECT pg_backend_pid()";
  Limit limit = {&server->base.waiter, g_get_monotonic_time() + G_USEC_PER_SEC};
  Waiter briefly = {is_over, &limit};
  g_autoptr(PGconn) second = wait_for_connection(keys, values, &briefly);
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(PGresult) ours = pipeline_execute(server, question, NULL);
    g_autoptr(PGresult) theirs = NULL;
    if (!postgresql_report(server, error))
      return false;
    if (round > 0 && !wait_for_query(second, &briefly, question, NULL, &theirs))
      g_clear_pointer(&second, PQfinish);
    if (pid_in(ours) != server->backend_pid || pid_in(theirs) == server->backend_pid)
      return pooler_refuse(server, error);
  }
  return true;
}
