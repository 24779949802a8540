#include "core/inspect/find.h"

#include "base/error.h"
#include "base/text.h"
#include "base/yaml.h"
#include "core/inspect/fields.h"
#include "db/lock.h"

static const char *const parts[] = {"properties", "attributes", "metadata", NULL};

static int part_of(const char *condition) {
  g_autoptr(Value) name = value_string_sized(condition, strcspn(condition, ".="));
  return text_index(parts, name);
}

bool resource_filter_check(const ResourceFilter *filter, GError **error) {
  for (size_t i = 0; i < value_count(filter->conditions); i++) {
    const char *text = value_text(value_item(filter->conditions, i));
    /* The condition is not shown: it may contain a password. */
    if (part_of(text) < 0 || !strchr(text, '=') || text[strcspn(text, ".=")] != '.')
      return fail(
          error, ERROR_INVALID,
          "--where takes KEY.KEY=VALUE, whose first key is properties, attributes or metadata");
  }
  return true;
}

typedef struct {
  const ResourceFilter *filter;
  bool reveals;
  GArray *rows;
} Search;

static bool is_written_as(const Value *value, const char *text) {
  g_autoptr(Value) meaning = yaml_plain_scalar(text, strlen(text));
  return value_is_text(value, text) || value_equal(value, meaning, LIKENESS_TYPED) ||
         (value_is_number(value) && value_is_number(meaning) &&
          value_equal(value, meaning, LIKENESS_LOOSE));
}

static bool meets(const Search *search, const Value *value, const char *condition);

static bool meets_in_list(const Search *search, const Value *list, const char *condition) {
  size_t digits = *condition == '.' ? strspn(condition + 1, "0123456789") : 0;
  const char *rest = condition + 1 + digits;
  if (digits && (*rest == '.' || *rest == '=')) {
    guint64 index = g_ascii_strtoull(condition + 1, NULL, 10);
    return index < list->length && meets(search, value_item(list, index), rest);
  }
  for (size_t i = 0; i < list->length; i++)
    if (meets(search, value_item(list, i), condition))
      return true;
  return false;
}

/* `condition` is ".KEY...=VALUE" or "=VALUE". A key may hold dots itself. */
static bool meets(const Search *search, const Value *value, const char *condition) {
  if (!value || (value_is_secret(value) && !search->reveals))
    return false;
  if (value->kind == VALUE_LIST)
    return meets_in_list(search, value, condition);
  if (*condition == '=')
    return is_written_as(value, condition + 1);
  for (const char *end = condition; *end == '.';) {
    end += 1 + strcspn(end + 1, ".=");
    ptrdiff_t index = value_find_sized(value, condition + 1, end - condition - 1);
    if (index >= 0 && meets(search, value_item(value, index), end))
      return true;
  }
  return false;
}

static bool fits(const char *glob, const Value *text) {
  return !glob || g_pattern_match_simple(glob, value_text(text));
}

static void consider(void *data, void *context) {
  const ResourceRow *row = data;
  const Search *search = context;
  const ResourceFilter *filter = search->filter;
  const Value *starts[] = {row->properties, row->attributes, instance_metadata(row)};
  bool ok = fits(filter->type, row->type) || fits(filter->type, row->implementation);
  for (size_t i = 0; ok && i < value_count(filter->conditions); i++) {
    const char *condition = value_text(value_item(filter->conditions, i));
    ok = meets(search, starts[part_of(condition)], strchr(condition, '.'));
  }
  if (ok)
    rows_take(data, search->rows);
}

/* A stack's root, and its path below that. */
typedef struct {
  Value *root;
  char *path; /* NULL for a root */
  bool is_retired;
} Site;

static void site_free(gpointer site) {
  value_unref(((Site *)site)->root);
  g_free(((Site *)site)->path);
  g_free(site);
}

/* `sites` holds those that are known, by their stacks' ids. */
static const Site *find_site(Store *store, GHashTable *sites, int64_t stack_id, int depth,
                             GError **error) {
  Site *site = g_hash_table_lookup(sites, &stack_id);
  g_auto(StackRow) stack = {0};
  g_auto(ResourceRow) owner = {0};
  if (site || !store_one(store, QUERY_STACK, stack_id, NULL, &stack, error) ||
      (stack.owner_id && !store_one(store, QUERY_RESOURCE, stack.owner_id, NULL, &owner, error)))
    return site;
  if (!stack.id || owner.id != stack.owner_id || depth > 2 * LIMIT_DEEPEST_STACK)
    return fail_null(error, ERROR_DATABASE, "%s is corrupt: a resource belongs to no stack",
                     store_path(store));
  const Site *outer = owner.id ? find_site(store, sites, owner.stack_id, depth + 1, error) : NULL;
  if (owner.id && !outer)
    return NULL;
  site = g_new(Site, 1);
  *site = outer ? (Site){value_ref(outer->root), path_join(outer->path, owner.name),
                         outer->is_retired || owner.retired}
                : (Site){.root = value_ref(stack.name)};
  g_hash_table_insert(sites, g_memdup2(&stack_id, sizeof stack_id), site);
  return site;
}

