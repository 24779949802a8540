/* Regular expressions in Python's syntax, as Heat's users write them, matched by PCRE2. */
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8

#include <glib.h>
#include <pcre2.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef pcre2_code Pattern;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pcre2_code_free)

/* The option for Python's re.fullmatch(). */
#define PATTERN_WHOLE (PCRE2_ANCHORED | PCRE2_ENDANCHORED)

/* `options` are those of pcre2_compile(). */
Pattern *pattern_compile(const char *text, uint32_t options, GError **error);

typedef enum { PATTERN_NO_MATCH, PATTERN_MATCH, PATTERN_OVER_LIMIT } PatternResult;

/* `subject` must be valid UTF-8, and `options` are those of pcre2_match(). Unless the pattern is
 * anchored, the limit of `steps` applies anew at each starting position. After a match, `offsets`
 * (nullable) has the start and end of the match and of each group, or PCRE2_UNSET. */
PatternResult pattern_match(const Pattern *pattern, const char *subject, size_t length,
                            size_t start, uint32_t options, uint64_t steps, size_t *offsets);

G_END_DECLS
