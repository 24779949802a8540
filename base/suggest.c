#include "base/suggest.h"

#include <string.h>

enum { LONGEST_NAME = 200, MANY_NAMES = 100, MOST_LONG_SEARCHES = 50 };

/* Edits, counting a swap of neighbours as one and ignoring case. Gives up above `bound`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length,
                            size_t bound) {
  uint8_t rows[3][LONGEST_NAME + 1];
  for (size_t j = 0; j <= b_length; j++)
    rows[0][j] = j;
  for (size_t i = 1; i <= a_length; i++) {
    uint8_t *row = rows[i % 3];
    const uint8_t *above = rows[(i + 2) % 3];
    size_t least = row[0] = i;
    for (size_t j = 1; j <= b_length; j++) {
      int cost = above[j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
      cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost = MIN(cost, rows[(i + 1) % 3][j - 2] + 1);
      row[j] = cost;
      least = MIN(least, (size_t)cost);
    }
    if (least > bound)
      return least;
  }
  return rows[a_length % 3][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
  size_t wanted_length = strlen(suggestion->wanted);
  size_t length = strlen(candidate);
  size_t bound = suggestion->best ? suggestion->distance : CLAMP(wanted_length / 3, 1, 3);
  if (MAX(length, wanted_length) > LONGEST_NAME || wanted_length < 2 ||
      length > wanted_length + bound || wanted_length > length + bound ||
      !strcmp(candidate, suggestion->wanted))
    return;
  size_t distance = edit_distance(suggestion->wanted, wanted_length, candidate, length, bound);
  if (distance < bound || (distance == bound && !suggestion->best)) {
    suggestion->best = candidate;
    suggestion->distance = distance;
  }
}

char *suggestion_text(const Suggestion *suggestion) {
  return suggestion->best ? g_strdup_printf(". Did you mean \"%s\"?", suggestion->best)
                          : g_strdup("");
}

char *suggest_from(const char *wanted, const Value *names) {
  static _Thread_local size_t long_searches; /* n errors among n names must not take n * n */
  Suggestion suggestion = {.wanted = wanted};
  bool is_skipped = value_count(names) > MANY_NAMES && long_searches++ >= MOST_LONG_SEARCHES;
  for (size_t i = 0; !is_skipped && i < value_count(names); i++) {
    const Value *name = names->kind == VALUE_MAP ? value_key(names, i) : value_item(names, i);
    if (name->kind == VALUE_STRING && !value_is_secret(name))
      suggestion_offer(&suggestion, value_text(name));
  }
  return suggestion_text(&suggestion);
}

char *suggest_among(const char *wanted, const char *const *names) {
  Suggestion suggestion = {.wanted = wanted};
  for (; *names; names++)
    suggestion_offer(&suggestion, *names);
  return suggestion_text(&suggestion);
}
