#include "core/deploy/handoff.h"

#include "core/state/load.h"

/* These reach into other stacks, or may do so where the preview cannot see. */
static const char *find_tie(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  if (node->walk->run->moves->len)
    return "is moved";
  if (step_obstacle(step, goal))
    return "is deleted before it is replaced";
  if (node->is_doubtful || (node->container && !node->tmpl && !group_is_known(goal)))
    return "cannot be previewed";
  return NULL;
}

void handoff_consider(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  const Run *run = node->walk->run;
  Dispatcher *dispatcher = run->request->dispatcher;
  if (run->request->command != COMMAND_DEPLOY || dispatcher->is_tied || run_is_partial(run))
    return;
  const char *tie = find_tie(step, goal);
  if (tie) {
    g_autofree char *path = node_path_in_tree(node);
    observer_notify(&run->request->observer, "%s %s, so one worker takes the whole tree.", path,
                    tie);
  }
  dispatcher->is_tied = tie;
  if (tie || node->container || node->type->api.nature != HEARTH_EFFECTFUL)
    return;
  const Walk *home = node->walk;
  while (home->layout.made) /* a group stays with the template that holds it */
    home = home->owner->walk;
  value_replace(&dispatcher->bindings, value_ref(run->root->row.bindings));
  if (home->path)
    g_hash_table_add(dispatcher->busy_stacks, g_strdup(home->path));
}

bool handoff_takes(Walk *walk) {
  Run *run = walk->run;
  Dispatcher *dispatcher = run->request->dispatcher;
  if (!walk->owner || walk->former || walk->layout.made ||
      !g_hash_table_contains(dispatcher->busy_stacks, walk->path))
    return false;
  if (!walk->stack->saving.is_stored)
    journal_save_stack(run->journal, walk->stack);
  walk_mark_busy(walk);
  walk->is_touched = true;
  g_ptr_array_add(run->branches, walk);
  dispatcher->send(dispatcher, branch_order(walk), walk);
  return true;
}

static void welcome(Walk *walk, const Value *report) {
  Run *run = walk->run;
  Instance *owner = walk->owner->instance;
  walk->result = NODE_FAILED;
  if (!run->journal->error && instance_reload_child(run->engine, owner, &run->journal->error)) {
    walk->stack = owner->child;
    branch_absorb(walk, report);
  }
  g_ptr_array_remove_fast(run->branches, walk);
  walk_leave(walk);
}

/* A branch reads its owner's row, so whatever is pending is committed before an order goes out. */
static bool attend(void *data, bool is_idle) {
  Run *run = data;
  Dispatcher *dispatcher = run->request->dispatcher;
  Pulse pulse = {is_idle && run->branches->len, scheduler_is_stopping(run->scheduler),
                 scheduler_cancellation(run->scheduler) != NULL};
  bool ok = (run->branches->len ? journal_commit(run->journal) : !run->journal->error) &&
            dispatcher->exchange(dispatcher, &pulse, &run->journal->error);
  if (!ok || pulse.is_stopping)
    scheduler_stop(run->scheduler);
  void *walk;
  for (Value *report; ok && (report = dispatcher->receive(dispatcher, &walk)); value_unref(report))
    welcome(walk, report);
  while (run->journal->error && run->branches->len)
    welcome(run->branches->pdata[0], NULL);
  return run->branches->len;
}

void handoffs_start(Run *run) {
  const Dispatcher *dispatcher = run->request->dispatcher;
  if (dispatcher->is_tied || run->policies || run_is_partial(run))
    return;
  if (dispatcher->bindings) { /* a branch cannot store them */
    value_replace(&run->root->row.bindings, value_ref(dispatcher->bindings));
    journal_save_stack(run->journal, run->root);
  }
  run->branches = g_ptr_array_new();
  run->journal->is_shared = true;
  scheduler_attend(run->scheduler, attend, run);
}
