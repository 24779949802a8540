#include "core/state/journal.h"

#include "base/builder.h"
#include "db/history.h"
#include "db/lock.h"
#include "db/messages.h"
#include "db/units.h"

enum { SPARE_IDS = 4, MORE_IDS = 1024 };

/* Above every real id, so that lists of ids keep their order when these become real. */
#define FIRST_PROVISIONAL_ID (INT64_C(1) << 62)

void journal_init(Journal *journal, Stack *root) {
  *journal = (Journal){.root = root,
                       .started_at = now_milliseconds(),
                       .instances = g_ptr_array_new(),
                       .stacks = g_ptr_array_new(),
                       .events = rows_new(TABLE_EVENTS)};
}

void journal_clear(Journal *journal) {
  g_clear_pointer(&journal->instances, g_ptr_array_unref);
  g_clear_pointer(&journal->stacks, g_ptr_array_unref);
  g_clear_pointer(&journal->events, g_array_unref);
  g_clear_error(&journal->error);
  deployment_row_clear(&journal->deployment);
}

static bool reserve_ids(Journal *journal, int64_t count) {
  journal->next_id = store_reserve_ids(journal->store, count, &journal->error);
  journal->end_id = journal->next_id + count;
  return journal->next_id;
}

int64_t journal_new_id(Journal *journal) {
  if (journal->store && !journal->error && journal->next_id == journal->end_id &&
      store_begin(journal->store, true, &journal->error))
    store_end(journal->store, reserve_ids(journal, MORE_IDS), &journal->error);
  if (journal->store && !journal->error)
    return journal->next_id++;
  return FIRST_PROVISIONAL_ID + journal->provisional_ids++;
}

static void mark_dirty(Journal *journal, GPtrArray *list, void *object, Saving *saving) {
  if (!saving->is_dirty)
    g_ptr_array_add(list, object);
  saving->is_dirty = true;
  journal->changes++;
}

void journal_save(Journal *journal, Instance *instance) {
  mark_dirty(journal, journal->instances, instance, &instance->saving);
  journal->alters_tree = true;
}

void journal_save_stack(Journal *journal, Stack *stack) {
  mark_dirty(journal, journal->stacks, stack, &stack->saving);
  journal->alters_tree = true;
}

void journal_put_footprint(Journal *journal, Stack *stack, Value *footprint) {
  if (!value_equal(stack->row.footprint, footprint, LIKENESS_TYPED))
    mark_dirty(journal, journal->stacks, stack, &stack->saving);
  value_replace(&stack->row.footprint, footprint);
}

void journal_save_below(Journal *journal, Instance *instance) {
  Stack *child = instance->child;
  journal_save(journal, instance);
  if (child)
    journal_save_stack(journal, child);
  for (guint i = 0; child && i < child->instances->len; i++)
    journal_save_below(journal, stack_instance(child, i));
}

void journal_put(Journal *journal, Instance *instance, ResourceRow *next) {
  if (!row_equal(TABLE_RESOURCES, &instance->row, next))
    journal_save(journal, instance);
  resource_row_clear(&instance->row);
  instance->row = *next;
  *next = (ResourceRow){0};
}

void journal_put_stack(Journal *journal, Stack *stack, StackRow *next) {
  if (!row_equal(TABLE_STACKS, &stack->row, next))
    journal_save_stack(journal, stack);
  stack_row_clear(&stack->row);
  stack->row = *next;
  *next = (StackRow){0};
}

void journal_remove(Journal *journal, Instance *instance) {
  if (instance->saving.is_removed)
    return;
  if (instance->child)
    journal_remove_stack(journal, instance->child);
  instance_unlink(instance);
  instance->saving.is_removed = true;
  if (instance->saving.is_stored)
    journal_save(journal, instance);
}

void journal_remove_stack(Journal *journal, Stack *stack) {
  g_assert(!stack->deferral);
  for (guint i = 0; i < stack->instances->len; i++)
    journal_remove(journal, stack_instance(stack, i));
  stack->saving.is_removed = true;
  if (stack->saving.is_stored)
    journal_save_stack(journal, stack);
}

