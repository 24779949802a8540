/* What the PostgreSQL driver's files share.
 *
 * 1. Stack locks belong to the connection that writes, so no write outlives its lock.
 * 2. A connection that is lost between transactions is made again, and its locks are taken again
 *    unless another has had them. One that is lost in a transaction fails that transaction.
 * 3. In a transaction, statements are queued, and their results fetched when one is needed. The
 *    first failure is kept, and is the answer to everything until the transaction ends.
 * 4. Every wait for the server goes through wait.h. One that is given up drops the connection. */
#pragma once

#include "db/postgresql/driver.h"
#include "db/postgresql/wait.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

typedef struct {
  Session base;
  PGconn *connection;
  char *url;
  bool is_read_only, is_in_transaction;
  bool has_had_primary; /* so a reader no longer settles for a standby */
  int backend_pid;
  gint64 reconnect_timeout; /* in microseconds */
  gint64 lost_at;           /* 0 while connected */
  GError *failure;          /* outside a transaction, only until it has been reported */
  bool has_given_up;        /* in the latest call, which is then not tried again */
  GHashTable *statements;   /* Statement, by the address of their SQL */
  GArray *awaited;          /* Reply */
  size_t unsent;            /* bytes, roughly */
  GPtrArray *locks;
} Postgresql;

static inline Postgresql *postgresql_of(Session *session) { return (Postgresql *)session; }

/* failure.c */

/* One of libpq's messages, with its lines joined. */
char *postgresql_one_line(const char *message);
bool postgresql_is_lost(const Postgresql *server);
/* Keeps the failure that `result` shows, unless there is an earlier one. NULL is a failure. */
bool postgresql_check_result(Postgresql *server, const PGresult *result);
/* After a wait was given up: drops the connection, and keeps that as the failure. Gives false. */
bool postgresql_give_up(Postgresql *server);
/* Sleeps before another try. False if that was given up. */
bool postgresql_pause(Postgresql *server, gulong microseconds);
/* Returns true if no failure is pending, and else reports it. */
bool postgresql_report(Postgresql *server, GError **error);

/* connection.c */

/* Makes the first connection, to `server->url`. */
bool postgresql_connect(Postgresql *server, GError **error);
/* After a failure: if the connection was lost, reconnects, clears the failure and returns true. */
bool postgresql_recover(Postgresql *server);
/* For the driver's own statements, which must be safe to repeat. `arguments` ends in NULL; if it is
 * NULL itself, there may be several statements. */
PGresult *postgresql_ask(Postgresql *server, const char *sql, const char *const *arguments,
                         GError **error);
bool postgresql_script(Postgresql *server, const char *sql, GError **error);

/* pooler.c */

/* For a connection that goes through a pooler: refuses one that shares sessions between clients.
 * `keys` and `values` make another connection like it. Changes nothing in any session. */
bool pooler_check(Postgresql *server, const char *const *keys, const char *const *values,
                  GError **error);
/* Gives false. */
bool pooler_refuse(const Postgresql *server, GError **error);

/* pipeline.c */

enum { MOST_ARGUMENTS = 64 };

typedef struct {
  int count;
  Oid types[MOST_ARGUMENTS];
  int lengths[MOST_ARGUMENTS]; /* -1 for NULL */
  size_t offsets[MOST_ARGUMENTS];
  GString *bytes; /* in binary format */
} Arguments;

void pipeline_init(Postgresql *server);
void pipeline_clear(Postgresql *server);
/* `sql` is static. By the end of the next drain, a result is in `*out` unless there is a failure.
 * `out` may be NULL. */
void pipeline_queue(Postgresql *server, const char *sql, const Arguments *arguments,
                    PGresult **out);
void pipeline_drain(Postgresql *server);
/* Drains, then runs `sql` as postgresql_ask() does, but only once. NULL after a failure, which is
 * kept and not reported. */
PGresult *pipeline_execute(Postgresql *server, const char *sql, const char *const *arguments);

/* transaction.c */

bool postgresql_begin(Session *session, bool writes, GError **error);
bool postgresql_end(Session *session, bool commits, GError **error);

/* dialect.c */

char *dialect_of_statement(const char *sql);
char *dialect_of_schema(const char *sql);
void dialect_append_text(GString *out, const Cell *cell);
/* What the cell points to may be added to `keep`. */
Cell dialect_read_text(const char *text, size_t length, GPtrArray *keep);

/* format.c */

bool postgresql_read_format(Session *session, int64_t newest, int64_t *version, GError **error);
bool postgresql_adapt_indexes(Session *session, int64_t version, GError **error);
bool postgresql_write_format(Session *session, int64_t version, GError **error);

/* lock.c */

void *postgresql_lock(Session *session, const char *name, GError **error);
void postgresql_unlock(void *held);
char *postgresql_holder(Session *session, const char *name);
/* As the session ends. */
void locks_release_all(Postgresql *server);

/* relock.c */

/* On a new connection. False if that should be tried again. */
bool locks_reacquire(Postgresql *server, GError **error);
/* Fails if one has been lost for good. */
bool locks_check(Postgresql *server, GError **error);
