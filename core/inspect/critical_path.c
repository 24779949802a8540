#include "core/inspect/critical_path.h"

#include "core/inspect/locate.h"

/* Steps lie in one array in the order of their starts, so comparing pointers compares starts. */
typedef struct {
  Stack *root;
  const GArray *steps;
  /* Each path, to the step that ended last at or below it. Those of nested stacks are left out. */
  GHashTable *last_built, *last_deleted;
  GHashTable *deletes;   /* an instance's id, to its delete */
  GHashTable *needed_by; /* an instance's id, to the last delete of one that depended on it */
  GHashTable *stacks;    /* the path of each stack that has been read, to its Level */
} Search;

/* What is needed of a current resource's row. */
typedef struct {
  int64_t id;
  Value *name, *dependencies;
} Link;

static void link_clear(gpointer link) {
  value_unref(((Link *)link)->name);
  value_unref(((Link *)link)->dependencies);
}

typedef struct {
  GArray *links;
  GHashTable *by_name, *by_id;
} Level;

static void level_free(gpointer data) {
  Level *level = data;
  g_hash_table_unref(level->by_name);
  g_hash_table_unref(level->by_id);
  g_array_unref(level->links);
  g_free(level);
}

static void search_clear(Search *search) {
  g_hash_table_unref(search->last_built);
  g_hash_table_unref(search->last_deleted);
  g_hash_table_unref(search->deletes);
  g_hash_table_unref(search->needed_by);
  g_hash_table_unref(search->stacks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static int64_t end_of(const Step *step) {
  return step->finished_at ? step->finished_at : INT64_MAX;
}

/* Both are nullable. */
static const Step *later(const Step *a, const Step *b) {
  if (!a || !b)
    return a ? a : b;
  return end_of(a) > end_of(b) || (end_of(a) == end_of(b) && a > b) ? a : b;
}

/* `earlier`, if `step` can have waited for it; else NULL. */
static const Step *if_awaited(const Step *earlier, const Step *step) {
  return earlier && earlier < step && end_of(earlier) <= step->started_at ? earlier : NULL;
}

/* Cuts a path down to its owner's. False if it had none. */
static bool go_up(char *path) {
  char *slash = strrchr(path, '/');
  *(slash ? slash : path) = '\0';
  return slash;
}

static void mark_owners(StepRole *roles, const GArray *steps) {
  /* The paths of owners, to whether a step below them is not complete. */
  g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = &g_array_index(steps, Step, i);
    bool is_unfinished = step->status.phase != PHASE_COMPLETE;
    g_autofree char *path = g_strdup(step->path);
    while (go_up(path) && (is_unfinished || !g_hash_table_contains(owners, path)))
      g_hash_table_insert(owners, g_strdup(path), GINT_TO_POINTER(is_unfinished));
  }
  for (guint i = 0; i < steps->len; i++) {
    gpointer holds_unfinished = NULL;
    roles[i].holds_steps = g_hash_table_lookup_extended(owners, g_array_index(steps, Step, i).path,
                                                        NULL, &holds_unfinished);
    roles[i].holds_unfinished = holds_unfinished;
  }
}

static void note_end(GHashTable *last, const Step *step) {
  g_autofree char *path = g_strdup(step->path);
  do {
    if (later(g_hash_table_lookup(last, path), step) != step)
      return;
    g_hash_table_insert(last, g_strdup(path), (gpointer)step);
  } while (go_up(path));
}

static void note_delete(Search *search, const Step *step) {
  const Value *needs = step->old->row.dependencies;
  g_hash_table_insert(search->deletes, &step->old->row.id, (gpointer)step);
  for (size_t i = 0; i < value_count(needs); i++) {
    gpointer id = (gpointer)&value_item(needs, i)->as.integer;
    g_hash_table_insert(search->needed_by, id,
                        (gpointer)later(g_hash_table_lookup(search->needed_by, id), step));
  }
}

static bool is_delete(const Step *step) { return step->action == ACTION_DELETE && step->old; }

static void take_link(void *data, void *links) {
  ResourceRow *row = data;
  if (row->retired)
    return;
  Link link = {row->id, g_steal_pointer(&row->name), g_steal_pointer(&row->dependencies)};
  g_array_append_val(links, link);
}

/* `path` is "" for the root. A stack that has gone is empty. */
static const Level *read_level(Search *search, const char *path, GError **error) {
  Level *level = g_hash_table_lookup(search->stacks, path);
  Instance *owner = NULL;
  if (level || !stack_read_path(search->root, path, &owner, error))
    return level;
  const Stack *stack = !*path ? search->root : owner ? owner->child : NULL;
  level = g_new(Level, 1);
  *level =
      (Level){g_array_new(false, false, sizeof(Link)), g_hash_table_new(g_str_hash, g_str_equal),
              g_hash_table_new(g_int64_hash, g_int64_equal)};
  g_array_set_clear_func(level->links, link_clear);
  g_hash_table_insert(search->stacks, g_strdup(path), level);
  if (stack && !store_each(stack->store, QUERY_BRIEF_OF_STACK, stack->row.id, NULL, take_link,
                           level->links, error))
    return NULL;
  for (guint i = 0; i < level->links->len; i++) {
    Link *link = &g_array_index(level->links, Link, i);
    g_hash_table_insert(level->by_name, (gpointer)value_text(link->name), link);
    g_hash_table_insert(level->by_id, &link->id, link);
  }
  return level;
}

/* The last step that `step` waited for among the dependencies of `start`, in the stack at `outer`.
 * A dependency that had no step is looked through, to its own dependencies. */
static const Step *last_dependency(const Search *search, const Level *level, const char *outer,
                                   const Link *start, const Step *step) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GQueue pending = G_QUEUE_INIT;
  const Step *last = NULL;
  for (const Link *link = start; link; link = g_queue_pop_head(&pending)) {
    for (size_t i = 0; i < value_count(link->dependencies); i++) {
      Link *needed =
          g_hash_table_lookup(level->by_id, &value_item(link->dependencies, i)->as.integer);
      if (!needed || !g_hash_table_add(seen, needed))
        continue;
      g_autofree char *path = path_join(*outer ? outer : NULL, needed->name);
      const Step *built = g_hash_table_lookup(search->last_built, path);
      last = later(last, if_awaited(built, step));
      if (!built)
        g_queue_push_tail(&pending, needed);
    }
  }
  return last;
}

