#include "api/guard.h"

#include "api/fault.h"
#include "api/listener.h"
#include "base/error.h"
#include "base/file.h"
#include "base/nettle.h"
#include "core/guests/credential.h"

#include <nettle/memops.h>
#include <string.h>

/* Comparing digests takes constant time, and so does not leak even the token's length. */
static void digest_token(const char *token, uint8_t *digest) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  sha256_update(&hash, strlen(token), (const uint8_t *)token);
  FINISH_DIGEST(sha256_digest, &hash, SHA256_DIGEST_SIZE, digest);
}

void guard_set_token(Guard *guard, const char *token) {
  digest_token(token, guard->token_digest);
  guard->has_token = true;
}

static bool read_token(Guard *guard, const char *path, GError **error) {
  const size_t shortest = 16;
  g_autoptr(GBytes) content = file_read(path, &default_limits, error);
  if (!content)
    return false;
  g_autofree char *token = g_strndup(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
  size_t length = 0;
  for (const char *at = token ? g_strstrip(token) : ""; g_ascii_isgraph(*at); at++)
    length++;
  if (length < shortest || token[length])
    return fail(error, ERROR_INVALID, "%s must hold one word of at least %zu ASCII characters",
                path, shortest);
  guard_set_token(guard, token);
  return true;
}

bool guard_init(Guard *guard, const ServerConfig *config, GError **error) {
  *guard = (Guard){.is_for_guests = config->is_for_guests,
                   .own_name = address_split(config->listen, NULL)};
  return !config->token_file || read_token(guard, config->token_file, error);
}

void guard_clear(Guard *guard) { g_clear_pointer(&guard->own_name, g_free); }

/* Blocks DNS rebinding, whose requests carry the attacker's name in Host. A server with a token
 * accepts any name, since a web page does not know the token. */
static bool check_host(const Guard *guard, const char *header, GError **error) {
  g_autofree char *name = header ? address_split(header, NULL) : NULL;
  if (!name)
    return refuse(error, FAULT_BAD_REQUEST, "the Host header is missing or malformed");
  return guard->has_token || g_hostname_is_ip_address(name) ||
         !g_ascii_strcasecmp(name, "localhost") || !g_ascii_strcasecmp(name, guard->own_name) ||
         refuse(error, FAULT_FORBIDDEN,
                "a server without a token answers only to localhost, an IP address or the name in "
                "--listen, not to %s",
                name);
}

bool guard_trusts(const Guard *guard, const char *token) {
  uint8_t digest[SHA256_DIGEST_SIZE];
  digest_token(token ? token : "", digest);
  return !guard->has_token || memeql_sec(digest, guard->token_digest, sizeof digest);
}

static bool check_token(const Guard *guard, const RequestHeaders *headers, GError **error) {
  static const char *const versions[] = {"/", "/v1", "/v1/", NULL};
  bool is_discovery = !strcmp(headers->method, "GET") && !headers->has_body &&
                      g_strv_contains(versions, headers->path);
  return is_discovery || guard_trusts(guard, headers->token) ||
         refuse(error, FAULT_UNAUTHORIZED, "the X-Auth-Token header is missing or wrong");
}

/* Requiring JSON blocks CSRF: we approve no CORS preflight. */
static bool check_type(const RequestHeaders *headers, GError **error) {
  static const char *const with_body[] = {"POST", "PUT", "PATCH", NULL};
  const char *given = headers->content_type ? headers->content_type : "";
  g_autofree char *type = g_strstrip(g_strndup(given, strcspn(given, ";")));
  bool is_bare_signal =
      !headers->content_type && !headers->has_body && g_str_has_suffix(headers->path, "/signal");
  return !g_strv_contains(with_body, headers->method) || is_bare_signal ||
         !g_ascii_strcasecmp(type, "application/json") ||
         refuse(error, FAULT_MEDIA_TYPE, "the Content-Type must be application/json");
}

bool guard_is_guest_request(const Guard *guard, const RequestHeaders *headers) {
  const char *path = headers->path;
  if (g_str_equal(headers->method, "GET"))
    return (g_str_equal(path, "/v1/") || g_str_equal(path, "/v1")) &&
           strstr(headers->query, "Action=");
  if (!g_str_equal(headers->method, "POST") && !g_str_equal(headers->method, "PUT"))
    return false;
  bool has_own_token = credential_is_token(headers->token) &&
                       !(guard->has_token && guard_trusts(guard, headers->token));
  return is_cfn_signal_path(path) ||
         (g_str_has_suffix(path, "/signal") &&
          (guard->is_for_guests || has_own_token || strstr(headers->query, "Signature=")));
}

bool guard_admits(const Guard *guard, const RequestHeaders *headers, GError **error) {
  if (headers->origin || (headers->fetch_site && strcmp(headers->fetch_site, "none") != 0))
    return refuse(error, FAULT_FORBIDDEN, "requests from web pages are refused");
  if (guard_is_guest_request(guard, headers))
    return true;
  if (guard->is_for_guests)
    return refuse(error, FAULT_NO_ROUTE, "this address is only for guests' signals");
  return check_host(guard, headers->host, error) && check_token(guard, headers, error) &&
         check_type(headers, error);
}