void journal_event(Journal *journal, const char *path, Status status, const Value *reason) {
  EventRow event = {.time = now_milliseconds(),
                    .path = value_string(path),
                    .status = status,
                    .reason = value_ref(reason)};
  g_array_append_val(journal->events, event);
}

static EventRow *last_event(const Journal *journal) {
  return &g_array_index(journal->events, EventRow, journal->events->len - 1);
}

void journal_step(Journal *journal, Step *step, const Instance *instance) {
  journal_event(journal, step->path, instance->row.status, instance->row.status_reason);
  step_fill_event(step, &instance->row, last_event(journal));
}

void journal_edit(Journal *journal, Step *step, const ResourceRow *row, Status status) {
  journal_event(journal, step->path, status, value_item(step->reasons, 0));
  step_fill_event(step, row, last_event(journal));
  journal->edits[step->edit]++;
}

static bool is_purged(const Journal *journal) {
  return journal->purges && journal->root->saving.is_removed;
}

static void record(const Journal *journal) {
  store_record(journal->store, journal->root->row.id,
               is_purged(journal) ? 0 : journal->deployment.id);
}

static bool write_row(Journal *journal, Table table, const void *row, Saving *saving) {
  bool was_stored = saving->is_stored;
  saving->is_dirty = false;
  saving->is_stored = !saving->is_removed;
  if (saving->is_removed)
    return !was_stored || store_delete(journal->store, table, row, &journal->error);
  return (was_stored ? store_update : store_insert)(journal->store, table, row, &journal->error);
}

static bool write_instance(Journal *journal, Instance *instance) {
  if (instance->saving.is_removed && instance->row.guest &&
      !store_delete_messages(journal->store, (MessageKey){.subject_id = instance->row.id},
                             &journal->error))
    return false;
  if (instance->stack->saving.is_removed) /* then it goes with its stack, in one statement */
    return true;
  bool drops_override = instance->drops_override;
  instance->drops_override = false;
  return write_row(journal, TABLE_RESOURCES, &instance->row, &instance->saving) &&
         (!drops_override ||
          store_override_metadata(journal->store, instance->row.id, NULL, &journal->error));
}

static bool write_changes(Journal *journal) {
  bool advances = !journal->has_advanced && journal->alters_tree;
  bool ok = !journal->is_shared || store_count_events(journal->store, journal->deployment.id,
                                                      &journal->event_count, &journal->error);
  record(journal);
  for (guint i = 0; ok && i < journal->instances->len; i++)
    ok = write_instance(journal, journal->instances->pdata[i]);
  for (guint i = 0; ok && i < journal->stacks->len; i++) {
    Stack *stack = journal->stacks->pdata[i];
    ok = write_row(journal, TABLE_STACKS, &stack->row, &stack->saving);
  }
  for (guint i = 0; ok && !is_purged(journal) && i < journal->events->len; i++) {
    EventRow *event = &g_array_index(journal->events, EventRow, i);
    event->deployment_id = journal->deployment.id;
    event->number = ++journal->event_count;
    event->build = journal->stamp ? value_ref(journal->stamp->build) : NULL;
    event->bundle = journal->stamp ? value_ref(journal->stamp->bundle) : NULL;
    ok = store_insert(journal->store, TABLE_EVENTS, event, &journal->error);
  }
  g_ptr_array_set_size(journal->instances, 0);
  g_ptr_array_set_size(journal->stacks, 0);
  g_array_set_size(journal->events, 0);
  journal->has_advanced |= advances;
  return ok && (!advances ||
                store_advance_revision(journal->store, journal->root->row.id, &journal->error));
}

static bool transact(Journal *journal, bool (*write)(Journal *journal, const Opening *opening),
                     const Opening *opening) {
  if (journal->error ||
      (!journal->is_in_transaction && !store_begin(journal->store, true, &journal->error)))
    return false;
  bool ok = write(journal, opening);
  journal->is_in_transaction = ok && (journal->leaves_open || (opening && opening->ends_at_once));
  return journal->is_in_transaction || store_end(journal->store, ok, &journal->error);
}

static bool write_pending(Journal *journal, G_GNUC_UNUSED const Opening *opening) {
  return write_changes(journal);
}

