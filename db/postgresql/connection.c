/* Reaching the server, losing it and reaching it again. */
#include "db/postgresql/postgresql.h"

#include "base/error.h"

#include <string.h>

enum { OLDEST_SERVER = 120000, RETRY_MICROSECONDS = WAIT_SLICE_MICROSECONDS };

/* Every query that matters has an index, and a plan made while a table was small must not outlast
 * that. The keepalives end the session, and so its locks, 30 s after its machine has vanished. The
 * connection check ends it if we leave while it waits; only some servers have that. The rest is set
 * only where nobody has made a usable choice. */
static const char session_settings[] =
    "SET search_path = hearth; SET enable_seqscan = off; SET jit = off; SET work_mem = '64MB';"
    "SET plan_cache_mode = force_generic_plan; SET tcp_keepalives_idle = 15;"
    "SET tcp_keepalives_interval = 5; SET tcp_user_timeout = 30000;"
    "SELECT set_config('client_connection_check_interval', '1s', false)"
    "  WHERE current_setting('client_connection_check_interval', true) = '0'"
    "  AND version() LIKE '%linux%';"
    "SELECT set_config(name, wanted, false) FROM (VALUES"
    "  ('lock_timeout', '0', '120s'), ('synchronous_commit', 'off', 'on')"
    ") AS s (name, unfit, wanted) WHERE current_setting(name) = unfit";

static void ignore_notice(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *message) {}

static bool check_server(const Postgresql *server, GError **error) {
  const char *encoding = PQparameterStatus(server->connection, "server_encoding");
  if (PQserverVersion(server->connection) < OLDEST_SERVER)
    return fail(error, ERROR_DATABASE, "%s is PostgreSQL %s, and hearth needs 12 or later",
                server->base.name, PQparameterStatus(server->connection, "server_version"));
  return !g_strcmp0(encoding, "UTF8") ||
         fail(error, ERROR_DATABASE, "%s has the encoding %s; create a database with UTF8",
              server->base.name, encoding);
}

static PGconn *open_connection(const Postgresql *server) {
  const char *timeout = g_getenv("PGCONNECT_TIMEOUT");
  const char *settings[][2] = {{"fallback_application_name", "hearth"},
                               {"connect_timeout", timeout ? timeout : "20"},
                               {"keepalives_idle", "15"},
                               {"keepalives_interval", "5"},
                               {"tcp_user_timeout", "30000"},
                               {"dbname", server->url}, /* which overrides those above */
                               {"client_encoding", "UTF8"}};
  const char *keys[G_N_ELEMENTS(settings) + 1] = {0};
  const char *values[G_N_ELEMENTS(keys)] = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    keys[i] = settings[i][0];
    values[i] = settings[i][1];
  }
  return wait_for_connection(keys, values, &server->base.waiter);
}

static bool configure(Postgresql *server, const char *sql, GError **error) {
  PQclear(pipeline_execute(server, sql, NULL));
  return postgresql_report(server, error);
}

static bool dial(Postgresql *server, GError **error) {
  PQfinish(server->connection);
  g_hash_table_remove_all(server->statements);
  server->connection = open_connection(server);
  if (!server->connection && !postgresql_give_up(server))
    return postgresql_report(server, error);
  if (postgresql_is_lost(server)) {
    g_autofree char *cause = postgresql_one_line(PQerrorMessage(server->connection));
    return fail(error, ERROR_DATABASE, "cannot connect to %s: %s", server->base.name, cause);
  }
  PQsetNoticeProcessor(server->connection, ignore_notice, NULL);
  bool ok = check_server(server, error) && configure(server, session_settings, error) &&
            (!server->is_read_only ||
             configure(server, "SET default_transaction_read_only = on", error)) &&
            locks_regain(server, error);
  if (!ok) /* nothing may run on a connection that lacks its locks */
    g_clear_pointer(&server->connection, PQfinish);
  return ok;
}

/* Once patience has run out, each call tries only once, until the server is back. */
bool postgresql_recover(Postgresql *server) {
  if (!postgresql_is_lost(server) || server->is_in_transaction || server->has_given_up)
    return false;
  if (!server->lost_at)
    server->lost_at = g_get_monotonic_time();
  for (;;) {
    g_autoptr(GError) cause = NULL;
    g_clear_error(&server->failure);
    if (dial(server, &cause))
      break;
    if (server->has_given_up)
      return postgresql_give_up(server);
    if (g_get_monotonic_time() - server->lost_at >= server->patience)
      return fail(&server->failure, ERROR_DATABASE, "lost the connection, and %s", cause->message);
    if (!postgresql_pause(server, RETRY_MICROSECONDS))
      return false;
  }
  server->lost_at = 0;
  return true;
}

PGresult *postgresql_ask(Postgresql *server, const char *sql, const char *const *arguments,
                         GError **error) {
  server->has_given_up = false;
  PGresult *result = pipeline_execute(server, sql, arguments);
  if (!result && postgresql_recover(server))
    result = pipeline_execute(server, sql, arguments);
  postgresql_report(server, error);
  return result;
}

bool postgresql_script(Postgresql *server, const char *sql, GError **error) {
  g_autoptr(PGresult) result = postgresql_ask(server, sql, NULL, error);
  return result;
}

static gint64 patience_of(PGconn *connection) {
  PQconninfoOption *options = PQconninfo(connection);
  gint64 seconds = 0;
  for (const PQconninfoOption *option = options; option && option->keyword; option++)
    if (!strcmp(option->keyword, "connect_timeout") && option->val)
      seconds = g_ascii_strtoll(option->val, NULL, 10);
  PQconninfoFree(options);
  return seconds > 0 ? seconds * G_USEC_PER_SEC : G_MAXINT64;
}

/* libpq's own message would quote the URL, or a part of its password. */
static bool check_url(const char *url, GError **error) {
  PQconninfoOption *options = PQconninfoParse(url, NULL);
  bool ok = options;
  PQconninfoFree(options);
  return ok || fail(error, ERROR_INVALID,
                    "the database's URL is malformed, or has a parameter that libpq does not know; "
                    "write postgresql://USER:PASSWORD@HOST:PORT/NAME?KEY=VALUE, with %% as %%25");
}

bool postgresql_connect(Postgresql *server, GError **error) {
  if (!check_url(server->url, error) || !dial(server, error))
    return false;
  server->patience = patience_of(server->connection);
  return true;
}
