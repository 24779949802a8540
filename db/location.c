/* Telling a URL from a file's name, and showing one without its passwords. */
#include "db/connection.h"

#include "base/error.h"

#include <string.h>

/* What follows "SCHEME://", or NULL. */
static const char *after_scheme(const char *location) {
  size_t length = strspn(location, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-");
  return length && g_str_has_prefix(location + length, "://") ? location + length + 3 : NULL;
}

bool store_is_url(const char *location) {
  return g_str_has_prefix(location, "postgresql://") || g_str_has_prefix(location, "postgres://");
}

/* If a password holds a bare @ or /, or a parameter a bare @, there is no telling where a password
 * ends, and libpq would take a part of it for a host or a port, which its messages show. */
static bool is_ambiguous(const char *rest) {
  const char *at = strrchr(rest, '@');
  return at && at != rest + strcspn(rest, "@/?");
}

static void append_public_parameters(GString *out, const char *query) {
  g_auto(GStrv) parameters = g_strsplit(query, "&", -1);
  char separator = '?';
  for (char **parameter = parameters; *parameter; parameter++) {
    const char *equals = strchr(*parameter, '=');
    g_autofree char *key = equals ? g_uri_unescape_segment(*parameter, equals, NULL) : NULL;
    if (!key || strcasestr(key, "password") || strcasestr(key, "secret"))
      continue;
    g_string_append_printf(out, "%c%s", separator, *parameter);
    separator = '&';
  }
}

char *store_describe(const char *location) {
  const char *rest = after_scheme(location);
  if (!rest)
    return g_strdup(location);
  GString *out = g_string_new_len(location, rest - location);
  if (is_ambiguous(rest))
    return g_string_free(g_string_append(out, "..."), false);
  const char *at = strchr(rest, '@');
  if (at) {
    g_string_append_len(out, rest, (gssize)strcspn(rest, ":@"));
    rest = at;
  }
  size_t length = strcspn(rest, "?");
  g_string_append_len(out, rest, (gssize)length);
  if (rest[length])
    append_public_parameters(out, rest + length + 1);
  return g_string_free(out, false);
}

bool location_check(const char *location, GError **error) {
  const char *rest = after_scheme(location);
  if (rest && !store_is_url(location))
    return fail(error, ERROR_INVALID, "a database is a file or a postgresql:// URL, not %.*s...",
                (int)(rest - location), location);
  return !rest || !is_ambiguous(rest) ||
         fail(error, ERROR_INVALID,
              "the database's URL is ambiguous; within a name, a password or a parameter, write @ "
              "as %%40, / as %%2F and ? as %%3F");
}
