#include "core/plan/undo.h"

enum { SEEN = 1, REVIVED = 2, ALTERED = 4, DISPLACED = 8 };

struct Undo {
  GArray *steps;
  int64_t origin_id;
  GHashTable *facts;    /* an instance's id to bits of the above */
  GHashTable *by_place; /* "OWNER_ID/NAME" to a ResourceRow */
  GHashTable *by_owner; /* an owner's id to an array of ResourceRow */
  GHashTable *new_ids;  /* a set of the physical ids of what the run made */
};

static char *place_of(int64_t owner_id, const Value *name) {
  return g_strdup_printf("%" G_GINT64_FORMAT "/%s", owner_id, value_text(name));
}

static unsigned facts_of(const Undo *undo, int64_t id) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(undo->facts, &id));
}

/* The table borrows `id` from a step. */
static void add_fact(Undo *undo, const int64_t *id, unsigned fact) {
  g_hash_table_insert(undo->facts, (gpointer)id, GUINT_TO_POINTER(facts_of(undo, *id) | fact));
}

/* Only the first step that meets an instance has seen it as it was. */
static void note_old(Undo *undo, Snapshot *old) {
  ResourceRow *row = &old->row;
  unsigned facts = facts_of(undo, row->id);
  add_fact(undo, &row->id, SEEN);
  if (row->id > undo->origin_id || !row->physical_id || (facts & (SEEN | REVIVED)) ||
      (row->retired && !(facts & DISPLACED)))
    return;
  row->retired = false;
  g_hash_table_insert(undo->by_place, place_of(old->owner_id, row->name), row);
  GPtrArray *rows = g_hash_table_lookup(undo->by_owner, &old->owner_id);
  if (!rows)
    g_hash_table_insert(undo->by_owner, &old->owner_id, rows = g_ptr_array_new());
  g_ptr_array_add(rows, row);
}

static void note_step(Undo *undo, const Step *step) {
  if (step->old)
    note_old(undo, step->old);
  if (step->resource_id > undo->origin_id && value_is(step->physical_id, VALUE_STRING))
    g_hash_table_add(undo->new_ids, step->physical_id);
  if (step->displaced_id)
    add_fact(undo, &step->displaced_id, DISPLACED);
  if (step->is_revival && !(facts_of(undo, step->resource_id) & (SEEN | DISPLACED)))
    add_fact(undo, &step->resource_id, REVIVED);
  if (step->action == ACTION_UPDATE || step->action == ACTION_DELETE ||
      (step->is_revival && step->status.phase != PHASE_COMPLETE))
    add_fact(undo, &step->resource_id, ALTERED);
}

Undo *undo_new(GArray *steps, int64_t origin_id) {
  Undo *undo = g_new(Undo, 1);
  *undo = (Undo){
      steps,
      origin_id,
      g_hash_table_new(g_int64_hash, g_int64_equal),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
      g_hash_table_new(value_string_hash, value_string_equal)};
  for (guint i = 0; i < steps->len; i++)
    note_step(undo, &g_array_index(steps, Step, i));
  return undo;
}

void undo_free(Undo *undo) {
  g_hash_table_unref(undo->facts);
  g_hash_table_unref(undo->by_place);
  g_hash_table_unref(undo->by_owner);
  g_hash_table_unref(undo->new_ids);
  g_array_unref(undo->steps);
  g_free(undo);
}

const GArray *undo_steps(const Undo *undo) { return undo->steps; }

bool undo_has_cleaned_up(const Undo *undo) {
  for (guint i = 0; i < undo->steps->len; i++) {
    const Step *step = &g_array_index(undo->steps, Step, i);
    if (step->action == ACTION_DELETE && !step->is_early)
      return true;
  }
  return false;
}

bool undo_has_made(const Undo *undo, const Instance *instance) {
  return instance->row.id > undo->origin_id;
}

bool undo_has_revived(const Undo *undo, const Instance *instance) {
  return facts_of(undo, instance->row.id) & REVIVED;
}

bool undo_has_altered(const Undo *undo, const Instance *instance) {
  return facts_of(undo, instance->row.id) & ALTERED;
}

bool undo_has_overlaid(const Undo *undo, const Instance *instance) {
  return value_is(instance->row.physical_id, VALUE_STRING) &&
         g_hash_table_contains(undo->new_ids, instance->row.physical_id);
}

const ResourceRow *undo_row_before(const Undo *undo, int64_t owner_id, const Stack *stack,
                                   const Value *name) {
  g_autofree char *place = place_of(owner_id, name);
  const ResourceRow *changed = g_hash_table_lookup(undo->by_place, place);
  if (changed)
    return changed;
  const Instance *current = stack_current(stack, name);
  bool is_as_it_was = current && current->row.physical_id && !undo_has_made(undo, current) &&
                      !(facts_of(undo, current->row.id) & (SEEN | REVIVED));
  return is_as_it_was ? &current->row : NULL;
}

static const GPtrArray *rows_changed(const Undo *undo, int64_t owner_id) {
  return g_hash_table_lookup(undo->by_owner, &owner_id);
}

static int compare_ages(gconstpointer a, gconstpointer b) {
  int64_t left = (*(const ResourceRow *const *)a)->id;
  int64_t right = (*(const ResourceRow *const *)b)->id;
  return (left > right) - (left < right);
}

static void add_if_former(GPtrArray *rows, const Undo *undo, int64_t owner_id, const Stack *stack,
                          const ResourceRow *row) {
  if (row == undo_row_before(undo, owner_id, stack, row->name))
    g_ptr_array_add(rows, (gpointer)row);
}

GPtrArray *undo_rows_before(const Undo *undo, int64_t owner_id, const Stack *stack) {
  GPtrArray *rows = g_ptr_array_new();
  const GPtrArray *changed = rows_changed(undo, owner_id);
  for (guint i = 0; changed && i < changed->len; i++)
    add_if_former(rows, undo, owner_id, stack, changed->pdata[i]);
  for (guint i = 0; i < stack->instances->len; i++)
    add_if_former(rows, undo, owner_id, stack, &stack_instance(stack, i)->row);
  g_ptr_array_sort(rows, compare_ages);
  return rows;
}