/* A create or an update waits for its dependencies, for those of its owners, and for the delete of
 * a previous instance that had to go first. */
static bool find_before_build(Search *search, const Step *step, const Step **before,
                              GError **error) {
  *before = if_awaited(g_hash_table_lookup(search->last_deleted, step->path), step);
  g_autofree char *path = g_strdup(step->path);
  do {
    const char *slash = strrchr(path, '/');
    g_autofree char *outer = g_strndup(path, slash ? slash - path : 0);
    const Level *level = read_level(search, outer, error);
    if (!level)
      return false;
    const Link *link = g_hash_table_lookup(level->by_name, slash ? slash + 1 : path);
    *before = later(*before, last_dependency(search, level, outer, link, step));
  } while (go_up(path));
  return true;
}

/* A delete waits for those of what depended on it, or on its owners. */
static const Step *find_before_delete(const Search *search, const Step *step) {
  const Step *before = NULL;
  const Step *level = step;
  for (int depth = 0; level && depth <= LIMIT_DEEPEST_STACK; depth++) {
    const Step *dependent = g_hash_table_lookup(search->needed_by, &level->old->row.id);
    if (dependent)
      before = later(before,
                     if_awaited(g_hash_table_lookup(search->last_deleted, dependent->path), step));
    level = g_hash_table_lookup(search->deletes, &level->old->owner_id);
  }
  return before;
}

/* The first deletes wait until all that can be built has been. */
static const Step *last_build_before(const Search *search, const StepRole *roles,
                                     const Step *step) {
  const Step *before = NULL;
  for (guint i = 0; i < search->steps->len; i++) {
    const Step *other = &g_array_index(search->steps, Step, i);
    if (!roles[i].holds_steps && !is_delete(other))
      before = later(before, if_awaited(other, step));
  }
  return before;
}

StepRole *critical_path_find(const GArray *steps, Stack *root, GError **error) {
  g_auto(Search) search = {root,
                           steps,
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           g_hash_table_new(g_int64_hash, g_int64_equal),
                           g_hash_table_new(g_int64_hash, g_int64_equal),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, level_free)};
  g_autofree StepRole *roles = g_new0(StepRole, steps->len + 1);
  mark_owners(roles, steps);
  const Step *step = NULL;
  for (guint i = 0; i < steps->len; i++) {
    const Step *each = &g_array_index(steps, Step, i);
    if (is_delete(each))
      note_delete(&search, each);
    if (roles[i].holds_steps)
      continue;
    note_end(is_delete(each) ? search.last_deleted : search.last_built, each);
    step = later(step, each);
  }
  while (step) {
    const Step *before = NULL;
    roles[step - &g_array_index(steps, Step, 0)].is_critical = true;
    if (is_delete(step))
      before = find_before_delete(&search, step);
    else if (root && !find_before_build(&search, step, &before, error))
      return NULL;
    step = before || !is_delete(step) ? before : last_build_before(&search, roles, step);
  }
  return g_steal_pointer(&roles);
}
