/* lifecycle.moved_from: finding the instance that stood at another path. */
#include "core/walk/visit.h"

#include <string.h>

/* A resource that has become a nested stack of the same name has retired its instance by now. */
static Instance *find_unclaimed(const Marks *marks, const Instance *found) {
  for (Instance *each = found ? stack_newest(found->stack, found->row.name) : NULL; each;
       each = each->previous)
    if (each->saving.is_stored && (each == found ? !marks_have(marks, each, MARK_WANTED)
                                                 : marks_have(marks, each, MARK_SUPERSEDED)))
      return each;
  return NULL;
}

static char *path_from(const Walk *walk, const char *path) {
  return g_strconcat(walk->path ? walk->path : "", walk->path ? "/" : "", path, NULL);
}

/* The path is tried from the resource's own stack, then from each one further out. */
Instance *find_move_source(const Node *node, const Goal *goal, Diagnostics *problems) {
  const Walk *start = node->walk;
  const Run *run = start->run;
  const Instance *current = goal->moved_from ? node_current(node) : NULL;
  if (!goal->moved_from || (current && goal_is_like(goal, &current->row)))
    return NULL;
  const char *path = value_text(goal->moved_from);
  for (; start->owner && (path[0] == '/' || g_str_has_prefix(path, "../"));
       start = start->owner->walk)
    path += path[0] == '/' ? 0 : strlen("../");
  g_autofree char *taken = NULL; /* a path whose instance is another resource's */
  for (path += path[0] == '/'; start; start = start->owner ? start->owner->walk : NULL) {
    const Instance *found = stack_descend(start->stack, path);
    Instance *source = find_unclaimed(run->marks, found);
    g_autofree char *whole = path_from(start, path);
    if (source)
      return source;
    if (!taken && !current &&
        ((found && found->saving.is_stored) || g_hash_table_contains(run->vacated, whole)))
      taken = g_steal_pointer(&whole);
  }
  if (taken && problems)
    diagnostics_error(problems, PROBLEM_REFUSED, node_place(node), "it is moved_from %s, %s", taken,
                      g_hash_table_contains(run->vacated, taken) ? "but so is another resource"
                                                                 : "which the template still has");
  return NULL;
}
