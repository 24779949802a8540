#include "core/plan/early.h"

static void fate_free(gpointer data) {
  Fate *fate = data;
  g_clear_pointer(&fate->objections, diagnostics_free);
  g_free(fate);
}

EarlyPlan *early_plan_new(void) {
  EarlyPlan *early = g_new0(EarlyPlan, 1);
  early->fates = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, fate_free);
  early->causes = cause_graph_new();
  early->obstacles = g_array_new(false, false, sizeof(int64_t));
  return early;
}

void early_plan_free(EarlyPlan *early) {
  g_hash_table_unref(early->fates);
  cause_graph_free(early->causes);
  g_array_unref(early->obstacles);
  g_clear_pointer(&early->order, delete_order_free);
  g_free(early);
}

const Fate *early_fate(const EarlyPlan *early, const Instance *instance) {
  static const Fate none;
  const Fate *fate = g_hash_table_lookup(early->fates, &instance->row.id);
  return fate ? fate : &none;
}

Fate *early_note(EarlyPlan *early, const Instance *instance) {
  Fate *fate = g_hash_table_lookup(early->fates, &instance->row.id);
  if (!fate)
    g_hash_table_insert(early->fates, g_memdup2(&instance->row.id, sizeof(int64_t)),
                        fate = g_new0(Fate, 1));
  return fate;
}

typedef struct {
  const EarlyPlan *early;
  GPtrArray *chosen;
  GHashTable *ids;    /* of those */
  GHashTable *causes; /* all that one of those is a part of */
} Choice;

static void count_as_gone(Choice *choice, Instance *instance) {
  g_hash_table_add(choice->ids, &instance->row.id);
  cause_spread(choice->early->causes, early_fate(choice->early, instance)->as_cause,
               choice->causes);
}

static void choose(Choice *choice, Instance *instance) {
  g_ptr_array_add(choice->chosen, instance);
  count_as_gone(choice, instance);
}

/* What is retained, left alone or to be moved out stays, and so does the stack around it. */
static bool choose_whole(Choice *choice, Instance *instance) {
  bool is_empty = true;
  for (guint i = 0; instance->child && i < instance->child->instances->len; i++) {
    Instance *inner = stack_instance(instance->child, i);
    const Fate *fate = early_fate(choice->early, inner);
    if (inner->row.id && !inner->saving.is_removed)
      is_empty &=
          fate->goes && !fate->is_moved && !fate->keeps_object && choose_whole(choice, inner);
  }
  if (is_empty)
    choose(choice, instance);
  return is_empty;
}

static bool must_go(const Choice *choice, const Instance *instance, const Marks *marks) {
  const Fate *fate = early_fate(choice->early, instance);
  unsigned marked = marks_of(marks, instance);
  bool is_kept = (marked & MARK_VISITED) && !instance->row.retired;
  if (!instance->row.token || instance->saving.is_removed || !fate->goes || fate->keeps_object ||
      is_kept || g_hash_table_contains(choice->ids, &instance->row.id))
    return false;
  return !fate->is_doubtful || (marked & MARK_SUPERSEDED) ||
         g_hash_table_contains(choice->causes, GUINT_TO_POINTER(fate->causes));
}

GPtrArray *early_select(const EarlyPlan *early, const DeleteOrder *part, Instance *obstacle,
                        const Marks *marks) {
  g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
  Choice choice = {early, g_ptr_array_new(), ids, causes};
  choose_whole(&choice, obstacle);
  count_as_gone(&choice, obstacle);
  for (guint before = G_MAXUINT; part && before != choice.chosen->len;) {
    before = choice.chosen->len;
    for (guint i = 0; i < part->points->len; i++) {
      Instance *dependent = delete_order_point(part, i)->instance;
      bool is_leaving_it =
          early_fate(early, dependent)->is_moved && instance_holds(obstacle, dependent->stack);
      if (!is_leaving_it && must_go(&choice, dependent, marks))
        choose(&choice, dependent);
    }
  }
  return choice.chosen;
}
