#include "base/pattern.h"

#include <inttypes.h>
#include <string.h>

/* `at` follows a backslash. Gives the escape's last character. */
static const char *append_escape(GString *out, const char *at) {
  int digits = *at == 'u' ? 4 : *at == 'U' ? 8 : 0;
  if (digits && strspn(at + 1, "0123456789abcdefABCDEF") >= (size_t)digits) {
    g_string_append_printf(out, "x{%.*s}", digits, at + 1);
    return at + digits;
  }
  if (*at == 'v')
    g_string_append(out, "x0b");
  else
    g_string_append_c(out, *at == 'Z' ? 'z' : *at);
  return at;
}

/* Python and PCRE differ in \Z, \v, \u, \U and {,n}, and in '[' within a set. */
static void append_translated(GString *out, const char *pattern) {
  const char *set = NULL; /* its first member, which may be ']' */
  for (const char *at = pattern; *at; at++) {
    if (set && (*at == '[' || (at == set && strchr(":.=", *at))))
      g_string_append_c(out, '\\');
    g_string_append_c(out, *at);
    if (at[0] == '\\' && at[1])
      at = append_escape(out, at + 1);
    else if (set)
      set = *at == ']' && at > set ? NULL : set;
    else if (*at == '[')
      set = at + 1 + (at[1] == '^');
    else if (at[0] == '{' && at[1] == ',' && at[2 + strspn(at + 2, "0123456789")] == '}')
      g_string_append_c(out, '0');
  }
}

GRegex *pattern_compile(const char *pattern, bool whole, GRegexCompileFlags flags, uint64_t steps,
                        GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_translated(text, pattern);
  flags |= G_REGEX_NEWLINE_LF;
  /* Alone first, so that an error quotes the user's text and a stray ')' cannot close our group. */
  g_autoptr(GRegex) alone = g_regex_new(text->str, flags, 0, error);
  if (!alone)
    return NULL;
  /* A repeat that PCRE made possessive would cost no steps, and each step may take heap (in KiB).
   * A group always follows, or the pattern could go on to set limits of its own. */
  g_autofree char *bounded = g_strdup_printf(
      "(*NO_AUTO_POSSESS)(*LIMIT_HEAP=262144)(*LIMIT_MATCH=%" PRIu64 ")%s%s%s",
      MIN(steps, INT32_MAX), whole ? "\\A(?:" : "(?:)", text->str, whole ? ")\\z" : "");
  return g_regex_new(bounded, flags, 0, error);
}
