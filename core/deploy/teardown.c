/* Every instance of a stack takes part, so that the order holds through those that stay. */
#include "core/deploy/teardown.h"

#include "core/deploy/policy.h"
#include "core/deploy/survey.h"

#include <string.h>

typedef struct Sweep Sweep;

typedef struct {
  Sweep *sweep;
  Instance *instance;
  uint32_t waiting;
  bool is_blocked;
} Item;

typedef struct {
  Run *run;
  GHashTable *holders; /* object to the number of instances that hold it */
  bool is_complete;
} Teardown;

struct Sweep {
  Teardown *teardown;
  Item *owner; /* NULL at the root */
  Graph *graph;
  Item *items;
  size_t unfinished;
  bool has_failed;
  bool retains;      /* an owner's deletion_policy keeps all that it holds */
  bool is_replacing; /* an owner is being replaced */
};

static void open_sweep(Teardown *teardown, const Stack *stack, Item *owner);
static void visit(void *data);
static void close_sweep(void *data);

static void finish(Item *item, bool ok) {
  Sweep *sweep = item->sweep;
  Scheduler *scheduler = sweep->teardown->run->scheduler;
  Neighbours needs = graph_needs(sweep->graph, item - sweep->items);
  for (size_t i = 0; i < needs.count; i++) {
    Item *needed = &sweep->items[needs.nodes[i]];
    needed->is_blocked |= !ok;
    if (!--needed->waiting)
      scheduler_defer(scheduler, visit, needed);
  }
  item->instance->is_doomed = item->instance->holds_doomed = false;
  sweep->has_failed |= !ok;
  if (!--sweep->unfinished)
    scheduler_defer(scheduler, close_sweep, sweep);
}

static void forget(Item *item) {
  Run *run = item->sweep->teardown->run;
  Instance *instance = item->instance;
  run->counts[ACTION_DELETE] += !instance->is_superseded;
  instance->row.status = (Status){VERB_DELETE, PHASE_COMPLETE};
  value_replace(&instance->row.status_reason, NULL);
  run_announce(run, instance);
  journal_remove(run->journal, instance);
  finish(item, true);
}

static bool report(const Item *item) {
  Run *run = item->sweep->teardown->run;
  g_autofree char *path = run->problems->items->len ? instance_path(item->instance) : NULL;
  return run_report(run, path);
}

static bool is_retained(const Item *item) {
  return item->sweep->retains || value_is_text(item->instance->row.deletion_policy, "Retain");
}

/* Those that are going are counted by type, since each type deletes only its own kind of object. */
static unsigned add_holders(GHashTable *holders, const ResourceRow *row, bool is_going, int more) {
  char *object = g_strjoin(" ", row->plugin ? value_text(row->plugin) : "",
                           is_going ? value_text(row->implementation) : "",
                           value_text(row->physical_id), NULL);
  unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(holders, object)) + more;
  g_hash_table_insert(holders, object, GUINT_TO_POINTER(count));
  return count;
}

/* An external instance that is going has no claim; a retained one keeps its claim for good. */
static void count_holder(Instance *instance, void *holders) {
  const ResourceRow *row = &instance->row;
  if (row->token && value_is(row->physical_id, VALUE_STRING) &&
      !(row->external && instance->is_doomed))
    add_holders(holders, row, instance->is_doomed, 1);
}

/* Of several instances that hold one object, only the last to go deletes it. */
static bool is_still_held(Teardown *teardown, const Type *type, const ResourceRow *row) {
  return add_holders(teardown->holders, row, true, -1) > 0 ||
         add_holders(teardown->holders, row, false, 0) > 0 ||
         run_is_held_elsewhere(teardown->run, type, row);
}

static void begin_delete(Task *task) {
  const Item *item = task->data;
  run_set_status(item->sweep->teardown->run, item->instance, VERB_DELETE, PHASE_IN_PROGRESS, NULL);
}