static Value *describe_match(Store *store, const Site *site, const ResourceRow *row) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "stack", value_ref(site->root));
  builder_set(&fields, "path", value_string_take(path_join(site->path, row->name)));
  builder_set(&fields, "type", value_ref(row->type));
  set_status(&fields, row->status, row->status_reason,
             row->status.phase == PHASE_IN_PROGRESS &&
                 stack_lock_is_held(store, value_text(site->root)));
  builder_set(&fields, "physical_id", value_ref(row->physical_id));
  builder_set(&fields, "pending_delete", value_boolean(site->is_retired || row->retired));
  return builder_map(&fields);
}

static Value *read_matches(Engine *engine, const void *data, GError **error) {
  const ResourceFilter *filter = data;
  g_autoptr(GArray) rows = rows_new(TABLE_RESOURCES);
  g_autoptr(GHashTable) sites =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, site_free);
  g_autoptr(Value) id = value_string_if(filter->physical_id);
  Search search = {filter, engine->config.settings.show_secrets, rows};
  g_auto(Builder) found = {0};
  if (!store_each(engine->store, id ? QUERY_RESOURCES_WITH_ID : QUERY_ALL_RESOURCES, 0, id,
                  consider, &search, error))
    return NULL;
  for (guint i = 0; i < rows->len; i++) {
    const ResourceRow *row = &g_array_index(rows, ResourceRow, i);
    const Site *site = find_site(engine->store, sites, row->stack_id, 0, error);
    if (!site)
      return NULL;
    g_autoptr(Value) match = describe_match(engine->store, site, row);
    if (fits(filter->status, value_get(match, "status")))
      builder_add(&found, g_steal_pointer(&match));
  }
  return list_by_stack_and_path(&found);
}

Value *find_resources(Engine *engine, const ResourceFilter *filter, GError **error) {
  return resource_filter_check(filter, error) ? list_at_once(engine, read_matches, filter, error)
                                              : NULL;
}

typedef struct {
  const char *text;
  size_t limit;
  GArray *rows;
} TextSearch;

static bool mentions(const Value *value, const char *text) {
  return value_is(value, VALUE_STRING) && !value_is_secret(value) &&
         strcasestr(value_text(value), text);
}

/* A first, loose filter: the row's path, and whether it was interrupted, are not known yet. */
static void consider_text(void *data, void *context) {
  const ResourceRow *row = data;
  TextSearch *search = context;
  const char *slash = strrchr(search->text, '/');
  bool is_match = mentions(row->name, search->text) || mentions(row->type, search->text) ||
                  mentions(row->physical_id, search->text);
  if (is_match || (slash && !g_ascii_strcasecmp(value_text(row->name), slash + 1)) ||
      strcasestr(status_name(row->status), search->text) || row->status.phase == PHASE_IN_PROGRESS)
    rows_take(data, search->rows);
}

static bool is_text_match(const Value *match, const ResourceRow *row, const char *text) {
  g_autofree char *path = g_strdup_printf("%s/%s", value_text(value_get(match, "stack")),
                                          value_text(value_get(match, "path")));
  return mentions(row->name, text) || mentions(row->type, text) ||
         mentions(row->physical_id, text) || mentions(value_get(match, "status"), text) ||
         (strchr(text, '/') && strcasestr(path, text));
}

static Value *read_text_matches(Engine *engine, const void *data, GError **error) {
  g_autoptr(GArray) rows = rows_new(TABLE_RESOURCES);
  g_autoptr(GHashTable) sites =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, site_free);
  TextSearch search = *(const TextSearch *)data;
  search.rows = rows;
  g_auto(Builder) found = {0};
  if (!store_each(engine->store, QUERY_BRIEF_ALL_RESOURCES, 0, NULL, consider_text, &search, error))
    return NULL;
  for (guint i = 0; i < rows->len && found.count < search.limit; i++) {
    const ResourceRow *row = &g_array_index(rows, ResourceRow, i);
    const Site *site = find_site(engine->store, sites, row->stack_id, 0, error);
    if (!site)
      return NULL;
    g_autoptr(Value) match = describe_match(engine->store, site, row);
    if (is_text_match(match, row, search.text))
      builder_add(&found, g_steal_pointer(&match));
  }
  return list_by_stack_and_path(&found);
}

Value *search_resources(Engine *engine, const char *text, size_t limit, GError **error) {
  return list_at_once(engine, read_text_matches, &(TextSearch){text, limit, NULL}, error);
}
