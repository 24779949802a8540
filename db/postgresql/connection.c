/* Connecting to the server, and reconnecting. */
#include "db/postgresql/postgresql.h"

#include "base/error.h"

#include <string.h>

enum { OLDEST_SERVER = 120000, RETRY_MICROSECONDS = WAIT_SLICE_MICROSECONDS };

/* Sequential scans are off: every important query has an index, and a plan made while a table was
 * small must not persist. The keepalives end the session, and free its locks, 30 s after the
 * client's machine vanishes. The connection check, where the server has it, does so if the client
 * exits during a query. The last two settings only replace unsafe values. */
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

enum { MOST_SETTINGS = 10 };

typedef struct {
  const char *keys[MOST_SETTINGS + 1], *values[MOST_SETTINGS + 1];
} Settings;

static const char *variable_or(const char *name, const char *otherwise) {
  const char *value = g_getenv(name);
  return value ? value : otherwise;
}

/* A URL may name several hosts, of which libpq by itself takes the first that answers. */
static Settings settings_for(const Postgresql *server, bool wants_primary) {
  const char *pairs[][2] = {
      {"fallback_application_name", "hearth"},
      {"connect_timeout", variable_or("PGCONNECT_TIMEOUT", "20")},
      {"keepalives_idle", "15"},
      {"keepalives_interval", "5"},
      {"tcp_user_timeout", "30000"},
      {"target_session_attrs", variable_or("PGTARGETSESSIONATTRS", wants_primary ? "primary" : "")},
      {"dbname", server->url}, /* which overrides those above; an empty value overrides nothing */
      {"client_encoding", "UTF8"},
      {"target_session_attrs", server->is_read_only ? "" : "read-write"}};
  G_STATIC_ASSERT(G_N_ELEMENTS(pairs) <= MOST_SETTINGS);
  Settings settings = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
    settings.keys[i] = pairs[i][0];
    settings.values[i] = pairs[i][1];
  }
  return settings;
}

static bool configure(Postgresql *server, const char *sql, GError **error) {
  PQclear(pipeline_execute(server, sql, NULL));
  return postgresql_report(server, error);
}

/* Makes a connection, and learns what is at its other end. */
static bool connect_once(Postgresql *server, bool wants_primary, GError **error) {
  Settings settings = settings_for(server, wants_primary);
  PQfinish(server->connection);
  server->connection = wait_for_connection(settings.keys, settings.values, &server->base.waiter);
  if (!server->connection && !postgresql_give_up(server))
    return postgresql_report(server, error);
  if (postgresql_is_lost(server)) {
    g_autofree char *cause = postgresql_one_line(PQerrorMessage(server->connection));
    return fail(error, ERROR_DATABASE, "cannot connect to %s: %s", server->base.name, cause);
  }
  PQsetNoticeProcessor(server->connection, ignore_notice, NULL);
  g_autoptr(PGresult) facts =
      pipeline_execute(server, "SELECT pg_backend_pid(), pg_is_in_recovery()", NULL);
  if (!postgresql_report(server, error))
    return false;
  server->backend_pid = (int)g_ascii_strtoll(PQgetvalue(facts, 0, 0), NULL, 10);
  server->has_had_primary |= *PQgetvalue(facts, 0, 1) == 'f';
  /* A pooler greets its clients with a process id of its own making. */
  return server->backend_pid == PQbackendPID(server->connection) ||
         pooler_check(server, settings.keys, settings.values, error);
}

/* A standby lags and does not see locks, so a reader uses one only if it has never reached a
 * primary. */
static bool connect_preferring_primary(Postgresql *server, GError **error) {
  if (!connect_once(server, server->has_had_primary, error))
    return false;
  if (server->has_had_primary || connect_once(server, true, NULL))
    return true;
  return server->has_given_up ? session_gave_up(&server->base, error)
                              : connect_once(server, false, error);
}

static bool dial(Postgresql *server, GError **error) {
  g_hash_table_remove_all(server->statements);
  bool ok = connect_preferring_primary(server, error) && check_server(server, error) &&
            configure(server, session_settings, error) && locks_reacquire(server, error);
  if (!ok) /* nothing may run on a connection that lacks its locks */
    g_clear_pointer(&server->connection, PQfinish);
  return ok;
}

/* After the reconnect timeout, each call tries only once, until the server is back. */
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
    if (g_get_monotonic_time() - server->lost_at >= server->reconnect_timeout)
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

static gint64 connect_timeout_of(PGconn *connection) {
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
  server->reconnect_timeout = connect_timeout_of(server->connection);
  return true;
}
