#include "core/walk/moves.h"

#include <string.h>

/* A resource that has become a nested stack of the same name has retired its instance by now. */
static Instance *find_unclaimed(const Marks *marks, const Stack *stack, const Value *name,
                                bool *is_taken) {
  for (Instance *each = stack_newest(stack, name); each; each = each->previous) {
    if (!each->saving.is_stored)
      continue;
    if (each->row.retired ? marks_have(marks, each, MARK_SUPERSEDED)
                          : !marks_have(marks, each, MARK_WANTED))
      return each;
    *is_taken |= !each->row.retired;
  }
  return NULL;
}

/* Searches the current instances on the way first, and then the retired ones. */
static Instance *find_along(const Marks *marks, const Stack *stack, const char *path,
                            bool *is_taken) {
  size_t length = strcspn(path, "/");
  g_autoptr(Value) name = value_string_sized(path, length);
  if (!path[length])
    return find_unclaimed(marks, stack, name, is_taken);
  Instance *found = NULL;
  for (int is_retired = 0; is_retired < 2; is_retired++)
    for (Instance *each = stack_newest(stack, name); each && !found; each = each->previous)
      if (each->child && each->row.retired == is_retired && !*is_taken)
        found = find_along(marks, each->child, path + length + 1, is_taken);
  return found;
}

static char *path_from(const Walk *walk, const char *path) {
  return g_strconcat(walk->path ? walk->path : "", walk->path ? "/" : "", path, NULL);
}

/* The path is tried from the resource's own stack, then from each one further out. `taken` gets
 * the first whose instance is another resource's. */
static Instance *find_named(const Walk *start, const char *path, char **taken) {
  const Run *run = start->run;
  for (; start->owner && (path[0] == '/' || g_str_has_prefix(path, "../"));
       start = start->owner->walk)
    path += path[0] == '/' ? 0 : strlen("../");
  for (path += path[0] == '/'; start; start = start->owner ? start->owner->walk : NULL) {
    bool is_taken = false;
    Instance *source = find_along(run->marks, start->stack, path, &is_taken);
    if (source)
      return source;
    g_autofree char *whole = path_from(start, path);
    if (!*taken && (is_taken || g_hash_table_contains(run->vacated, whole)))
      *taken = g_steal_pointer(&whole);
  }
  return NULL;
}

/* moved_from may stay in a template for good. So it displaces an existing instance only to repair a
 * rename that was deployed without it, and failed before deleting the old instance. */
static bool repairs_rename(const Run *run, const Instance *source, const Instance *current) {
  return run->config.is_unsettled && source->row.id < current->row.id && instance_was_made(source);
}

/* All members of for_each may name one group or for_each, and then each takes the member of its own
 * name. */
static Instance *find_in_source(const Node *node, const Goal *goal, Instance *source) {
  Container kind = source ? container_of(source->row.implementation) : CONTAINER_NONE;
  if (!node_is_each_member(node) || !kind || kind == CONTAINER_TEMPLATE ||
      goal_is_like(goal, &source->row))
    return source;
  return find_unclaimed(node->walk->run->marks, source->child, node->definition->name, &(bool){0});
}

Instance *find_move_source(const Node *node, const Goal *goal, Diagnostics *problems) {
  if (!goal->moved_from)
    return NULL;
  Run *run = node->walk->run;
  const Instance *current = node_current(node);
  g_autofree char *taken = NULL;
  Instance *source =
      find_in_source(node, goal, find_named(node->walk, value_text(goal->moved_from), &taken));
  if (node_is_each_member(node) && !g_strcmp0(taken, node->walk->path)) /* the move is over */
    g_clear_pointer(&taken, g_free);
  if (!source && taken && !current && problems)
    diagnostics_error(problems, PROBLEM_REFUSED, node_place(node), "it is moved_from %s, %s", taken,
                      g_hash_table_contains(run->vacated, taken) ? "but so is another resource"
                                                                 : "which the template still has");
  if (!source || !current || !goal_is_like(goal, &current->row))
    return source;
  if (!source->row.retired && instance_was_made(source) &&
      (!instance_was_made(current) || repairs_rename(run, source, current)))
    return source;
  if (!source->row.retired && instance_was_made(source) && run_previews(run))
    g_hash_table_insert(run->unused_sources, source, node_path_in_tree(node));
  return NULL;
}

void moves_check_unused(const Run *run, const Marks *deletions, Diagnostics *problems) {
  GHashTableIter each;
  gpointer source;
  gpointer path;
  for (g_hash_table_iter_init(&each, run->unused_sources);
       g_hash_table_iter_next(&each, &source, &path);) {
    if (!marks_have(deletions, source, MARK_DELETE) ||
        marks_have(run->marks, source, MARK_SUPERSEDED))
      continue;
    g_autofree char *origin = instance_path(source);
    Diagnostic *refusal = diagnostic_new(
        PROBLEM_REFUSED, NOWHERE,
        "it is moved_from %s, but both exist; remove moved_from to delete %s, or destroy this one "
        "first to move it",
        origin, origin);
    refusal->path = g_strdup(path);
    diagnostics_add(problems, refusal);
  }
}
