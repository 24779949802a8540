/* Filtering, sorting and paging a list of maps, as the query asks. */
#pragma once

#include "api/exchange.h"

typedef enum {
  MATCH_WHOLE,
  MATCH_ACTION, /* the CREATE of CREATE_COMPLETE */
  MATCH_STATUS, /* its COMPLETE, or all of it */
} Match;

/* A table of them ends with an empty one. */
typedef struct {
  const char *parameter, *field;
  Match match;
} Filter;

/* Whether the item has, for each parameter that is given, one of its values. */
bool listing_admits(const Exchange *exchange, const Filter *filters, const Value *item);

typedef struct {
  const Value *keys; /* a list of fields; nullable */
  bool is_descending;
  const Value *marker; /* the id of the item before the page; nullable */
  uint64_t limit;
} Paging;

bool paging_read(Paging *paging, const Exchange *exchange, GError **error);
/* `items` come oldest first, which also settles ties. */
Value *listing_page(const Value *items, const Paging *paging, GError **error);
/* The request's own URL, with another marker. */
char *listing_next_url(const Exchange *exchange, const Value *marker);
