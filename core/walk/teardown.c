#include "core/walk/teardown.h"

#include "core/execute/execute.h"
#include "core/execute/identity.h"
#include "core/execute/reading.h"
#include "core/execute/settings.h"
#include "core/guests/guests.h"
#include "core/state/transitions.h"
#include "core/walk/child_runner.h"
#include "core/walk/holders.h"
#include "core/walk/hooks.h"

typedef struct {
  Traversal traversal;
  Run *run;
  TeardownConfig config;
  GHashTable *deletions; /* Instance to Deletion */
} Teardown;

typedef struct {
  Work work; /* first, so that its callbacks can find the deletion */
  Teardown *teardown;
  size_t index; /* of its last point */
  bool is_open; /* a nested stack, whose start has been passed */
  bool has_passed_hook;
} Deletion;

static void deletion_free(gpointer data) {
  Deletion *deletion = data;
  marks_change(deletion->teardown->run->marks, deletion->work.instance, 0, MARK_LEAVING);
  work_clear(&deletion->work);
  g_free(deletion);
}

static void finish_deletion(void *data, Result result) {
  Deletion *deletion = data;
  Teardown *teardown = deletion->teardown;
  traversal_finish(&teardown->traversal, deletion->index, result);
  g_hash_table_remove(teardown->deletions, deletion->work.instance);
}

static void end_deletion(Work *work, Result result) {
  Run *run = ((Deletion *)work)->teardown->run;
  executor_report(work->executor, work->problems, work_step(work)->path);
  if (result == RESULT_DONE && instance_has_hook(run, work->instance, HOOK_POST_DELETE))
    instance_pause_at(run, work->instance, HOOK_POST_DELETE, finish_deletion, work);
  else
    finish_deletion(work, result);
}

static const char *reason_to_delete(const Teardown *teardown, const Work *work, Ruling ruling) {
  const ResourceRow *row = &work->instance->row;
  if (row->external)
    return "it is external, so it is only forgotten";
  if (ruling == RULING_FORGET)
    return row->adopted ? "its object was there before, so it is only forgotten"
                        : "it is retained, so it is only forgotten";
  if (work->decision.diff.step.is_replaced)
    return "it is replaced";
  if (row->retired)
    return "it is an old instance, left by an earlier replacement";
  if (teardown->run->gate.undo)
    return "the failed deployment made it";
  if (teardown->run->config.scaling)
    return "its group is scaled in";
  return teardown->config.kind == TEARDOWN_DESTROY ? "it is being destroyed"
                                                   : "the template no longer has it";
}

static Release release_of(const Deletion *deletion) {
  return (Release){deletion->teardown->run, deletion->teardown->config.deletions,
                   deletion->work.instance, deletion->work.goal.type};
}

/* In a preview: an instance that the run would create on top of this one's object. */
static const Instance *find_new_twin(const Deletion *deletion, bool counts_shared) {
  const Run *run = deletion->teardown->run;
  const Instance *instance = deletion->work.instance;
  if (!run_previews(run) || !deletion->work.goal.type)
    return NULL;
  Release release = release_of(deletion);
  const Instance *twin = holders_find_twin(&release, counts_shared);
  if (!twin || twin->saving.is_stored)
    return NULL;
  g_autofree char *path = instance_path(twin);
  bool makes_way = marks_have(run->marks, instance, MARK_OBSTACLE) &&
                   g_str_equal(path, deletion->work.decision.diff.step.path);
  return makes_way ? NULL : twin;
}

static void add_to_preview(Deletion *deletion) {
  Run *run = deletion->teardown->run;
  const Instance *instance = deletion->work.instance;
  const Step *step = work_step(&deletion->work);
  if (instance->row.token || run->early->has_obstacles) {
    Fate *fate = early_note(run->early, instance);
    fate->goes = true;
    fate->keeps_object = gate_would_forget(&run->gate, instance) || find_new_twin(deletion, true);
    fate->is_doubtful |= !step->is_certain;
  }
  if (!step->is_replaced) /* the replacement has been shown */
    plan_add(run->plan, (Step){.path = g_strdup(step->path),
                               .type = value_ref(step->type),
                               .action = ACTION_DELETE,
                               .is_certain = step->is_certain,
                               .reasons = value_ref(step->reasons)});
}

static bool is_in_replaced_stack(const Marks *marks, const Instance *instance) {
  const Instance *owner = instance->stack->owner;
  return owner && (marks_have(marks, owner, MARK_SUPERSEDED) || is_in_replaced_stack(marks, owner));
}

