/* lifecycle.moved_from: giving a resource the instance that stood at another path. */
#include "core/deploy/walk.h"

#include <string.h>

/* A resource that has become a nested stack of the same name has retired its instance by now. */
static Instance *free_previous(Instance *found) {
  for (Instance *each = found ? stack_newest(found->stack, found->row.name) : NULL; each;
       each = each->previous)
    if (each->saving.is_stored && (each == found ? !each->is_wanted : each->is_superseded))
      return each;
  return NULL;
}

static char *path_from(const Walk *walk, const char *path) {
  return g_strconcat(walk->path ? walk->path : "", walk->path ? "/" : "", path, NULL);
}

/* The path is tried from the resource's own stack, then from each one further out. `*taken` gets a
 * path whose instance is another resource's. */
static Instance *find_source(const Goal *goal, char **taken) {
  const Walk *start = goal->node->walk;
  const Instance *current = stack_current(start->stack, goal->row.name);
  if (!goal->moved_from || (current && value_equal(current->row.implementation,
                                                   goal->row.implementation, LIKENESS_TYPED)))
    return NULL;
  const char *path = value_text(goal->moved_from);
  for (; start->owner && (path[0] == '/' || g_str_has_prefix(path, "../"));
       start = start->owner->walk)
    path += path[0] == '/' ? 0 : strlen("../");
  for (path += path[0] == '/'; start; start = start->owner ? start->owner->walk : NULL) {
    Instance *found = stack_descend(start->stack, path);
    Instance *source = free_previous(found);
    g_autofree char *whole = path_from(start, path);
    if (source)
      return source;
    if (taken && !*taken && !current &&
        ((found && found->saving.is_stored) || g_hash_table_contains(start->run->vacated, whole)))
      *taken = g_steal_pointer(&whole);
  }
  return NULL;
}

bool move_is_put_off(const Goal *goal) {
  Instance *source = find_source(goal, NULL);
  if (source)
    source->is_wanted = true;
  return source;
}

bool move_here(const Goal *goal, Step *step) {
  Walk *walk = goal->node->walk;
  Run *run = walk->run;
  g_autofree char *taken = NULL;
  Instance *source = find_source(goal, &taken);
  /* When applying, what is stored there may have been made a moment ago. */
  if (!source && taken && !run_applies(run))
    diagnostics_error(run->problems, PROBLEM_REFUSED, node_place(goal->node),
                      "it is moved_from %s, %s", taken,
                      g_hash_table_contains(run->vacated, taken) ? "but so is another resource"
                                                                 : "which the template still has");
  if (!source)
    return false;
  Instance *displaced = stack_current(walk->stack, goal->row.name);
  if (displaced) {
    displaced->row.retired = true;
    displaced->is_wanted = false;
    journal_save(run->journal, displaced);
  }
  char *from = instance_path(source);
  step_add_reason(step, "it is moved from %s", from);
  g_hash_table_add(run->vacated, from);
  g_array_append_vals(run->moves, &(Move){source, source->stack, value_ref(source->row.name)}, 1);
  instance_move(source, walk->stack, goal->row.name);
  source->row.retired = source->is_superseded = false;
  journal_save(run->journal, source);
  return true;
}

void moves_undo(Run *run) {
  for (guint i = run->moves->len; i--;) {
    const Move *move = &g_array_index(run->moves, Move, i);
    if (move->instance->saving.is_removed || move->from->saving.is_removed)
      continue;
    move->instance->row.retired |= stack_current(move->from, move->name) != NULL;
    instance_move(move->instance, move->from, move->name);
    plan_add(run->preview,
             (PlanStep){.path = instance_path(move->instance), .action = ACTION_UPDATE});
    journal_save(run->journal, move->instance);
  }
}
