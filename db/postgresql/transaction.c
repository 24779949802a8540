/* Beginning and ending transactions. */
#include "db/postgresql/postgresql.h"

/* As in SQLite, one lock serves all writers, so they cannot deadlock, and what one reads stays true
 * until it commits. Its key is "HRTH". */
static const char begin_writing[] =
    "BEGIN ISOLATION LEVEL READ COMMITTED;"
    "SELECT set_config('idle_in_transaction_session_timeout', '10s', true)"
    "  WHERE current_setting('idle_in_transaction_session_timeout') = '0';"
    "SELECT pg_backend_pid(), pg_advisory_xact_lock(1213355080)";
static const char begin_reading[] = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY";

/* Checks the backend again, since a busy pooler can pass the check made on connecting. */
static bool begin_to_write(Postgresql *server, GError **error) {
  g_autoptr(PGresult) result = postgresql_ask(server, begin_writing, NULL, error);
  if (result && g_ascii_strtoll(PQgetvalue(result, 0, 0), NULL, 10) != server->backend_pid)
    return pooler_refuse(server, error);
  return result && locks_check(server, error);
}

/* A reader's transactions are all read-only, so the server refuses any write in them. */
bool postgresql_begin(Session *session, bool writes, GError **error) {
  Postgresql *server = postgresql_of(session);
  bool ok = writes && !server->is_read_only ? begin_to_write(server, error)
                                            : postgresql_script(server, begin_reading, error);
  server->is_in_transaction = true;
  return ok || postgresql_end(session, false, NULL);
}

bool postgresql_end(Session *session, bool commits, GError **error) {
  Postgresql *server = postgresql_of(session);
  if (commits)
    pipeline_queue(server, "COMMIT", &(Arguments){0}, NULL);
  pipeline_drain(server);
  g_autoptr(PGresult) rolled_back = NULL;
  if (PQtransactionStatus(server->connection) != PQTRANS_IDLE &&
      !wait_for_query(server->connection, &server->base.waiter, "ROLLBACK", NULL, &rolled_back))
    postgresql_give_up(server);
  server->is_in_transaction = false;
  return postgresql_report(server, commits ? error : NULL) && commits;
}