/* Tells whether it may go. Its goal gets a type only if there is an object of ours to delete. */
static bool propose(Deletion *deletion) {
  Run *run = deletion->teardown->run;
  Work *work = &deletion->work;
  const Instance *instance = work->instance;
  const ResourceRow *row = &instance->row;
  Step *step = work_step(work);
  step->is_replaced = marks_have(run->marks, instance, MARK_SUPERSEDED);
  step->is_early = deletion->teardown->config.kind == TEARDOWN_EARLY;
  step->is_certain = run_applies(run) || !is_in_replaced_stack(run->marks, instance) ||
                     !plan_doubts(run->plan, step->path);
  if (row->token && value_is(row->physical_id, VALUE_STRING) &&
      !gate_would_forget(&run->gate, instance))
    work->goal.type = executor_type_of(work->executor, row, work->problems);
  bool is_sure = !early_fate(run->early, instance)->is_doubtful;
  Proposal proposal = {
      .step = step, .instance = instance, .twin = is_sure ? find_new_twin(deletion, false) : NULL};
  Ruling ruling = gate_check(&run->gate, &proposal, work->problems);
  if (run_applies(run) || run->config.explains)
    step_add_reason(step, "%s", reason_to_delete(deletion->teardown, work, ruling));
  if (step->reasons && !step->is_replaced)
    run_explain_build(run, &step->reasons);
  if (run_previews(run) && work->goal.type)
    guest_check_step(work->executor, &(GuestStep){VERB_DELETE, row, instance, instance->stack},
                     NOWHERE, work->problems);
  if (run_previews(run))
    add_to_preview(deletion);
  return executor_report(work->executor, work->problems, step->path);
}

static void delete_where_found(const Reading *reading) {
  Work *work = reading->data;
  if (reading->result == READ_SKIPPED || reading->result == READ_FAILED) {
    end_deletion(work, reading->result == READ_FAILED ? RESULT_FAILED : RESULT_SKIPPED);
    return;
  }
  if (reading->result == READ_MISSING)
    work->goal.type = NULL;
  if (reading->result == READ_LEFT_BEHIND) {
    diagnostics_warn(work->problems, PROBLEM_NOTICE, NOWHERE,
                     "only its provider's earlier settings find it, so it is deleted with those");
    value_replace(&work->settings, NULL);
  }
  execute_delete(work);
}

/* Whether another instance, of any stack, still needs the object. */
static bool is_held(Deletion *deletion) {
  Work *work = &deletion->work;
  const Type *type = work->goal.type;
  Release release = release_of(deletion);
  bool shares_ids = type_has(type, HEARTH_TYPE_SHARED_IDS);
  if (work->settings && holders_find(&release, work->settings))
    value_replace(&work->settings,
                  NULL); /* another instance is at the new location, so use the stored one */
  const Instance *holder = work->settings ? NULL : holders_find(&release, NULL);
  holder = holder ? holder : holders_find_twin(&release, false);
  marks_add(release.run->marks, work->instance, MARK_RELEASED);
  g_autofree char *path = holder && !shares_ids ? instance_path(holder) : NULL;
  if (path)
    diagnostics_warn(work->problems, PROBLEM_NOTICE, NOWHERE,
                     "its old instance is only forgotten, because %s has the same object", path);
  return holder || (shares_ids && executor_is_held_elsewhere(work->executor, type,
                                                             &work->instance->row, work->problems));
}

static void delete_object(Deletion *deletion) {
  Work *work = &deletion->work;
  const Type *type = work->goal.type;
  if (type && run_applies(deletion->teardown->run)) {
    work->settings = value_ref(executor_newer_settings(work->executor, type, &work->instance->row));
    work->goal.type = is_held(deletion) ? NULL : type;
  }
  if (work->problems->errors)
    end_deletion(work, RESULT_FAILED);
  else if (work->goal.type && work->settings && type->api.read && type->api.destroy)
    reading_start(&(Reading){work->executor, work->instance, type, work->settings, work->problems,
                             .done = delete_where_found, .data = work});
  else
    execute_delete(work);
}

/* The end of a nested stack is blocked if anything in it was not deleted. */
static void close_stack(Deletion *deletion, bool is_blocked) {
  Work *work = &deletion->work;
  if (!is_blocked) {
    work_succeed(work);
    return;
  }
  execute_leave(work->executor, work->instance, work_step(work), RESULT_SKIPPED);
  end_deletion(work, RESULT_SKIPPED);
}

/* A group stays with the template that holds it. */
static bool has_own_objects(const Teardown *teardown, const Stack *stack) {
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    const Deletion *deletion = g_hash_table_lookup(teardown->deletions, instance);
    bool is_group =
        instance->child && container_of(instance->row.implementation) != CONTAINER_TEMPLATE;
    if (deletion &&
        (deletion->work.goal.type || (is_group && has_own_objects(teardown, instance->child))))
      return true;
  }
  return false;
}

static bool has_lookalikes(Run *run, const Stack *stack) {
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    if (holders_has_lookalike(run, instance) ||
        (instance->child && has_lookalikes(run, instance->child)))
      return true;
  }
  return false;
}

/* Another engine sees only this stack, so its deletes must not depend on anything outside it. */
static bool may_hand_off(const Deletion *deletion) {
  const Teardown *teardown = deletion->teardown;
  Run *run = teardown->run;
  const Instance *owner = deletion->work.instance;
  return run->children && run_applies(run) && teardown->config.kind == TEARDOWN_DESTROY &&
         container_of(owner->row.implementation) == CONTAINER_TEMPLATE &&
         !value_count(run->executor.newer_settings) && has_own_objects(teardown, owner->child) &&
         delete_order_is_closed(teardown->config.order, deletion->index) &&
         !has_lookalikes(run, owner->child);
}

