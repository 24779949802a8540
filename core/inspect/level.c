#include "core/inspect/level.h"

#include "base/error.h"
#include "base/graph.h"
#include "core/host/containers.h"
#include "core/inspect/fields.h"
#include "core/inspect/locate.h"

/* What is needed of a resource's row. */
typedef struct {
  int64_t id, changed_at;
  Value *name, *type, *status_reason, *dependencies;
  Status status;
  bool is_nested, is_retired;
} Entry;

static void entry_clear(gpointer data) {
  Entry *entry = data;
  value_unref(entry->name);
  value_unref(entry->type);
  value_unref(entry->status_reason);
  value_unref(entry->dependencies);
}

static GArray *entries_new(void) {
  GArray *entries = g_array_new(false, false, sizeof(Entry));
  g_array_set_clear_func(entries, entry_clear);
  return entries;
}

static Entry *entry_at(const GArray *entries, size_t index) {
  return &g_array_index(entries, Entry, index);
}

static void add_entry(void *data, void *entries) {
  const ResourceRow *row = data;
  Entry entry = {.id = row->id,
                 .changed_at = row->updated_at ? row->updated_at : row->created_at,
                 .name = value_ref(row->name),
                 .type = value_ref(row->type),
                 .status_reason = value_ref(row->status_reason),
                 .dependencies = value_ref(row->dependencies),
                 .status = row->status,
                 .is_nested = container_of(row->implementation) != CONTAINER_NONE,
                 .is_retired = row->retired};
  g_array_append_val(entries, entry);
}

static void add_current_entry(void *row, void *entries) {
  if (!((ResourceRow *)row)->retired)
    add_entry(row, entries);
}

static bool has_failed(const Entry *entry, bool has_writer) {
  return entry->status.phase == PHASE_FAILED ||
         (entry->status.phase == PHASE_IN_PROGRESS && !has_writer);
}

static void set_entry_fields(Builder *fields, const Entry *entry, bool has_writer) {
  builder_set(fields, "type", value_ref(entry->type));
  set_status(fields, entry->status, entry->status_reason, has_writer);
  builder_set(fields, "pending_delete", value_boolean(entry->is_retired));
}

/* Member 2 of a group comes before member 10. */
static int compare_names(gconstpointer a, gconstpointer b) {
  const Entry *left = a, *right = b;
  int order = strverscmp(value_text(left->name), value_text(right->name));
  return order ? order : left->is_retired - right->is_retired;
}

static ptrdiff_t find_name(const GArray *entries, const char *name) {
  for (guint i = 0; name && i < entries->len; i++)
    if (value_is_text(entry_at(entries, i)->name, name))
      return i;
  return -1;
}

/* Among the chosen entries, or all: their ids, to their positions plus one. */
static GHashTable *index_entries(const GArray *entries, const bool *chosen) {
  GHashTable *positions = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0, count = 0; i < entries->len; i++)
    if (!chosen || chosen[i])
      g_hash_table_insert(positions, &entry_at(entries, i)->id, GUINT_TO_POINTER(++count));
  return positions;
}

/* -1 if that dependency is not in the index. */
static int64_t position_of(GHashTable *positions, const Entry *entry, size_t dependency) {
  const int64_t *id = &value_item(entry->dependencies, dependency)->as.integer;
  return (int64_t)GPOINTER_TO_UINT(g_hash_table_lookup(positions, id)) - 1;
}

static Graph *graph_of(const GArray *entries) {
  g_autoptr(GHashTable) positions = index_entries(entries, NULL);
  Graph *graph = graph_new(entries->len);
  for (guint i = 0; i < entries->len; i++) {
    for (size_t j = 0; j < value_count(entry_at(entries, i)->dependencies); j++) {
      int64_t needed = position_of(positions, entry_at(entries, i), j);
      if (needed >= 0)
        graph_add_edge(graph, i, needed);
    }
  }
  return graph;
}

typedef struct {
  bool *chosen;
  uint32_t *queue;
  size_t count, limit;
} Choice;

static void choose(Choice *choice, uint32_t index) {
  if (choice->chosen[index] || choice->count == choice->limit)
    return;
  choice->chosen[index] = true;
  choice->queue[choice->count++] = index;
}

static void choose_each(Choice *choice, Neighbours neighbours) {
  for (size_t i = 0; i < neighbours.count; i++)
    choose(choice, neighbours.nodes[i]);
}

/* Breadth first, in both directions. Room that is left goes to the others, by name. */
static void choose_neighbourhood(bool *chosen, const GArray *entries, const LevelPart *part,
                                 bool has_writer) {
  g_autoptr(Graph) graph = graph_of(entries);
  g_autofree uint32_t *queue = g_new(uint32_t, part->limit);
  Choice choice = {.chosen = chosen, .queue = queue, .limit = part->limit};
  ptrdiff_t focus = find_name(entries, part->focus);
  if (focus >= 0)
    choose(&choice, focus);
  for (guint i = 0; focus < 0 && i < entries->len; i++)
    if (has_failed(entry_at(entries, i), has_writer))
      choose(&choice, i);
  for (size_t i = 0; i < choice.count; i++) {
    choose_each(&choice, graph_needs(graph, queue[i]));
    choose_each(&choice, graph_needed_by(graph, queue[i]));
  }
  for (guint i = 0; i < entries->len; i++)
    choose(&choice, i);
}

