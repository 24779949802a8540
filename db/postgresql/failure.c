/* Turning libpq's errors into ours, and keeping the first until it is reported. */
#include "db/postgresql/postgresql.h"

#include "base/error.h"

char *postgresql_one_line(const char *message) {
  g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", message, 0, 0);
  return g_strstrip(g_strjoinv(" ", lines));
}

bool postgresql_is_lost(const Postgresql *server) {
  return PQstatus(server->connection) != CONNECTION_OK;
}

bool postgresql_check_result(Postgresql *server, const PGresult *result) {
  ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC)
    return true;
  if (server->failure)
    return false;
  const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  g_autofree char *cause =
      postgresql_one_line(primary ? primary : PQerrorMessage(server->connection));
  if (!g_strcmp0(state, "55P03")) /* lock_not_available */
    return fail(&server->failure, ERROR_DATABASE, "%s: another transaction has kept it busy: %s",
                server->base.name, cause);
  bool is_fatal = !g_strcmp0(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "FATAL");
  return fail(&server->failure, ERROR_DATABASE, "%s%s: %s",
              is_fatal || postgresql_is_lost(server) ? "lost the connection to " : "",
              server->base.name, cause);
}

bool postgresql_give_up(Postgresql *server) {
  g_clear_pointer(&server->connection, PQfinish);
  server->has_given_up = true;
  if (!server->failure)
    session_gave_up(&server->base, &server->failure);
  return false;
}

bool postgresql_pause(Postgresql *server, gulong microseconds) {
  g_usleep(microseconds);
  return !waiter_gives_up(&server->base.waiter) || postgresql_give_up(server);
}

bool postgresql_report(Postgresql *server, GError **error) {
  if (!server->failure)
    return true;
  g_propagate_error(error, server->is_in_transaction ? g_error_copy(server->failure)
                                                     : g_steal_pointer(&server->failure));
  return false;
}
