#include "core/inspect/changed.h"

#include "db/history.h"

/* With more than these, loading whole trees is quicker than asking for each. */
enum { MOST_CHANGED_ROWS = 2000 };

enum { SIDES = 2 };

typedef struct {
  Engine *engine;
  const Location *sides[SIDES];
  /* Stacks' ids, to sets of names under which a row has changed, or something nested in it has. */
  GHashTable *names;
  GArray *unplaced; /* the ids of those stacks whose owners are still to be noted */
  size_t rows;
  bool has_move;
} Changes;

static void changes_clear(Changes *changes) {
  g_hash_table_unref(changes->names);
  g_array_unref(changes->unplaced);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Changes, changes_clear)

static void note_row(void *data, void *context) {
  const ResourceRow *row = data;
  Changes *changes = context;
  GHashTable *names = g_hash_table_lookup(changes->names, &row->stack_id);
  if (!names) {
    names = g_hash_table_new_full(value_string_hash, value_string_equal,
                                  (GDestroyNotify)value_unref, NULL);
    g_hash_table_insert(changes->names, g_memdup2(&row->stack_id, sizeof row->stack_id), names);
    g_array_append_val(changes->unplaced, row->stack_id);
  }
  g_hash_table_add(names, value_ref(row->name));
  changes->rows++;
}

static void note_deployment(void *row, void *changes) {
  ((Changes *)changes)->has_move |= value_is_text(((DeploymentRow *)row)->command, "move");
}

/* An owner that has gone, or lies elsewhere now, is itself among the changed rows. */
static bool note_owners(Changes *changes, GError **error) {
  Store *store = changes->engine->store;
  for (guint i = 0; i < changes->unplaced->len; i++) {
    g_auto(StackRow) stack = {0};
    if (!store_one(store, QUERY_STACK, g_array_index(changes->unplaced, int64_t, i), NULL, &stack,
                   error) ||
        (stack.owner_id &&
         !store_each(store, QUERY_RESOURCE, stack.owner_id, NULL, note_row, changes, error)))
      return false;
  }
  return true;
}

static Engine *looking_at(const Changes *changes, int side) {
  const Location *location = changes->sides[side];
  store_look_at(changes->engine->store, location->root->row.id, location->deployment_id);
  return changes->engine;
}

/* Either is nullable. */
static bool load_whole(const Changes *changes, Stack *const stacks[SIDES], GError **error) {
  for (int side = 0; side < SIDES; side++)
    if (stacks[side] && !stack_load(looking_at(changes, side), stacks[side], error))
      return false;
  return true;
}

static int compare_ages(gconstpointer a, gconstpointer b) {
  int64_t left = (*(Instance *const *)a)->row.id, right = (*(Instance *const *)b)->row.id;
  return (left > right) - (left < right);
}

/* Either is nullable. */
static bool load_pair(const Changes *changes, Stack *const stacks[SIDES], GError **error) {
  if (!stacks[0] || !stacks[1] || stacks[0]->row.id != stacks[1]->row.id)
    return load_whole(changes, stacks, error);
  GHashTable *names = g_hash_table_lookup(changes->names, &stacks[0]->row.id);
  g_autoptr(GList) keys = names ? g_hash_table_get_keys(names) : NULL;
  for (const GList *name = keys; name; name = name->next) {
    Stack *children[SIDES];
    for (int side = 0; side < SIDES; side++) {
      Instance *instance;
      looking_at(changes, side);
      if (!stack_find(stacks[side], name->data, &instance, error) ||
          (instance && !instance_open_child(instance, error)))
        return false;
      children[side] = instance ? instance->child : NULL;
    }
    if (!load_pair(changes, children, error))
      return false;
  }
  for (int side = 0; side < SIDES; side++)
    g_ptr_array_sort(stacks[side]->instances, compare_ages);
  return true;
}

bool load_changed(Engine *engine, const Location *a, const Location *b, GError **error) {
  g_auto(Changes) changes = {.engine = engine,
                             .sides = {a, b},
                             .names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                                            (GDestroyNotify)g_hash_table_unref),
                             .unplaced = g_array_new(false, false, sizeof(int64_t))};
  QueryArguments later = {.owner_id = a->root->row.id,
                          .id = MIN(a->deployment_id, b->deployment_id) + 1,
                          .limit = MOST_CHANGED_ROWS};
  Stack *const roots[SIDES] = {a->root, b->root};
  if (!store_select(engine->store, QUERY_DEPLOYMENTS_FROM, &later, note_deployment, &changes,
                    error) ||
      !store_select(engine->store, QUERY_BRIEF_WRITTEN_FROM, &later, note_row, &changes, error) ||
      !store_select(engine->store, QUERY_BRIEF_OUTDATED_FROM, &later, note_row, &changes, error))
    return false;
  /* After a move, rows of this tree may be on record under another root. */
  if (changes.has_move || changes.rows >= MOST_CHANGED_ROWS)
    return load_whole(&changes, roots, error);
  return note_owners(&changes, error) && load_pair(&changes, roots, error);
}