static void end_delete(Task *task) {
  Item *item = task->data;
  Run *run = item->sweep->teardown->run;
  call_report(&task->call.call, NOWHERE, NULL, run->problems);
  g_autoptr(Value) reason = run_first_error(run);
  if (reason)
    run_set_status(run, item->instance, VERB_DELETE, PHASE_FAILED, reason);
  if (report(item) && task->has_begun)
    forget(item);
  else
    finish(item, false);
}

static void delete_object(Item *item) {
  Teardown *teardown = item->sweep->teardown;
  Run *run = teardown->run;
  const ResourceRow *row = &item->instance->row;
  bool is_ours = row->token && value_is(row->physical_id, VALUE_STRING) && !row->external &&
                 !is_retained(item);
  const Type *type =
      survey_has_settled(run, item->instance) && is_ours ? run_type_of(run, row) : NULL;
  bool deletes =
      type && type->api.destroy && run_applies(run) &&
      !((type->api.flags & HEARTH_TYPE_SHARED_IDS) && is_still_held(teardown, type, row));
  if (!report(item) && run_applies(run)) {
    finish(item, false);
  } else if (deletes) {
    Task *task = run_new_task(run, type, row, type->api.destroy);
    task->instance = item->instance;
    task->data = item;
    task->begin = begin_delete;
    task->end = end_delete;
    scheduler_submit(run->scheduler, task);
  } else {
    forget(item);
  }
}

static const char *reason_to_delete(const Item *item) {
  if (item->instance->row.external)
    return "it is external, so it is only forgotten";
  if (is_retained(item))
    return "it is retained, so it is only forgotten";
  if (item->instance->row.retired)
    return "it is an old instance, left by an earlier replacement";
  return item->sweep->teardown->run->request->command == COMMAND_DESTROY
             ? "it is being destroyed"
             : "the template no longer has it";
}

/* A replacement's step has been allowed and shown already. */
static bool admit(const Item *item) {
  Run *run = item->sweep->teardown->run;
  const Instance *instance = item->instance;
  bool is_protected = instance_is_protected(instance);
  bool is_previewed = run->mode == MODE_PREVIEW && !instance->is_superseded;
  if (!is_protected && !is_previewed &&
      (instance->is_superseded || (!run->limit && !run->policies)))
    return true;
  g_autofree char *path = instance_path(instance);
  bool is_certain = run_applies(run) || !item->sweep->is_replacing || !plan_doubts(run->plan, path);
  if (is_protected && is_certain)
    diagnostics_error(
        run->problems, PROBLEM_REFUSED, NOWHERE,
        "it would be deleted, but is protected; deploy without its lifecycle.protect first");
  if (!instance->is_superseded && run_check_limit(run, path, ACTION_DELETE, NOWHERE))
    policies_ask_resource(run, path, ACTION_DELETE, &instance->row, NOWHERE);
  bool ok = run_report(run, path);
  if (is_previewed) {
    Value *reason = run->request->explains ? value_string(reason_to_delete(item)) : NULL;
    plan_add(run->plan,
             (PlanStep){g_steal_pointer(&path), value_ref(instance->row.type), ACTION_DELETE,
                        is_certain, reason ? value_list(&reason, 1) : NULL, NULL, false});
  }
  return ok || !run_applies(run);
}

static void visit(void *data) {
  Item *item = data;
  Teardown *teardown = item->sweep->teardown;
  Instance *instance = item->instance;
  bool is_affected =
      (instance->is_doomed || instance->holds_doomed) && !instance->saving.is_removed;
  if (!is_affected) {
    finish(item, !item->is_blocked);
  } else if (item->is_blocked || scheduler_is_stopping(teardown->run->scheduler) ||
             (instance->is_doomed && !admit(item))) {
    finish(item, false);
  } else if (instance->child) {
    if (instance->is_doomed)
      run_set_status(teardown->run, instance, VERB_DELETE, PHASE_IN_PROGRESS, NULL);
    open_sweep(teardown, instance->child, item);
  } else {
    delete_object(item);
  }
}

