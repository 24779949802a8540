/* Filtering, sorting and paging a list of maps, as the query asks. */
#pragma once

#include "api/exchange.h"

typedef enum {
  MATCH_WHOLE,
  MATCH_PART,
  MATCH_FLAG,   /* true or false, in any spelling */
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

#define PAGING_WORDS "limit marker sort_keys sort_key sort_dir "
/* The query parameters that filter out no root stack. */
#define UNFILTERED_STACK_WORDS PAGING_WORDS "with_count show_deleted show_hidden global_tenant"

typedef struct {
  Value *keys; /* a list of fields; empty for the order in which the items were made */
  bool is_descending;
  const Value *marker; /* the id of the item before the page; nullable */
  uint64_t limit;      /* UINT64_MAX for none */
} Paging;

/* Another name for a field to sort by. A table of them ends with an empty one. */
typedef struct {
  const char *name, *field;
} SortAlias;

bool paging_read(Paging *paging, const Exchange *exchange, const SortAlias *aliases,
                 GError **error);
void paging_clear(Paging *paging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Paging, paging_clear)
/* Whether this field is the only key. */
bool paging_is_by(const Paging *paging, const char *field);
/* How many rows to read next for a page of `limit` items. `previous` is 0 for the first batch.
 * Batches grow, since a filter may pass over any number of rows. */
int64_t paging_next_batch(uint64_t limit, int64_t previous);

/* `items` come oldest first, which also settles ties. */
Value *listing_page(const Value *items, const Paging *paging, GError **error);
/* The request's own URL, with another marker. */
char *listing_next_url(const Exchange *exchange, const Value *marker);
