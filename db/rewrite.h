/* Rewriting the secrets and large values of many rows. Private to db/. */
#pragma once

#include "db/connection.h"

typedef struct {
  Table table;
  bool is_past;
  const char *condition; /* static; ?1 is `id` */
  int64_t id;
  /* Nullable. Gives what is to stand in a column, which may be the same value. */
  Value *(*change)(const Column *column, const Value *value);
  const Cipher *new_cipher; /* NULL keeps the store's */
} Rewrite;

/* For events, the condition must select whole deployments, since the deployment owns their
 * blobs. */
bool rows_rewrite(Store *store, const Rewrite *rewrite, GError **error);