static void close_sweep(void *data) {
  Sweep *sweep = data;
  Item *owner = sweep->owner;
  g_autoptr(Value) reason =
      sweep->has_failed ? value_string("a resource in it was not deleted") : NULL;
  if (!owner)
    sweep->teardown->is_complete = !sweep->has_failed;
  else if (owner->instance->is_doomed && sweep->has_failed)
    run_set_status(sweep->teardown->run, owner->instance, VERB_DELETE, PHASE_FAILED, reason);
  if (owner && owner->instance->is_doomed && !sweep->has_failed)
    forget(owner);
  else if (owner)
    finish(owner, !sweep->has_failed);
  graph_free(sweep->graph);
  g_free(sweep->items);
  g_free(sweep);
}

/* How much it matters that `instance` goes before `needed`. Between equals the later row is
 * believed, since a targeted run may have reversed an edge and left the other row as it was. */
static int64_t weight_of(const Instance *instance, const Instance *needed) {
  const int64_t beyond_any_time = INT64_MAX / 4;
  const ResourceRow *row = &instance->row;
  if (!dependencies_hold(row->dependencies, needed->row.id))
    return beyond_any_time;
  return (instance->is_doomed ? 2 * beyond_any_time : 0) + MAX(row->created_at, row->updated_at);
}

/* Rows from different deployments can disagree on the order. */
static void break_cycles(const Stack *stack, Graph *graph) {
  for (;;) {
    g_autoptr(GArray) cycle = graph_find_cycle(graph);
    if (!cycle)
      return;
    uint32_t weakest[2] = {0};
    int64_t least = INT64_MAX;
    for (guint i = 0; i < cycle->len; i++) {
      uint32_t edge[2] = {g_array_index(cycle, uint32_t, i),
                          g_array_index(cycle, uint32_t, (i + 1) % cycle->len)};
      int64_t weight = weight_of(stack_instance(stack, edge[0]), stack_instance(stack, edge[1]));
      if (weight < least)
        memcpy(weakest, edge, sizeof edge);
      least = MIN(least, weight);
    }
    graph_remove_edge(graph, weakest[0], weakest[1]);
  }
}

static void open_sweep(Teardown *teardown, const Stack *stack, Item *owner) {
  Scheduler *scheduler = teardown->run->scheduler;
  Sweep *sweep = g_new(Sweep, 1);
  *sweep = (Sweep){.teardown = teardown,
                   .owner = owner,
                   .graph = stored_graph(stack),
                   .items = g_new0(Item, stack->instances->len),
                   .unfinished = stack->instances->len,
                   .retains = owner && owner->instance->is_doomed && is_retained(owner),
                   .is_replacing =
                       owner && (owner->instance->is_superseded || owner->sweep->is_replacing)};
  break_cycles(stack, sweep->graph);
  for (guint i = stack->instances->len; i--;) {
    sweep->items[i] =
        (Item){sweep, stack_instance(stack, i), graph_needed_by(sweep->graph, i).count, false};
    if (!sweep->items[i].waiting)
      scheduler_defer(scheduler, visit, &sweep->items[i]);
  }
  if (!sweep->unfinished)
    scheduler_defer(scheduler, close_sweep, sweep);
}

bool teardown_run(Run *run) {
  bool has_work = false;
  for (guint i = 0; i < run->root->instances->len; i++)
    has_work |=
        stack_instance(run->root, i)->is_doomed || stack_instance(run->root, i)->holds_doomed;
  if (!has_work)
    return true;
  g_autoptr(GHashTable) holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Teardown teardown = {run, holders, false};
  stack_foreach(run->root, count_holder, holders);
  open_sweep(&teardown, run->root, NULL);
  scheduler_drain(run->scheduler);
  return teardown.is_complete;
}
