/* "Did you mean": picks the candidate closest to a misspelt name. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* Start one with `Suggestion guess = {.wanted = name};`. All strings are borrowed. */
typedef struct {
  const char *wanted, *best;
  size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
/* "", or ". Did you mean "x"?", to end a sentence with. */
char *suggestion_text(const Suggestion *suggestion);

/* The same, over a map's keys or a list's strings, and over a NULL-terminated array. */
char *suggest_from(const char *wanted, const Value *names);
char *suggest_among(const char *wanted, const char *const *names);

G_END_DECLS
