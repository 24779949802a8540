#include "base/pattern.h"

#include <inttypes.h>

/* The two dialects differ in what \Z and {,n} mean. */
static void append_translated(GString *out, const char *pattern) {
  for (const char *at = pattern; *at; at++) {
    g_string_append_c(out, *at);
    if (at[0] == '\\' && at[1]) {
      at++;
      g_string_append_c(out, *at == 'Z' ? 'z' : *at);
    } else if (at[0] == '{' && at[1] == ',' && g_ascii_isdigit(at[2])) {
      g_string_append_c(out, '0');
    }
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
  g_autofree char *bounded = g_strdup_printf(whole ? "(*LIMIT_MATCH=%" PRIu64 ")\\A(?:%s)\\z"
                                                   : "(*LIMIT_MATCH=%" PRIu64 ")%s",
                                             MIN(steps, INT32_MAX), text->str);
  return g_regex_new(bounded, flags, 0, error);
}
