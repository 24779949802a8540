#include "core/walk/remote.h"

#include "core/state/load.h"
#include "core/walk/child_runner.h"
#include "core/walk/holders.h"
#include "core/walk/remote_order.h"
#include "core/walk/walk.h"

struct RemoteRunner {
  ChildRunner base; /* first, so that its functions can find the runner */
  Dispatcher *dispatcher;
  /* From the preview: */
  GHashTable *busy_stacks; /* a set of paths: the nested templates that have steps with effects */
  Value *bindings;         /* what the root must remember for them; nullable */
  bool is_tied;            /* a step needs the whole tree in one engine */
  /* When applying: */
  Run *run;
  GPtrArray *away; /* HandOff */
};

/* A nested stack that another engine has. */
typedef struct {
  Walk *walk; /* or else it is being emptied: */
  const Instance *owner;
  void (*done)(void *data, Result result);
  void *data;
} HandOff;

static void send_order(RemoteRunner *runner, Value *order, HandOff hand_off) {
  HandOff *kept = g_memdup2(&hand_off, sizeof hand_off);
  g_ptr_array_add(runner->away, kept);
  runner->dispatcher->send(runner->dispatcher, order, kept);
}

static bool is_in_batches(const Walk *walk) {
  return walk->layout.batch || (walk->owner && is_in_batches(walk->owner->walk));
}

/* These reach into other stacks, or may do so where the preview cannot see. */
static const char *find_tie(Visit *visit) {
  if (visit_step(visit)->moved_from)
    return "is moved";
  if (visit->work.decision.obstacle)
    return "is deleted before it is replaced";
  if (visit->work.decision.former && is_in_batches(visit->node->walk))
    return "is replaced in a batch";
  if (visit->node->is_condition_unknown || visit->prior.are_members_unknown)
    return "cannot be previewed";
  return NULL;
}

static void consider(ChildRunner *self, Visit *visit) {
  RemoteRunner *runner = (RemoteRunner *)self;
  const Node *node = visit->node;
  const Run *run = node->walk->run;
  const char *tie = runner->is_tied ? NULL : find_tie(visit);
  if (tie)
    observer_notify(run->executor.config.observer, "%s %s, so one worker takes the whole tree.",
                    visit_step(visit)->path, tie);
  runner->is_tied |= tie != NULL;
  if (runner->is_tied || !type_has_effects(node->type))
    return;
  const Walk *home = node->walk;
  while (home->layout.made) /* a group stays with the template that holds it */
    home = home->owner->walk;
  value_replace(&runner->bindings, value_ref(run->root->row.bindings));
  if (home->path)
    g_hash_table_add(runner->busy_stacks, g_strdup(home->path));
}

static bool take(ChildRunner *self, Walk *walk) {
  RemoteRunner *runner = (RemoteRunner *)self;
  if (!run_applies(walk->run) || !walk->owner || walk->former || walk->layout.made ||
      !g_hash_table_contains(runner->busy_stacks, walk->path))
    return false;
  if (!walk->stack->saving.is_stored)
    journal_save_stack(walk->run->executor.journal, walk->stack);
  walk_mark_busy(walk);
  walk->is_touched = true;
  send_order(runner, remote_order(walk, runner->busy_stacks), (HandOff){.walk = walk});
  return true;
}

static void empty(ChildRunner *self, const Instance *owner, void (*done)(void *data, Result result),
                  void *data) {
  RemoteRunner *runner = (RemoteRunner *)self;
  send_order(runner, remote_order_to_empty(runner->run, owner), (HandOff){NULL, owner, done, data});
}

static void take_back_walk(RemoteRunner *runner, Walk *walk, const Value *report) {
  Executor *executor = &runner->run->executor;
  Journal *journal = executor->journal;
  Instance *owner = walk->owner->instance;
  walk->traversal.result = RESULT_FAILED;
  /* These point to instances that are about to be freed. */
  marks_forget_stack(runner->run->marks, owner->child);
  g_clear_pointer(&runner->run->holders, holders_free);
  g_clear_pointer(&runner->run->early->order, delete_order_free);
  if (!journal->error && instance_reload_child(executor->engine, owner, &journal->error)) {
    walk->stack = owner->child;
    remote_absorb(walk, report);
  }
  walk_leave(walk);
}

static void take_back(RemoteRunner *runner, HandOff *sent, const Value *report) {
  g_autofree HandOff *hand_off = sent;
  g_ptr_array_remove_fast(runner->away, hand_off);
  if (hand_off->walk) {
    take_back_walk(runner, hand_off->walk, report);
    return;
  }
  Executor *executor = &runner->run->executor;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  Result result = remote_absorb_outcome(executor, report, NOWHERE, problems);
  executor_report_on(executor, problems, hand_off->owner);
  hand_off->done(hand_off->data, result);
}

/* A remote stack reads its owner's row, so what is pending is committed before an order goes
 * out. */
static bool poll_dispatcher(void *data, bool is_idle) {
  RemoteRunner *runner = data;
  Dispatcher *dispatcher = runner->dispatcher;
  Scheduler *scheduler = runner->run->executor.scheduler;
  Journal *journal = runner->run->executor.journal;
  RunStatus run_status = {is_idle && runner->away->len, scheduler_is_stopping(scheduler),
                          scheduler_cancellation(scheduler) != NULL};
  bool ok = (runner->away->len ? journal_commit(journal) : !journal->error) &&
            dispatcher->exchange(dispatcher, &run_status, &journal->error);
  if (!ok || run_status.is_stopping)
    scheduler_stop(scheduler);
  void *sent;
  for (Value *report; ok && (report = dispatcher->receive(dispatcher, &sent)); value_unref(report))
    take_back(runner, sent, report);
  while (journal->error && runner->away->len)
    take_back(runner, runner->away->pdata[0], NULL);
  return runner->away->len;
}

RemoteRunner *remote_runner_new(Dispatcher *dispatcher) {
  RemoteRunner *runner = g_new(RemoteRunner, 1);
  *runner =
      (RemoteRunner){.base = {consider, take, empty},
                     .dispatcher = dispatcher,
                     .busy_stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .away = g_ptr_array_new()};
  return runner;
}

void remote_runner_free(RemoteRunner *runner) {
  g_hash_table_unref(runner->busy_stacks);
  value_unref(runner->bindings);
  g_ptr_array_unref(runner->away);
  g_free(runner);
}

void remote_runner_expect(RemoteRunner *runner, const Value *paths) {
  for (size_t i = 0; i < value_count(paths); i++)
    g_hash_table_add(runner->busy_stacks, g_strdup(value_text(value_item(paths, i))));
}

void remote_runner_attach(RemoteRunner *runner, Run *run) {
  Journal *journal = run->executor.journal;
  if (runner->is_tied || run_is_partial(run) || (run_applies(run) && run->gate.policies))
    return;
  run->children = &runner->base;
  if (!run_applies(run))
    return;
  if (runner->bindings) { /* a remote stack cannot store them */
    value_replace(&run->root->row.bindings, value_ref(runner->bindings));
    journal_save_stack(journal, run->root);
  }
  runner->run = run;
  journal->is_shared = true;
  scheduler_poll(run->executor.scheduler, poll_dispatcher, runner);
}