bool journal_commit(Journal *journal) {
  if (!journal->store || !(journal->instances->len || journal->stacks->len || journal->events->len))
    return !journal->error;
  return transact(journal, write_pending, NULL);
}

/* We hold the lock, so a deployment that is still in progress has died. */
static bool close_interrupted(Journal *journal, DeploymentRow *last) {
  if (!deployment_gives_status(last) && !store_one(journal->store, QUERY_LAST_DEPLOYMENT,
                                                   last->stack_id, NULL, last, &journal->error))
    return false;
  if (last->status.phase != PHASE_IN_PROGRESS)
    return true;
  last->status.phase = PHASE_FAILED;
  value_replace(&last->status_reason, value_string(INTERRUPTED));
  return store_update(journal->store, TABLE_DEPLOYMENTS, last, &journal->error);
}

static bool write_input(Journal *journal, const Opening *opening) {
  StackRow *root = &journal->root->row;
  int64_t id = store_put_input(journal->store, root, journal->next_id++, opening->input,
                               opening->files, &journal->error);
  if (id != root->input_id)
    journal_save_stack(journal, journal->root);
  root->input_id = id;
  return id;
}

/* Stored before the first step, since a build may write state that only its own set can read. */
static bool write_pin(Journal *journal) {
  const Value *set = journal->stamp ? journal->stamp->set : NULL;
  if (!set || value_equal(set, journal->root->row.build_set, LIKENESS_TYPED))
    return true;
  value_replace(&journal->root->row.build_set, value_ref(set));
  journal_save_stack(journal, journal->root);
  return store_require_build_set(journal->store, value_text(set), &journal->error);
}

static int64_t real_id(const Journal *journal, int64_t id) {
  return id >= FIRST_PROVISIONAL_ID ? id - FIRST_PROVISIONAL_ID + journal->next_id
         : id                       ? id
                                    : journal->root->row.id;
}

static void make_list_real(const Journal *journal, Value **ids) {
  if (!*ids || value_item(*ids, (*ids)->length - 1)->as.integer < FIRST_PROVISIONAL_ID)
    return;
  g_auto(Builder) real = {0};
  for (size_t i = 0; i < (*ids)->length; i++)
    builder_add(&real, value_integer(real_id(journal, value_item(*ids, i)->as.integer)));
  value_replace(ids, builder_list(&real));
}

/* Whatever holds a provisional id is new or changed, and so is waiting to be written. */
static void make_ids_real(Journal *journal) {
  for (guint i = 0; i < journal->instances->len; i++) {
    ResourceRow *row = &((Instance *)journal->instances->pdata[i])->row;
    row->id = real_id(journal, row->id);
    row->stack_id = real_id(journal, row->stack_id);
    make_list_real(journal, &row->dependencies);
  }
  for (guint i = 0; i < journal->events->len; i++) {
    EventRow *event = &g_array_index(journal->events, EventRow, i);
    event->resource_id = event->resource_id ? real_id(journal, event->resource_id) : 0;
  }
  for (guint i = 0; i < journal->stacks->len; i++) {
    StackRow *row = &((Stack *)journal->stacks->pdata[i])->row;
    row->id = real_id(journal, row->id);
    row->root_id = real_id(journal, row->root_id);
    row->owner_id = row->owner_id ? real_id(journal, row->owner_id) : 0;
  }
  journal->next_id += journal->provisional_ids;
}

/* Without an input of its own, it has the commit of the one before it. */
static void set_commit(DeploymentRow *deployment, const Opening *opening,
                       const DeploymentRow *last) {
  const Value *commit = opening->input ? value_get(opening->git, "commit") : last->git_commit;
  deployment->git_commit = value_is(commit, VALUE_STRING) ? value_ref(commit) : NULL;
  deployment->git_dirty =
      opening->input ? value_is_true(value_get(opening->git, "dirty")) : last->git_dirty;
}

static void announce(Journal *journal, guint position, int64_t time) {
  const DeploymentRow *deployment = &journal->deployment;
  if (!deployment_gives_status(deployment))
    return;
  EventRow event = {.time = time,
                    .path = value_string(""),
                    .status = deployment->status,
                    .reason = value_ref(deployment->status_reason)};
  g_array_insert_val(journal->events, position, event);
}