/* Gives the page's offset. */
static size_t choose_page(bool *chosen, const GArray *entries, const LevelPart *part) {
  ptrdiff_t focus = find_name(entries, part->focus);
  size_t within = focus >= 0 ? (size_t)focus : MIN(part->offset, MAX(entries->len, 1) - 1);
  size_t offset = within - within % part->limit;
  for (size_t i = offset; i < MIN(entries->len, offset + part->limit); i++)
    chosen[i] = true;
  return offset;
}

static Value *describe_entry(const Entry *entry, GHashTable *positions, bool has_writer) {
  g_auto(Builder) needed = {0};
  for (size_t i = 0; i < value_count(entry->dependencies); i++)
    if (position_of(positions, entry, i) >= 0)
      builder_add(&needed, value_integer(position_of(positions, entry, i)));
  g_auto(Builder) fields = {0};
  builder_set(&fields, "name", value_ref(entry->name));
  set_entry_fields(&fields, entry, has_writer);
  builder_set(&fields, "nested", value_boolean(entry->is_nested));
  builder_set(&fields, "depends_on", builder_list(&needed));
  return builder_map(&fields);
}

static Value *view_level(Engine *engine, const Location *location, void *data, GError **error) {
  const LevelPart *part = data;
  g_autoptr(GArray) entries = entries_new();
  if (!location_need_stack(location, error) ||
      !store_each(engine->store, QUERY_BRIEF_OF_STACK, location->stack->row.id, NULL,
                  part->is_neighbourhood ? add_current_entry : add_entry, entries, error))
    return NULL;
  g_array_sort(entries, compare_names);
  g_autofree bool *chosen = g_new0(bool, entries->len + 1);
  size_t offset = 0;
  if (part->is_neighbourhood)
    choose_neighbourhood(chosen, entries, part, location->has_writer);
  else
    offset = choose_page(chosen, entries, part);

  g_autoptr(GHashTable) positions = index_entries(entries, chosen);
  g_auto(Builder) resources = {0};
  for (guint i = 0; i < entries->len; i++)
    if (chosen[i])
      builder_add(&resources,
                  describe_entry(entry_at(entries, i), positions, location->has_writer));
  g_auto(Builder) fields = {0};
  builder_set(&fields, "total", value_integer(entries->len));
  builder_set(&fields, "offset", value_integer((int64_t)offset));
  builder_set(&fields, "resources", builder_list(&resources));
  return builder_map(&fields);
}

Value *inspect_level(Engine *engine, const char *path, When at, LevelPart part, GError **error) {
  return location_view(engine, path, at, view_level, &part, error);
}

typedef struct {
  Store *store;
  bool has_writer;
  GArray *leaves; /* Entry, each with its path for a name */
} FailureSearch;

/* An owner that is complete holds no failure, so only the others are opened. */
static bool find_failures(FailureSearch *search, int64_t stack_id, const char *outer,
                          bool in_retired, int depth, GError **error) {
  g_autoptr(GArray) entries = entries_new();
  if (depth > 2 * LIMIT_DEEPEST_STACK)
    return fail(error, ERROR_DATABASE, "%s is corrupt: its nested stacks form a cycle",
                store_path(search->store));
  if (!store_each(search->store, QUERY_BRIEF_UNFINISHED, stack_id, NULL, add_entry, entries, error))
    return false;
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = entry_at(entries, i);
    g_autofree char *path = path_join(outer, entry->name);
    entry->is_retired |= in_retired;
    guint found_before = search->leaves->len;
    g_auto(StackRow) child = {0};
    if (entry->is_nested &&
        !(store_one(search->store, QUERY_STACK_OF_OWNER, entry->id, NULL, &child, error) &&
          find_failures(search, child.id, path, entry->is_retired, depth + 1, error)))
      return false;
    if (search->leaves->len > found_before || !has_failed(entry, search->has_writer))
      continue;
    value_replace(&entry->name, value_string(path));
    g_array_append_val(search->leaves, *entry);
    *entry = (Entry){0};
  }
  return true;
}

static int compare_times(gconstpointer a, gconstpointer b) {
  const Entry *left = a, *right = b;
  return (left->changed_at > right->changed_at) - (left->changed_at < right->changed_at);
}

static Value *view_failures(Engine *engine, const Location *location, void *limit, GError **error) {
  g_autoptr(GArray) leaves = entries_new();
  FailureSearch search = {engine->store, location->has_writer, leaves};
  if (location->stack &&
      !find_failures(&search, location->stack->row.id, location->instance ? location->path : NULL,
                     false, 0, error))
    return NULL;
  g_array_sort(leaves, compare_times);
  g_auto(Builder) resources = {0};
  for (guint i = 0; i < MIN(leaves->len, *(size_t *)limit); i++) {
    g_auto(Builder) fields = {0};
    builder_set(&fields, "path", value_ref(entry_at(leaves, i)->name));
    set_entry_fields(&fields, entry_at(leaves, i), location->has_writer);
    builder_add(&resources, builder_map(&fields));
  }
  g_auto(Builder) fields = {0};
  builder_set(&fields, "total", value_integer(leaves->len));
  builder_set(&fields, "resources", builder_list(&resources));
  return builder_map(&fields);
}

Value *inspect_failures(Engine *engine, const char *path, When at, size_t limit, GError **error) {
  return location_view(engine, path, at, view_failures, &limit, error);
}