static void drop_deletion(Instance *instance, void *deletions) {
  g_hash_table_remove(deletions, instance);
}

/* The traversal then skips the stack's contents, as done or as blocked. */
static void take_back(void *data, Result result) {
  const Deletion *deletion = data;
  Teardown *teardown = deletion->teardown;
  const Stack *stack = deletion->work.instance->child;
  stack_foreach(stack, drop_deletion, teardown->deletions);
  for (guint i = 0; result == RESULT_DONE && i < stack->instances->len; i++)
    if (!stack_instance(stack, i)->saving.is_removed)
      transition_forget_deleted(teardown->run->executor.journal, stack_instance(stack, i));
  traversal_finish(&teardown->traversal, deletion->index, result);
}

static void visit(void *data, size_t index, bool is_blocked);

static void visit_after_hook(void *data, Result result) {
  Deletion *deletion = data;
  deletion->has_passed_hook = true;
  visit(deletion->teardown, deletion->index, result != RESULT_DONE);
}

static void visit(void *data, size_t index, bool is_blocked) {
  Teardown *teardown = data;
  Executor *executor = &teardown->run->executor;
  const DeletePoint *point = delete_order_point(teardown->config.order, index);
  Instance *instance = point->instance;
  Deletion *deletion = g_hash_table_lookup(teardown->deletions, instance);
  if (deletion)
    deletion->index = index;
  if (deletion && deletion->is_open) {
    close_stack(deletion, is_blocked);
    return;
  }
  if (is_blocked || !deletion || scheduler_is_stopping(executor->scheduler)) {
    traversal_finish(&teardown->traversal, index,
                     is_blocked || deletion ? RESULT_SKIPPED : RESULT_DONE);
    return;
  }
  if (!deletion->has_passed_hook && instance_has_hook(teardown->run, instance, HOOK_PRE_DELETE)) {
    instance_pause_at(teardown->run, instance, HOOK_PRE_DELETE, visit_after_hook, deletion);
    return;
  }
  Step *step = work_step(&deletion->work);
  if (run_applies(teardown->run))
    step->old = snapshot_new(instance);
  if (!instance->child) {
    deletion->work.chain = instance->row.token ? traversal_chain(&teardown->traversal, index) : 0;
    delete_object(deletion);
    return;
  }
  deletion->is_open = true;
  execute_mark_busy(executor, instance, VERB_DELETE, step);
  if (may_hand_off(deletion))
    teardown->run->children->empty(teardown->run->children, instance, take_back, deletion);
  else
    traversal_finish(&teardown->traversal, index, RESULT_DONE);
}

static void close_teardown(void *data) {
  g_autofree Teardown *teardown = data;
  g_hash_table_unref(teardown->deletions);
  delete_order_free(teardown->config.order);
  marks_free(teardown->config.deletions);
  teardown->config.done(teardown->config.data, teardown->traversal.result);
}

static Deletion *deletion_new(Teardown *teardown, Instance *instance) {
  Run *run = teardown->run;
  Deletion *deletion = g_new(Deletion, 1);
  *deletion = (Deletion){.work = {.executor = &run->executor,
                                  .instance = instance,
                                  .decision.diff.step = {.path = instance_path(instance),
                                                         .type = value_ref(instance->row.type),
                                                         .action = ACTION_DELETE},
                                  .problems = diagnostics_new(),
                                  .done = end_deletion},
                         .teardown = teardown};
  bool is_retained = instance->row.token && !instance->row.external && !instance->row.adopted &&
                     gate_would_forget(&run->gate, instance);
  marks_add(run->marks, instance, MARK_LEAVING | (is_retained ? MARK_RETAINED : 0));
  g_hash_table_insert(teardown->deletions, instance, deletion);
  return deletion;
}

void teardown_start(Run *run, const TeardownConfig *config) {
  const DeleteOrder *order = config->order;
  Teardown *teardown = g_new(Teardown, 1);
  *teardown = (Teardown){.traversal = {.scheduler = run->executor.scheduler,
                                       .graph = order->graph,
                                       .count = order->points->len,
                                       .is_reversed = true,
                                       .visit = visit,
                                       .close = close_teardown,
                                       .data = teardown},
                         .run = run,
                         .config = *config,
                         .deletions = g_hash_table_new_full(NULL, NULL, NULL, deletion_free)};
  for (guint i = order->points->len; i--;) {
    const DeletePoint *point = delete_order_point(order, i);
    if (!point->is_end && !point->instance->saving.is_removed &&
        marks_have(config->deletions, point->instance, MARK_DELETE) &&
        !propose(deletion_new(teardown, point->instance)) && run_applies(run))
      teardown->traversal.result = RESULT_FAILED;
  }
  traversal_start(&teardown->traversal);
}
