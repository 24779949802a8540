#include "core/walk/delete_first.h"

#include "core/walk/definition.h"
#include "core/walk/teardown.h"
#include "core/walk/unverified.h"

typedef struct {
  Node *node;
  Instance *obstacle; /* NULL if it only waits */
  bool takes_dependents;
  const Instance *awaited; /* it is tried again when the marks of this change */
  unsigned awaited_marks;
} Parked;

static Run *run_of(const Parked *parked) { return parked->node->walk->run; }

static void visit_again(void *data) {
  Node *node = data;
  node->walk->traversal.visit(node->walk, node_index(node), false);
}

static void unpark(void *data, Result result) {
  g_autofree Parked *parked = data;
  Run *run = run_of(parked);
  if (result == RESULT_DONE)
    scheduler_defer(run->executor.scheduler, visit_again, parked->node);
  else
    node_finish(parked->node, run->executor.failure ? RESULT_FAILED : RESULT_SKIPPED);
  parked_wake(run);
}

static void await(Parked *parked, const Instance *instance) {
  parked->awaited = instance;
  parked->awaited_marks = marks_of(run_of(parked)->marks, instance);
  g_ptr_array_add(run_of(parked)->parked, parked);
}

/* A set of the current instances of the nodes that cannot start before this one has finished. */
static GHashTable *find_later(const Node *node) {
  GHashTable *later = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  for (; node; node = node->walk->owner)
    g_ptr_array_add(pending, (gpointer)node);
  while (pending->len) {
    const Node *earlier = g_ptr_array_steal_index(pending, pending->len - 1);
    Neighbours dependents = graph_needed_by(earlier->walk->graph, node_index(earlier));
    for (size_t i = 0; i < dependents.count; i++) {
      Node *dependent = &earlier->walk->nodes[dependents.nodes[i]];
      if (g_hash_table_add(seen, dependent))
        g_ptr_array_add(pending, dependent);
      if (dependent->definition)
        g_hash_table_add(later, node_current(dependent));
    }
  }
  return later;
}

static bool is_later(GHashTable *later, const Instance *instance) {
  return instance &&
         (g_hash_table_contains(later, instance) || is_later(later, instance->stack->owner));
}

/* A dependent's own step goes first if it can, since it may stop using the old instance. */
static const Instance *find_awaited(const Parked *parked, const DeleteOrder *part,
                                    bool is_patient) {
  const Run *run = run_of(parked);
  const unsigned settled = MARK_VISITED | MARK_SUPERSEDED | MARK_OUTPUTS_UNKNOWN;
  g_autoptr(GHashTable) later = NULL;
  for (guint i = 0; i < part->points->len; i++) {
    const Instance *instance = delete_order_point(part, i)->instance;
    unsigned marks = marks_of(run->marks, instance);
    if (instance->saving.is_removed)
      continue;
    if (marks & (MARK_IN_STEP | MARK_LEAVING))
      return instance;
    if (!is_patient || instance == parked->obstacle || (marks & settled) ||
        !early_fate(run->early, instance)->has_step ||
        instance_holds(parked->obstacle, instance->stack))
      continue;
    later = later ? later : find_later(parked->node);
    if (!is_later(later, instance))
      return instance;
  }
  return NULL;
}

static void add_objections(Diagnostics *problems, const Fate *fate) {
  for (guint i = 0; fate->objections && i < fate->objections->items->len; i++)
    diagnostics_add(problems, diagnostic_copy(fate->objections->items->pdata[i]));
}

static Marks *mark_going(Run *run, const GPtrArray *going) {
  Marks *deletions = marks_new();
  for (guint i = 0; i < going->len; i++) {
    const Instance *instance = going->pdata[i];
    bool is_replaced = early_fate(run->early, instance)->is_replaced;
    marks_add(deletions, instance, MARK_DELETE);
    marks_change(run->marks, instance, is_replaced ? MARK_SUPERSEDED : 0, MARK_WANTED);
  }
  return deletions;
}

