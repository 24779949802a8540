/* libpq's blocking calls, in a form that can be given up. Connections are non-blocking. After a
 * wait has been given up, the connection is good only for PQfinish(). */
#pragma once

#include "db/driver.h"

#include <libpq-fe.h>

/* Like PQconnectdbParams() with `expand_dbname`. NULL if it was given up. */
PGconn *wait_for_connection(const char *const *keys, const char *const *values,
                            const Waiter *waiter);

/* These give false only if they were given up. A broken connection shows in the next result. */

/* Until all that is queued has been sent. */
bool wait_until_sent(PGconn *connection, const Waiter *waiter);
/* Sets `*result` to what PQgetResult() gives. */
bool wait_for_result(PGconn *connection, const Waiter *waiter, PGresult **result);
/* Sets `*result` as PQexecParams() would, or as PQexec() would if `arguments` is NULL. */
bool wait_for_query(PGconn *connection, const Waiter *waiter, const char *sql,
                    const char *const *arguments, PGresult **result);
