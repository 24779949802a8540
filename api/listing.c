#include "api/listing.h"

#include "api/shapes.h"
#include "base/text.h"

#include <string.h>

static bool fits(const Value *field, const Value *wanted, Match match) {
  bool flag = false;
  if (value_is_absent(field) || value_is_secret(field))
    return false;
  if (match == MATCH_FLAG)
    return read_flag(wanted, "", &flag, NULL) && flag == value_is_true(field);
  g_autoptr(Value) plain = text_plain(field);
  const char *text = value_text(plain);
  if (match == MATCH_PART)
    return strstr(text, value_text(wanted));
  size_t action = strcspn(text, "_");
  if (match == MATCH_ACTION)
    return action == wanted->length && g_str_has_prefix(text, value_text(wanted));
  return value_is_text(wanted, text) ||
         (match == MATCH_STATUS && text[action] && value_is_text(wanted, text + action + 1));
}

bool listing_admits(const Exchange *exchange, const Filter *filters, const Value *item) {
  for (const Filter *filter = filters; filter->parameter; filter++) {
    const Value *wanted = value_get(exchange->query, filter->parameter);
    bool is_met = !wanted;
    for (size_t i = 0; i < value_count(wanted); i++)
      is_met |= fits(value_get(item, filter->field), value_item(wanted, i), filter->match);
    if (!is_met)
      return false;
  }
  return true;
}

static Value *sort_keys_of(const Exchange *exchange, const SortAlias *aliases) {
  const Value *given = either_key(exchange->query, "sort_keys", "sort_key");
  g_auto(Builder) keys = {0};
  for (size_t i = 0; i < value_count(given); i++) {
    const SortAlias *alias = aliases;
    while (alias->name && !value_is_text(value_item(given, i), alias->name))
      alias++;
    builder_add(&keys, alias->name ? value_string(alias->field) : value_ref(value_item(given, i)));
  }
  return builder_list(&keys);
}

void paging_clear(Paging *paging) { g_clear_pointer(&paging->keys, value_unref); }

bool paging_is_by(const Paging *paging, const char *field) {
  return paging->keys->length == 1 && value_is_text(value_item(paging->keys, 0), field);
}

int64_t paging_next_batch(uint64_t limit, int64_t previous) {
  const uint64_t most_rows = 4096;
  return (int64_t)CLAMP(previous ? 2 * (uint64_t)previous : limit, 1, most_rows);
}

bool paging_read(Paging *paging, const Exchange *exchange, const SortAlias *aliases,
                 GError **error) {
  const Value *direction = query_get(exchange, "sort_dir");
  *paging = (Paging){.keys = sort_keys_of(exchange, aliases),
                     .marker = query_get(exchange, "marker"),
                     .limit = UINT64_MAX};
  paging->is_descending = direction ? value_is_text(direction, "desc") : !paging->keys->length;
  if (direction && !paging->is_descending && !value_is_text(direction, "asc"))
    return refuse(error, FAULT_BAD_REQUEST, "sort_dir must be asc or desc");
  return query_count(exchange, "limit", &paging->limit, error);
}

static const char *sort_text(const Value *item, const Value *key) {
  const Value *field = value_lookup(item, key);
  return value_is(field, VALUE_STRING) && !value_is_secret(field) ? value_text(field) : "";
}

static int compare_items(gconstpointer a, gconstpointer b, gpointer keys) {
  int order = 0;
  for (size_t i = 0; !order && i < value_count(keys); i++)
    order = strcmp(sort_text(*(Value *const *)a, value_item(keys, i)),
                   sort_text(*(Value *const *)b, value_item(keys, i)));
  return order;
}

static bool check_sort_keys(const Value *keys, const Value *sample, GError **error) {
  for (size_t i = 0; i < value_count(keys); i++)
    if (!value_lookup(sample, value_item(keys, i)))
      return refuse(error, FAULT_BAD_REQUEST, "there is no field %s to sort by",
                    value_text(value_item(keys, i)));
  return true;
}

Value *listing_page(const Value *items, const Paging *paging, GError **error) {
  g_auto(Builder) sorted = {0};
  g_auto(Builder) page = {0};
  if (items->length && !check_sort_keys(paging->keys, value_item(items, 0), error))
    return NULL;
  builder_extend(&sorted, items);
  g_qsort_with_data(builder_parts(&sorted), (gint)sorted.count, sizeof(Value *), compare_items,
                    (gpointer)paging->keys); /* which is stable */
  const Value *awaited = paging->marker;
  for (size_t i = 0; i < sorted.count && (awaited || page.count < paging->limit); i++) {
    const Value *item = builder_parts(&sorted)[paging->is_descending ? sorted.count - 1 - i : i];
    if (!awaited)
      builder_add(&page, value_ref(item));
    else if (value_string_equal(value_get(item, "id"), awaited))
      awaited = NULL;
  }
  if (awaited)
    refuse(error, FAULT_BAD_REQUEST, "the marker %s is not in the list", value_text(awaited));
  return awaited ? NULL : builder_list(&page);
}

char *listing_next_url(const Exchange *exchange, const Value *marker) {
  const char *target = exchange->request->target;
  GString *url = g_string_new(exchange->request->origin);
  g_auto(GStrv) parts = g_strsplit_set(target, "?&", -1);
  g_string_append_printf(url, "%s?", parts[0]);
  for (char **part = parts + 1; *part; part++)
    if (!g_str_has_prefix(*part, "marker="))
      g_string_append_printf(url, "%s&", *part);
  g_string_append_printf(url, "marker=%s", value_text(marker));
  return g_string_free(url, false);
}