static bool start_deployment(Journal *journal, const Opening *opening) {
  const StackRow *root = &journal->root->row;
  const DeploymentRow *earlier = opening->earlier;
  g_auto(DeploymentRow) last = {0};
  if (journal->root->saving.is_stored &&
      !store_one(journal->store, QUERY_NEWEST_DEPLOYMENT, root->id, NULL, &last, &journal->error))
    return false;
  int64_t id = journal->next_id++;
  deployment_row_clear(&journal->deployment);
  journal->deployment =
      (DeploymentRow){.id = id,
                      .stack_id = root->id,
                      .number = last.number + 1,
                      .command = value_string(opening->command),
                      .status = {opening->verb, PHASE_IN_PROGRESS},
                      .holder = value_string_take(describe_this_process()),
                      .started_at = journal->started_at,
                      .origin_id = earlier ? earlier->origin_id : id,
                      .previous_input_id = earlier ? earlier->previous_input_id : root->input_id,
                      .details = value_ref(opening->details),
                      .actor = value_string_if(opening->by.actor),
                      .message = value_string_if(opening->by.message)};
  set_commit(&journal->deployment, opening, &last);
  announce(journal, 0, journal->started_at);
  record(journal);
  return !last.id || !deployment_gives_status(&journal->deployment) ||
         close_interrupted(journal, &last);
}

static bool write_opening(Journal *journal, const Opening *opening) {
  StackRow *root = &journal->root->row;
  if (!reserve_ids(journal, (int64_t)opening->expected_rows + journal->provisional_ids + SPARE_IDS))
    return false;
  if (!root->id) {
    root->id = root->root_id = journal->next_id++;
    root->created_at = journal->started_at;
  }
  if (journal->provisional_ids)
    make_ids_real(journal);

  if (!start_deployment(journal, opening) || (opening->input && !write_input(journal, opening)))
    return false;
  journal->deployment.input_id = root->input_id;
  return write_pin(journal) &&
         store_insert(journal->store, TABLE_DEPLOYMENTS, &journal->deployment, &journal->error) &&
         (!opening->most_kept || store_thin_history(journal->store, root->id, opening->command,
                                                    opening->most_kept, &journal->error)) &&
         (opening->ends_at_once || write_changes(journal));
}

bool journal_begin(Journal *journal, Store *store, const Opening *opening) {
  journal->store = store;
  journal->stamp = opening->stamp;
  return transact(journal, write_opening, opening);
}

void journal_join(Journal *journal, Store *store, int64_t deployment_id, const BuildStamp *stamp) {
  journal->stamp = stamp;
  journal->store = store;
  journal->deployment.id = deployment_id;
  journal->is_shared = journal->has_advanced = true;
  journal->root->saving.is_dirty = true; /* so it is never listed for writing */
}

static bool write_ending(Journal *journal, G_GNUC_UNUSED const Opening *opening) {
  return store_update(journal->store, TABLE_DEPLOYMENTS, &journal->deployment, &journal->error) &&
         write_changes(journal) &&
         (!journal->root->saving.is_removed || journal->purges ||
          store_close_history(journal->store, journal->root->row.id, &journal->error));
}

static Value *with_edits(const Journal *journal, const Value *counts) {
  g_auto(Builder) all = {0};
  builder_extend(&all, counts);
  for (Edit edit = 0; edit < EDIT_COUNT; edit++)
    if (journal->edits[edit])
      builder_set(&all, edit_names[edit], value_integer((int64_t)journal->edits[edit]));
  return builder_map(&all);
}

bool journal_end(Journal *journal, const Value *reason, const Value *counts) {
  DeploymentRow *deployment = &journal->deployment;
  deployment->status.phase = reason ? PHASE_FAILED : PHASE_COMPLETE;
  deployment->status_reason = value_ref(reason);
  deployment->counts = with_edits(journal, counts);
  deployment->finished_at = now_milliseconds();
  announce(journal, journal->events->len, deployment->finished_at);
  return transact(journal, write_ending, NULL);
}
