/* Listing stacks. Where the store can give them in the order asked for, only a page is read. */
#include "api/handlers.h"

#include "api/links.h"
#include "api/listing.h"
#include "api/shapes.h"
#include "base/error.h"
#include "base/text.h"
#include "core/eval/attributes.h"

typedef struct {
  Exchange *exchange;
  Extent extent;
  bool has_nested, has_deleted, has_count;
  Paging paging;
  Builder found;
  int64_t count; /* of all that match, on any page */
} Search;

static void search_clear(Search *search) {
  paging_clear(&search->paging);
  builder_clear(&search->found);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool passes_tags(const Exchange *exchange, const Value *tags) {
  static const struct {
    const char *parameter;
    bool needs_all, is_negated;
  } tests[] = {{"tags", true, false},
               {"tags_any", false, false},
               {"not_tags", true, true},
               {"not_tags_any", false, true}};
  for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
    const Value *given = query_get(exchange, tests[i].parameter);
    g_autoptr(Value) wanted = given && given->length ? text_split(given, ',') : NULL;
    size_t found = 0;
    for (size_t j = 0; j < value_count(wanted); j++)
      found += value_holds(tags, value_item(wanted, j));
    if (wanted && (tests[i].needs_all ? found == wanted->length : found > 0) == tests[i].is_negated)
      return false;
  }
  return true;
}

/* There is only one project, and the project name in the URL is an alias of it. */
static bool passes_project(const Exchange *exchange, const char *parameter) {
  const Value *wanted = value_get(exchange->query, parameter);
  bool is_met = !wanted;
  for (size_t i = 0; i < value_count(wanted); i++)
    is_met |= value_is_text(value_item(wanted, i), PROJECT_ID) ||
              value_is_text(value_item(wanted, i), exchange->segments[1]);
  return is_met;
}

static bool passes_filters(const Exchange *exchange, const Value *item, const Value *options) {
  static const Filter filters[] = {
      {"id", "id", MATCH_WHOLE},
      {"name", "stack_name", MATCH_WHOLE},
      {"stack_name", "stack_name", MATCH_WHOLE},
      {"status", "stack_status", MATCH_STATUS},
      {"stack_status", "stack_status", MATCH_STATUS},
      {"action", "stack_status", MATCH_ACTION},
      {"stack_action", "stack_status", MATCH_ACTION},
      {"stack_status_reason", "stack_status_reason", MATCH_WHOLE},
      {"owner_id", "parent", MATCH_WHOLE},
      {"parent", "parent", MATCH_WHOLE},
      {"username", "stack_owner", MATCH_WHOLE},
      {"stack_owner", "stack_owner", MATCH_WHOLE},
      {"stack_user_project_id", "stack_user_project_id", MATCH_WHOLE},
      {"disable_rollback", "disable_rollback", MATCH_FLAG},
      {"timeout_mins", "timeout_mins", MATCH_WHOLE},
      {0},
  };
  g_auto(Builder) fields = {0};
  builder_extend(&fields, item);
  shape_stack_options(&fields, options);
  g_autoptr(Value) whole = builder_map(&fields);
  return listing_admits(exchange, filters, whole) &&
         passes_tags(exchange, value_get(item, "tags")) && passes_project(exchange, "tenant") &&
         passes_project(exchange, "tenant_id");
}

/* Skips a stack that has been replaced, or deleted since its row was read. */
static bool consider(Search *search, const StackRow *row, GError **error) {
  Exchange *exchange = search->exchange;
  g_autoptr(GError) cause = NULL;
  if (!stack_view_move(&exchange->view, exchange->engine, row, &cause))
    return cause->code == ERROR_NOT_FOUND || fail(error, cause->code, "%s", cause->message);
  g_autoptr(Value) options = stack_view_options(&exchange->view, error);
  g_autoptr(Value) item = options ? describe_stack(exchange, search->extent, error) : NULL;
  if (item && passes_filters(exchange, item, options))
    builder_add(&search->found, value_ref(item));
  return item;
}

/* Reads on from `start` until `wanted` stacks are found. */
static bool scan(Search *search, Query query, const StackRow *start, uint64_t wanted,
                 GError **error) {
  g_autoptr(Value) name = value_ref(start->name);
  QueryArguments from = {.name = name, .id = start->id};
  while (search->found.count < wanted) {
    g_autoptr(GArray) rows = rows_new(TABLE_STACKS);
    from.limit = paging_next_batch(wanted, from.limit);
    if (!store_select(search->exchange->engine->store, query, &from, rows_take, rows, error))
      return false;
    for (guint i = 0; i < rows->len && search->found.count < wanted; i++) {
      const StackRow *row = &g_array_index(rows, StackRow, i);
      if (!consider(search, row, error))
        return false;
      value_replace(&name, value_ref(row->name));
      from.name = name;
      from.id = row->id;
    }
    if (rows->len < from.limit)
      break;
  }
  return true;
}

static Query query_by_age(const Search *search, bool is_descending) {
  if (search->has_nested)
    return is_descending ? QUERY_STACKS_BEFORE : QUERY_STACKS_AFTER;
  return is_descending ? QUERY_ROOTS_BEFORE : QUERY_ROOTS_AFTER;
}

