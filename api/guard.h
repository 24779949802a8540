/* Access control, decided from the headers before any of the body is read. */
#pragma once

#include "api/config.h"

#include <nettle/sha2.h>

typedef struct {
  bool has_token;
  uint8_t token_digest[SHA256_DIGEST_SIZE];
  bool is_for_guests;
  char *own_name; /* the host name in --listen */
} Guard;

/* A header that the request lacks is NULL. */
typedef struct {
  const char *method, *path, *query;
  const char *host, *origin, *fetch_site, *content_type, *token;
  bool has_body;
} RequestHeaders;

bool guard_init(Guard *guard, const ServerConfig *config, GError **error);
void guard_set_token(Guard *guard, const char *token);
void guard_clear(Guard *guard);
/* Whether this is the server's token, or the server has none. `token` is nullable. */
bool guard_trusts(const Guard *guard, const char *token);
/* Whether the request claims to come from a guest. Its credential is checked later, in the
 * database. */
bool guard_is_guest_request(const Guard *guard, const RequestHeaders *headers);
bool guard_admits(const Guard *guard, const RequestHeaders *headers, GError **error);
