/* A stack lock is a session-level advisory lock, plus a row that names its holder. After a
 * reconnect, the row's token shows whether another process has held the lock meanwhile. */
#pragma once

#include "db/postgresql/postgresql.h"

typedef struct {
  Postgresql *server; /* NULL once that is closed */
  char *name;
  Value *token;
  bool is_lost;
} Lock;

/* 64 bits of the digest of $1. */
#define KEY "('x' || left(encode(sha256(convert_to($1, 'UTF8')), 'hex'), 16))::bit(64)::bigint"
#define UNLOCK "SELECT pg_advisory_unlock(" KEY ")"

/* 1 if the statement gives a row, 0 if not, -1 after an error. $1 is the name, and $2 the token.
 * Does not reconnect. */
int lock_query(const Lock *lock, const char *sql, GError **error);