/* The row that the page follows: the marker's, or one beyond all others. */
static bool find_start(const Search *search, StackRow *start, GError **error) {
  const Paging *paging = &search->paging;
  if (!paging->marker) {
    start->id = paging->is_descending ? INT64_MAX : 0;
    start->name = value_string(paging->is_descending ? "\U0010ffff" : "");
    return true;
  }
  return store_one(search->exchange->engine->store, QUERY_STACK_CALLED, 0, paging->marker, start,
                   error) &&
         ((start->id && value_string_equal(start->uuid, paging->marker)) ||
          refuse(error, FAULT_BAD_REQUEST, "the marker %s is no stack's id",
                 value_text(paging->marker)));
}

static bool can_read_page(const Search *search) {
  const Paging *paging = &search->paging;
  bool is_in_stored_order = !paging->keys->length || paging_is_by(paging, "creation_time") ||
                            (paging_is_by(paging, "stack_name") && !search->has_nested);
  return is_in_stored_order && !search->has_deleted &&
         (!search->has_count ||
          check_keys(search->exchange->query, UNFILTERED_STACK_WORDS, "the query", NULL));
}

static Value *read_page(Search *search, GError **error) {
  const Paging *paging = &search->paging;
  Query by_name = paging->is_descending ? QUERY_ROOTS_BEFORE_NAME : QUERY_ROOTS_AFTER_NAME;
  Query query =
      paging_is_by(paging, "stack_name") ? by_name : query_by_age(search, paging->is_descending);
  g_auto(StackRow) start = {0};
  return find_start(search, &start, error) && scan(search, query, &start, paging->limit, error) &&
                 (!search->has_count ||
                  store_count_roots(search->exchange->engine->store, &search->count, error))
             ? builder_list(&search->found)
             : NULL;
}

static int compare_ages(gconstpointer a, gconstpointer b) {
  return (((const StackRow *)a)->id > ((const StackRow *)b)->id) -
         (((const StackRow *)a)->id < ((const StackRow *)b)->id);
}

/* Oldest first. */
static bool look_up(Search *search, Query query, const Value *keys, GError **error) {
  g_autoptr(GArray) rows = rows_new(TABLE_STACKS);
  for (size_t i = 0; i < keys->length; i++)
    if (!store_each(search->exchange->engine->store, query, 0, value_item(keys, i), rows_take, rows,
                    error))
      return false;
  g_array_sort(rows, compare_ages);
  for (guint i = 0; i < rows->len; i++) {
    const StackRow *row = &g_array_index(rows, StackRow, i);
    bool is_repeated = i && row[-1].id == row->id;
    if (!is_repeated && (search->has_nested || !row->owner_id) && !consider(search, row, error))
      return false;
  }
  return true;
}

static bool add_deleted(Search *search, GError **error) {
  g_autoptr(GArray) rows = rows_new(TABLE_STACKS);
  bool ok = store_each(search->exchange->engine->store, QUERY_DELETED_ROOTS, 0, NULL, rows_take,
                       rows, error);
  g_array_sort(rows, compare_ages);
  for (guint i = 0; ok && i < rows->len; i++)
    ok = consider(search, &g_array_index(rows, StackRow, i), error);
  return ok;
}

static Value *find_page(Search *search, GError **error) {
  const Value *ids = value_get(search->exchange->query, "id");
  const Value *names = either_key(search->exchange->query, "name", "stack_name");
  if (!ids && !names && can_read_page(search))
    return read_page(search, error);
  bool ok = names ? look_up(search, search->has_nested ? QUERY_STACK_CALLED : QUERY_ROOT_NAMED,
                            names, error)
            : ids ? look_up(search, QUERY_STACK_CALLED, ids, error)
                  : scan(search, query_by_age(search, false), &(StackRow){0}, UINT64_MAX, error);
  ok = ok && (!search->has_deleted || add_deleted(search, error));
  search->count = (int64_t)search->found.count;
  g_autoptr(Value) all = builder_list(&search->found);
  return ok ? listing_page(all, &search->paging, error) : NULL;
}

static bool reply_with_stacks(Exchange *exchange, Extent extent, GError **error) {
  /* Horizon sends the names of Heat's columns. */
  static const SortAlias aliases[] = {{"created_at", "creation_time"},
                                      {"updated_at", "updated_time"},
                                      {"name", "stack_name"},
                                      {"status", "stack_status"},
                                      {0}};
  g_auto(Search) search = {.exchange = exchange, .extent = extent};
  if (!query_flag(exchange, "show_nested", &search.has_nested, error) ||
      !query_flag(exchange, "show_deleted", &search.has_deleted, error) ||
      !query_flag(exchange, "with_count", &search.has_count, error) ||
      !query_flag(exchange, "disable_rollback", &(bool){0}, error) ||
      !paging_read(&search.paging, exchange, aliases, error))
    return false;
  g_autoptr(Value) page = find_page(&search, error);
  if (!page)
    return false;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "stacks", value_ref(page));
  if (page->length && page->length == search.paging.limit) {
    g_autofree char *next =
        listing_next_url(exchange, value_get(value_item(page, page->length - 1), "id"));
    builder_set(&fields, "links", value_list((Value *[]){link_to("next", next)}, 1));
  }
  if (search.has_count)
    builder_set(&fields, "count", value_integer(search.count));
  return reply(exchange, 200, builder_map(&fields));
}

bool list_stacks(Exchange *exchange, GError **error) {
  return reply_with_stacks(exchange, IN_BRIEF, error);
}

bool list_stacks_in_detail(Exchange *exchange, GError **error) {
  return reply_with_stacks(exchange, IN_DETAIL, error);
}
