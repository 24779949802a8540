/* make_url: a URL from its parts, each escaped as its place needs. */
#include "functions/hot/hot.h"

#include <string.h>

enum { BYTES_PER_STEP = 4 };

static bool is_port(HearthCall *call, const HearthValue *value) {
  int64_t port;
  return read_integer(call, value, &port) && port >= 1 && port <= UINT16_MAX;
}

static bool expect_part(HearthCall *call, const HearthValue *key, const HearthValue *value) {
  static const char *const texts[] = {"scheme", "username", "password", "host",
                                      "path",   "fragment", NULL};
  const char *name = hearth->string(call, key, NULL);
  if (g_strv_contains(texts, name))
    return expect(call, value, HEARTH_STRING, name);
  if (!strcmp(name, "query"))
    return expect(call, value, HEARTH_MAP, name);
  if (strcmp(name, "port") != 0)
    return reject(call, key, "a key",
                  "scheme, username, password, host, port, path, query or fragment");
  return !is_unknown(call, value) &&
         (is_port(call, value) || reject(call, value, name, "an integer from 1 to 65535"));
}

/* Goes on after a part that does not pass, because that one may only be unknown. */
static bool expect_parts(HearthCall *call, const HearthValue *parts) {
  if (!is_kind(call, parts, HEARTH_MAP))
    return reject(call, parts, "the arguments", "a map of the URL's parts");
  bool passes = true;
  for (size_t i = 0; i < hearth->count(call, parts); i++)
    passes &= expect_part(call, hearth->key(call, parts, i), hearth->item(call, parts, i));
  return passes;
}

static void check_make_url(HearthCall *call, const HearthValue *parts) {
  expect_parts(call, parts);
}

/* Empty if there is no value, or if escaping it would take too long. */
static Span text_of(HearthCall *call, const HearthValue *value) {
  Span text;
  text.start = hearth->text(call, value, HEARTH_TEXT_PLAIN, &text.length);
  return text.start && hearth->spend(call, text.length / BYTES_PER_STEP, 0) ? text : (Span){"", 0};
}

static Span part_of(HearthCall *call, const HearthValue *parts, const char *name) {
  return text_of(call, hearth->get(call, parts, name));
}

/* A blank among the characters to keep is written as '+'. */
static void append_escaped(GString *out, Span text, const char *kept) {
  static const char digits[] = "0123456789ABCDEF";
  for (size_t i = 0; i < text.length; i++) {
    uint8_t byte = text.start[i];
    if (g_ascii_isalnum(byte) || (byte && (strchr("-._~", byte) || strchr(kept, byte))))
      g_string_append_c(out, byte == ' ' ? '+' : (char)byte);
    else
      g_string_append_len(out, (char[]){'%', digits[byte >> 4], digits[byte & 15]}, 3);
  }
}

static void append_authority(HearthCall *call, GString *out, const HearthValue *parts) {
  Span user = part_of(call, parts, "username");
  Span password = part_of(call, parts, "password");
  append_escaped(out, user, "");
  g_string_append(out, password.length ? ":" : "");
  append_escaped(out, password, "");
  g_string_append(out, user.length || password.length ? "@" : "");

  Span host = part_of(call, parts, "host");
  if (host.length >= 2 && host.start[0] == '[' && host.start[host.length - 1] == ']')
    host = (Span){host.start + 1, host.length - 2};
  bool is_ipv6 = memchr(host.start, ':', host.length);
  g_string_append(out, is_ipv6 ? "[" : "");
  append_escaped(out, host, ":");
  g_string_append(out, is_ipv6 ? "]" : "");

  Span port = part_of(call, parts, "port");
  g_string_append(out, port.length ? ":" : "");
  g_string_append(out, port.start);
}

static void append_query(HearthCall *call, GString *out, const HearthValue *query) {
  for (size_t i = 0; i < hearth->count(call, query); i++) {
    g_string_append_c(out, i ? '&' : '?');
    append_escaped(out, text_of(call, hearth->key(call, query, i)), "/ ");
    g_string_append_c(out, '=');
    append_escaped(out, text_of(call, hearth->item(call, query, i)), "/ ");
  }
}

/* These schemes have their "//" even without a host, as in file:///etc. */
static bool implies_authority(const char *scheme) {
  static const char *const schemes[] = {
      "file", "ftp",     "git",      "git+ssh", "gopher", "http",  "https", "imap",  "mms",
      "nfs",  "nntp",    "prospero", "rsync",   "rtsp",   "rtspu", "sftp",  "shttp", "snews",
      "svn",  "svn+ssh", "telnet",   "wais",    "ws",     "wss",   NULL};
  return g_strv_contains(schemes, scheme);
}

static const HearthValue *make_url(HearthCall *call, const HearthValue *parts) {
  bool passes = expect_parts(call, parts);
  const HearthValue *given_scheme = hearth->get(call, parts, "scheme");
  Span scheme = text_of(call, given_scheme);
  if (memchr(scheme.start, ':', scheme.length))
    return reject(call, given_scheme, "scheme", "without a colon");
  if (!passes || has_unknown(call, parts))
    return unknown_result(call);
  g_autoptr(GString) out = g_string_new_len(scheme.start, (gssize)scheme.length);
  g_string_append(out, scheme.length ? "://" : "//");
  size_t before_authority = out->len;
  append_authority(call, out, parts);

  Span path = part_of(call, parts, "path");
  if (out->len == before_authority &&
      (!implies_authority(scheme.start) || g_str_has_prefix(path.start, "//")))
    g_string_truncate(out, before_authority - strlen("//"));
  else if (path.length && path.start[0] != '/')
    g_string_append_c(out, '/');
  append_escaped(out, path, "/");
  append_query(call, out, hearth->get(call, parts, "query"));

  Span fragment = part_of(call, parts, "fragment");
  g_string_append(out, fragment.length ? "#" : "");
  append_escaped(out, fragment, "/");
  return hearth->make_string(call, out->str, out->len);
}

const HearthFunction *const url_functions[] = {
    HOT_FUNCTION(.name = "make_url",
                 .signature =
                     "{scheme, username, password, host, port, path, query, fragment} -> string",
                 .example = "{make_url: {scheme: https, host: example.com}}",
                 .summary = "A URL from its parts", .since = PIKE,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = check_make_url,
                 .evaluate = make_url),
    NULL,
};
