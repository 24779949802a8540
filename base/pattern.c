#include "base/pattern.h"

#include <string.h>

enum { MOST_HEAP_KIB = 256 << 10 };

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

Pattern *pattern_compile(const char *text, uint32_t options, GError **error) {
  g_autoptr(GString) translated = g_string_new("(*LF)");
  append_translated(translated, text);
  /* A repeat that PCRE2 made possessive would not count against the step limit. */
  options |= PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C | PCRE2_NO_AUTO_POSSESS;
  int code;
  Pattern *pattern = pcre2_compile((PCRE2_SPTR)translated->str, translated->len, options, &code,
                                   &(size_t){0}, NULL);
  if (pattern)
    return pattern;
  PCRE2_UCHAR cause[256];
  pcre2_get_error_message(code, cause, sizeof cause);
  g_set_error(error, G_REGEX_ERROR, G_REGEX_ERROR_COMPILE, "%s in \"%s\"", cause, text);
  return NULL;
}

PatternResult pattern_match(const Pattern *pattern, const char *subject, size_t length,
                            size_t start, uint32_t options, uint64_t steps, size_t *offsets) {
  pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern, NULL);
  pcre2_match_context *limits = pcre2_match_context_create(NULL);
  if (!match || !limits)
    g_error("out of memory");
  pcre2_set_match_limit(limits, MIN(steps, INT32_MAX));
  pcre2_set_heap_limit(limits, MOST_HEAP_KIB);
  int result = pcre2_match(pattern, (PCRE2_SPTR)subject, length, start,
                           options | PCRE2_NO_UTF_CHECK, match, limits);
  if (result > 0 && offsets)
    memcpy(offsets, pcre2_get_ovector_pointer(match),
           2 * sizeof *offsets * pcre2_get_ovector_count(match));
  pcre2_match_context_free(limits);
  pcre2_match_data_free(match);
  return result > 0                      ? PATTERN_MATCH
         : result == PCRE2_ERROR_NOMATCH ? PATTERN_NO_MATCH
                                         : PATTERN_OVER_LIMIT;
}