/* Takes `part`. */
static void start_deleting(Parked *parked, DeleteOrder *part) {
  Run *run = run_of(parked);
  Instance *obstacle = parked->obstacle;
  g_autoptr(GPtrArray) going =
      early_select(run->early, parked->takes_dependents ? part : NULL, obstacle, run->marks);
  g_autoptr(Diagnostics) problems = diagnostics_new();
  for (guint i = 0; i < going->len; i++)
    if (!marks_have(run->marks, going->pdata[i], MARK_SUPERSEDED) && going->pdata[i] != obstacle)
      add_objections(problems, early_fate(run->early, going->pdata[i]));
  if (!executor_report(&run->executor, problems, NULL)) {
    delete_order_free(part);
    unpark(parked, RESULT_FAILED);
    return;
  }
  marks_change(run->marks, obstacle, MARK_SUPERSEDED | MARK_CLEARED, MARK_WANTED);
  Marks *deletions = mark_going(run, going);
  mark_dependents_unverified(run, part, deletions);
  run->has_deleted_first = parked->node->has_deleted_first = true;
  teardown_start(run, &(TeardownConfig){TEARDOWN_EARLY, part, deletions, unpark, parked});
}

static void try_parked(Parked *parked, bool is_patient) {
  Run *run = run_of(parked);
  if (scheduler_is_stopping(run->executor.scheduler) || !parked->obstacle ||
      parked->obstacle->saving.is_removed) {
    unpark(parked, RESULT_DONE); /* the visit sees what has become of it */
    return;
  }
  if (!run->early->order)
    run->early->order = delete_order_new(run->root->instances, NULL, NULL);
  g_autoptr(DeleteOrder) part = delete_order_part(run->early->order, parked->obstacle);
  const Instance *awaited = find_awaited(parked, part, is_patient);
  if (awaited)
    await(parked, awaited);
  else
    start_deleting(parked, g_steal_pointer(&part));
}

void park_to_delete(Node *node, Instance *obstacle, bool takes_dependents) {
  try_parked(
      g_memdup2(&(Parked){.node = node, .obstacle = obstacle, .takes_dependents = takes_dependents},
                sizeof(Parked)),
      true);
}

void park_until_gone(Node *node, const Instance *leaving) {
  Parked *parked = g_memdup2(&(Parked){.node = node}, sizeof(Parked));
  if (leaving->saving.is_removed)
    unpark(parked, RESULT_DONE);
  else
    await(parked, leaving);
}

static void review(Run *run, bool is_patient) {
  g_autoptr(GPtrArray) all = g_steal_pointer(&run->parked);
  run->parked = g_ptr_array_new();
  for (guint i = 0; i < all->len; i++) {
    Parked *parked = all->pdata[i];
    if (is_patient && marks_of(run->marks, parked->awaited) == parked->awaited_marks)
      g_ptr_array_add(run->parked, parked);
    else
      try_parked(parked, is_patient || i > 0);
  }
}

static void review_patiently(void *run) {
  ((Run *)run)->is_review_due = false;
  review(run, true);
}

void parked_wake(Run *run) {
  if (!run->parked->len || run->is_review_due)
    return;
  run->is_review_due = true;
  scheduler_defer(run->executor.scheduler, review_patiently, run);
}

void parked_release(Run *run) { review(run, false); }

static void make_certain(Run *run, const Instance *instance, const Instance *obstacle,
                         Diagnostics *problems) {
  Fate *fate = early_note(run->early, instance);
  Step *step = &g_array_index(run->plan->steps, Step, fate->step);
  g_autofree char *path = instance_path(obstacle);
  add_objections(problems, fate);
  if (!step->is_certain && run->config.explains)
    step_add_reason(step, "it is deleted before %s, so its new values come too late to keep it",
                    path);
  plan_make_certain(run->plan, fate->step);
}

bool run_foresee_early_deletes(Run *run, const Stack *stored) {
  EarlyPlan *early = run->early;
  if (!early->has_obstacles)
    return true;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  g_autoptr(GHashTable) gone = g_hash_table_new(NULL, NULL);
  early->order = delete_order_new(stored->instances, NULL, NULL);
  for (guint i = 0; i < early->obstacles->len; i++) {
    Instance *obstacle =
        delete_order_find(early->order, g_array_index(early->obstacles, int64_t, i));
    if (!obstacle || g_hash_table_contains(gone, obstacle))
      continue;
    g_autoptr(DeleteOrder) part = delete_order_part(early->order, obstacle);
    g_autoptr(GPtrArray) going = early_select(early, part, obstacle, NULL);
    for (guint j = 0; j < going->len; j++) {
      const Instance *instance = going->pdata[j];
      const Fate *fate = early_fate(early, instance);
      if (g_hash_table_add(gone, (gpointer)instance) && fate->is_replaced && fate->causes)
        make_certain(run, instance, obstacle, problems);
    }
  }
  return executor_report(&run->executor, problems, NULL);
}
