/* Reaching the server, losing it and reaching it again. */
#include "db/postgresql/postgresql.h"

#include "base/error.h"

#include <string.h>

enum { OLDEST_SERVER = 120000, RETRY_MICROSECONDS = 100000 };

/* Every query that matters has an index, and a plan made while a table was small must not outlast
 * that. The keepalives end the session, and so its locks, 30 s after its machine has vanished. The
 * rest is set only where nobody has made a usable choice. */
static const char session_settings[] =
    "SET search_path = hearth; SET enable_seqscan = off; SET jit = off; SET work_mem = '64MB';"
    "SET plan_cache_mode = force_generic_plan; SET tcp_keepalives_idle = 15;"
    "SET tcp_keepalives_interval = 5; SET tcp_user_timeout = 30000;"
    "SELECT set_config(name, wanted, false) FROM (VALUES"
    "  ('lock_timeout', '0', '120s'), ('synchronous_commit', 'off', 'on')"
    ") AS s (name, unfit, wanted) WHERE current_setting(name) = unfit";

static char *on_one_line(const char *message) {
  g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", message, 0, 0);
  return g_strstrip(g_strjoinv(" ", lines));
}

static bool is_lost(const Postgresql *server) {
  return PQstatus(server->connection) != CONNECTION_OK;
}

bool postgresql_note(Postgresql *server, const PGresult *result) {
  ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC)
    return true;
  if (server->failure)
    return false;
  const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  g_autofree char *cause = on_one_line(primary ? primary : PQerrorMessage(server->connection));
  if (!g_strcmp0(state, "55P03")) /* lock_not_available */
    return fail(&server->failure, ERROR_DATABASE, "%s: another transaction has kept it busy: %s",
                server->base.name, cause);
  bool is_fatal = !g_strcmp0(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "FATAL");
  return fail(&server->failure, ERROR_DATABASE, "%s%s: %s",
              is_fatal || is_lost(server) ? "lost the connection to " : "", server->base.name,
              cause);
}

bool postgresql_report(Postgresql *server, GError **error) {
  if (!server->failure)
    return true;
  g_propagate_error(error, server->is_in_transaction ? g_error_copy(server->failure)
                                                     : g_steal_pointer(&server->failure));
  return false;
}

static PGresult *execute(Postgresql *server, const char *sql, const char *const *arguments) {
  if (server->failure)
    return NULL;
  g_autoptr(PGresult) result =
      arguments ? PQexecParams(server->connection, sql, (int)g_strv_length((char **)arguments),
                               NULL, arguments, NULL, NULL, 0)
                : PQexec(server->connection, sql);
  return postgresql_note(server, result) ? g_steal_pointer(&result) : NULL;
}

PGresult *postgresql_ask(Postgresql *server, const char *sql, const char *const *arguments,
                         GError **error) {
  pipeline_drain(server);
  PGresult *result = execute(server, sql, arguments);
  if (!result && postgresql_recover(server))
    result = execute(server, sql, arguments);
  postgresql_report(server, error);
  return result;
}

bool postgresql_script(Postgresql *server, const char *sql, GError **error) {
  g_autoptr(PGresult) result = postgresql_ask(server, sql, NULL, error);
  return result;
}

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

static PGconn *open_connection(const char *url) {
  const char *timeout = g_getenv("PGCONNECT_TIMEOUT");
  const char *settings[][2] = {{"fallback_application_name", "hearth"},
                               {"connect_timeout", timeout ? timeout : "20"},
                               {"keepalives_idle", "15"},
                               {"keepalives_interval", "5"},
                               {"tcp_user_timeout", "30000"},
                               {"dbname", url}, /* which overrides those above */
                               {"client_encoding", "UTF8"}};
  const char *keys[G_N_ELEMENTS(settings) + 1] = {0};
  const char *values[G_N_ELEMENTS(keys)] = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    keys[i] = settings[i][0];
    values[i] = settings[i][1];
  }
  return PQconnectdbParams(keys, values, true);
}

static bool dial(Postgresql *server, GError **error) {
  PQfinish(server->connection);
  g_hash_table_remove_all(server->statements);
  server->connection = open_connection(server->url);
  if (is_lost(server)) {
    g_autofree char *cause = on_one_line(PQerrorMessage(server->connection));
    return fail(error, ERROR_DATABASE, "cannot connect to %s: %s", server->base.name, cause);
  }
  PQsetNoticeProcessor(server->connection, ignore_notice, NULL);
  server->forgoes_recovery = true;
  bool ok = check_server(server, error) && postgresql_script(server, session_settings, error) &&
            (!server->is_read_only ||
             postgresql_script(server, "SET default_transaction_read_only = on", error)) &&
            locks_regain(server, error);
  server->forgoes_recovery = false;
  if (!ok) /* nothing may run on a connection that lacks its locks */
    g_clear_pointer(&server->connection, PQfinish);
  return ok;
}

/* Once patience has run out, each call tries only once, until the server is back. */
bool postgresql_recover(Postgresql *server) {
  if (!is_lost(server) || server->is_in_transaction || server->forgoes_recovery)
    return false;
  if (!server->lost_at)
    server->lost_at = g_get_monotonic_time();
  for (;; g_usleep(RETRY_MICROSECONDS)) {
    g_autoptr(GError) cause = NULL;
    g_clear_error(&server->failure);
    if (dial(server, &cause))
      break;
    if (g_get_monotonic_time() - server->lost_at >= server->patience)
      return fail(&server->failure, ERROR_DATABASE, "lost the connection, and %s", cause->message);
  }
  server->lost_at = 0;
  return true;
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

Session *postgresql_connect(const StoreConfig *config, StoreMode mode, GError **error) {
  if (!check_url(config->location, error))
    return NULL;
  Postgresql *server = g_new0(Postgresql, 1);
  server->base = (Session){&postgresql_driver, store_describe(config->location), config->stats};
  server->url = g_strdup(config->location);
  server->is_read_only = mode == STORE_READ;
  server->locks = g_ptr_array_new();
  pipeline_init(server);
  if (!dial(server, error)) {
    postgresql_disconnect(&server->base);
    return NULL;
  }
  server->patience = patience_of(server->connection);
  return &server->base;
}

void postgresql_disconnect(Session *session) {
  Postgresql *server = postgresql_of(session);
  locks_disown(server);
  PQfinish(server->connection);
  pipeline_clear(server);
  g_ptr_array_unref(server->locks);
  g_clear_error(&server->failure);
  g_free(server->url);
  g_free(session->name);
  g_free(server);
}
