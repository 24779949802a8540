/* Beginning and ending transactions. */
#include "db/postgresql/postgresql.h"

/* As in SQLite, one lock serves all writers, so they cannot deadlock, and what one reads stays true
 * until it commits. Its key is "HRTH". */
static const char begin_writing[] =
    "BEGIN ISOLATION LEVEL READ COMMITTED;"
    "SELECT set_config('idle_in_transaction_session_timeout', '10s', true)"
    "  WHERE current_setting('idle_in_transaction_session_timeout') = '0';"
    "SELECT pg_advisory_xact_lock(1213355080)";
static const char begin_reading[] = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY";

bool postgresql_begin(Session *session, bool writes, GError **error) {
  Postgresql *server = postgresql_of(session);
  bool ok = postgresql_script(server, writes ? begin_writing : begin_reading, error) &&
            (!writes || locks_check(server, error));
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
