/* Sending statements on the current connection, many for each round trip. Never reconnects. */
#include "db/postgresql/postgresql.h"

#include <string.h>

enum {
  /* idle_in_transaction_session_timeout runs only after a sync, and libpq flushes by itself at 64
   * kB. Syncing before that lets the server time out a paused process. */
  MOST_UNSENT = 40000,
  MESSAGE_OVERHEAD = 50,
  MOST_AWAITED = 4096,
};

typedef struct {
  char name[16];
  bool is_prepared;
} Statement;

typedef struct {
  bool is_sync;
  Statement *prepares;
  PGresult **out;
} Reply;

void pipeline_init(Postgresql *server) {
  server->statements = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  server->awaited = g_array_new(false, false, sizeof(Reply));
}

void pipeline_clear(Postgresql *server) {
  g_hash_table_unref(server->statements);
  g_array_unref(server->awaited);
}

/* `was_sent` is what libpq gave. */
static bool await(Postgresql *server, bool was_sent, Reply reply) {
  if (was_sent)
    g_array_append_val(server->awaited, reply);
  return was_sent || postgresql_check_result(server, NULL);
}

static bool synchronise(Postgresql *server) {
  server->unsent = 0;
  return await(server, PQpipelineSync(server->connection), (Reply){.is_sync = true}) &&
         (wait_until_sent(server->connection, &server->base.waiter) || postgresql_give_up(server));
}

static const Statement *prepare(Postgresql *server, const char *sql, const Arguments *arguments) {
  Statement *statement = g_hash_table_lookup(server->statements, sql);
  if (!statement) {
    statement = g_new0(Statement, 1);
    g_snprintf(statement->name, sizeof statement->name, "s%u",
               g_hash_table_size(server->statements));
    g_hash_table_insert(server->statements, (gpointer)sql, statement);
  }
  if (statement->is_prepared)
    return statement;
  g_autofree char *text = dialect_of_statement(sql);
  server->unsent += strlen(text) + MESSAGE_OVERHEAD;
  statement->is_prepared = await(
      server,
      PQsendPrepare(server->connection, statement->name, text, arguments->count, arguments->types),
      (Reply){.prepares = statement});
  return statement->is_prepared ? statement : NULL;
}

void pipeline_queue(Postgresql *server, const char *sql, const Arguments *arguments,
                    PGresult **out) {
  const char *values[MOST_ARGUMENTS];
  int formats[MOST_ARGUMENTS];
  size_t size = MESSAGE_OVERHEAD;
  for (int i = 0; i < arguments->count; i++) {
    values[i] = arguments->lengths[i] < 0 ? NULL : arguments->bytes->str + arguments->offsets[i];
    formats[i] = 1;
    size += sizeof(int16_t) + sizeof(int32_t) + MAX(arguments->lengths[i], 0);
  }
  if (server->awaited->len >= MOST_AWAITED)
    pipeline_drain(server);
  if (server->unsent && server->unsent + size > MOST_UNSENT)
    synchronise(server);
  if (server->failure ||
      (!PQenterPipelineMode(server->connection) && !postgresql_check_result(server, NULL)))
    return;
  const Statement *statement = prepare(server, sql, arguments);
  server->unsent += size;
  if (statement)
    await(server,
          PQsendQueryPrepared(server->connection, statement->name, arguments->count, values,
                              arguments->lengths, formats, 0),
          (Reply){.out = out});
}

static bool next_result(Postgresql *server, PGresult **result) {
  return wait_for_result(server->connection, &server->base.waiter, result) ||
         postgresql_give_up(server);
}

static void receive(Postgresql *server, const Reply *reply) {
  g_autoptr(PGresult) result = NULL;
  g_autoptr(PGresult) end = NULL; /* the NULL that ends each statement's results */
  if (!next_result(server, &result) || (result && !reply->is_sync && !next_result(server, &end)))
    return;
  bool ok = postgresql_check_result(server, result);
  if (!ok && reply->prepares)
    reply->prepares->is_prepared = false;
  if (ok && !g_str_has_prefix(PQcmdStatus(result), "SELECT"))
    server->base.stats->rows_written += g_ascii_strtoll(PQcmdTuples(result), NULL, 10);
  if (ok && reply->out)
    *reply->out = g_steal_pointer(&result);
}

void pipeline_drain(Postgresql *server) {
  if (!server->connection) /* no reply will come */
    g_array_set_size(server->awaited, 0);
  if (PQpipelineStatus(server->connection) == PQ_PIPELINE_OFF)
    return;
  bool is_connected = synchronise(server);
  for (guint i = 0; is_connected && i < server->awaited->len; i++) {
    receive(server, &g_array_index(server->awaited, Reply, i));
    is_connected = PQstatus(server->connection) == CONNECTION_OK;
  }
  g_array_set_size(server->awaited, 0);
  if (is_connected && PQexitPipelineMode(server->connection))
    return;
  postgresql_check_result(server, NULL);
  g_clear_pointer(&server->connection, PQfinish);
}

PGresult *pipeline_execute(Postgresql *server, const char *sql, const char *const *arguments) {
  pipeline_drain(server);
  if (server->failure)
    return NULL;
  g_autoptr(PGresult) result = NULL;
  if (!wait_for_query(server->connection, &server->base.waiter, sql, arguments, &result))
    postgresql_give_up(server);
  return postgresql_check_result(server, result) ? g_steal_pointer(&result) : NULL;
}
