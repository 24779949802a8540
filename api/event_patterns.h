/* A request's filters on events as LIKE patterns, so that the store skips most rows that cannot
 * match. They only save work: each event that is read still goes through the filters. */
#pragma once

#include "api/exchange.h"

typedef struct {
  char *path, *excluded_path, *status;
} EventPatterns;

/* For the stack of the exchange's view, which is at `path`, and `depth` levels below it. */
EventPatterns event_patterns(const Exchange *exchange, const char *path, uint64_t depth);
void event_patterns_clear(EventPatterns *patterns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EventPatterns, event_patterns_clear)
