/* A stack's deployments, and the steps of one. */
#include "core/inspect/inspect.h"

#include "base/error.h"
#include "base/text.h"
#include "core/inspect/critical_path.h"
#include "core/inspect/fields.h"
#include "core/inspect/locate.h"

#include <inttypes.h>

const char *const step_filter_names[STEP_FILTERS + 1] = {"all", "critical", "failed", NULL};

static bool find_whole_stack(Engine *engine, const char *stack, StackRow *root, GError **error) {
  size_t length = strcspn(stack, "/");
  if (stack[length] && stack[length + 1])
    return fail(error, ERROR_INVALID,
                "history is kept for root stacks; for one resource, try: hearth events");
  g_autofree char *name = g_strndup(stack, length);
  return root_find(engine, name, root, error);
}

/* `had_writer` is read before the transaction. Without it, a run that ends during the transaction
 * would look as if it had crashed. */
typedef struct {
  const char *stack; /* nullable */
  When when;
  const StepPage *page; /* nullable */
  bool had_writer;
} Question;

static bool is_running(Store *store, const StackRow *root, const DeploymentRow *deployment,
                       const Question *question) {
  return deployment->status.phase == PHASE_IN_PROGRESS &&
         (question->had_writer || stack_lock_is_held(store, value_text(root->name)));
}

static void set_deployment_fields(Builder *fields, const StackRow *root,
                                  const DeploymentRow *deployment, bool has_writer) {
  builder_set(fields, "stack", value_ref(root->name));
  builder_set(fields, "number", value_integer(deployment->number));
  builder_set(fields, "id", value_integer(deployment->id));
  builder_set(fields, "command", value_ref(deployment->command));
  set_status(fields, deployment->status, deployment->status_reason, has_writer);
  builder_set(fields, "started", text_time(deployment->started_at));
  builder_set(fields, "finished", text_time(deployment->finished_at));
  builder_set(fields, "by", value_ref(deployment->holder));
  builder_set(fields, "actor", value_ref(deployment->actor));
  builder_set(fields, "message", value_ref(deployment->message));
  builder_set(fields, "commit", value_ref(deployment->git_commit));
  builder_set(fields, "dirty",
              deployment->git_commit ? value_boolean(deployment->git_dirty) : NULL);
}

static bool list_deployments(Builder *entries, Store *store, const StackRow *root,
                             const Question *question, GError **error) {
  g_autoptr(GArray) rows = rows_new(TABLE_DEPLOYMENTS);
  if (!store_each(store, QUERY_DEPLOYMENTS, root->id, NULL, rows_take, rows, error))
    return false;
  for (guint i = 0; i < rows->len; i++) {
    const DeploymentRow *deployment = &g_array_index(rows, DeploymentRow, i);
    g_auto(Builder) fields = {0};
    set_deployment_fields(&fields, root, deployment, is_running(store, root, deployment, question));
    builder_set(&fields, "steps", or_empty(deployment->counts));
    builder_add(entries, builder_map(&fields));
  }
  return true;
}

static Value *read_history(Engine *engine, const void *data, GError **error) {
  const Question *question = data;
  g_auto(StackRow) root = {0};
  g_auto(Builder) entries = {0};
  return find_whole_stack(engine, question->stack, &root, error) &&
                 list_deployments(&entries, engine->store, &root, question, error)
             ? builder_list(&entries)
             : NULL;
}

static int compare_ids(const void *a, const void *b) {
  int64_t left = value_get(*(Value *const *)a, "id")->as.integer;
  int64_t right = value_get(*(Value *const *)b, "id")->as.integer;
  return (left > right) - (left < right);
}

static Value *read_all_history(Engine *engine, const void *question, GError **error) {
  g_autoptr(GArray) roots = rows_new(TABLE_STACKS);
  g_auto(Builder) entries = {0};
  bool ok = store_each(engine->store, QUERY_ROOTS, 0, NULL, rows_take, roots, error) &&
            store_each(engine->store, QUERY_DELETED_ROOTS, 0, NULL, rows_take, roots, error);
  for (guint i = 0; ok && i < roots->len; i++)
    ok = list_deployments(&entries, engine->store, &g_array_index(roots, StackRow, i), question,
                          error);
  qsort(builder_parts(&entries), entries.count, sizeof(Value *), compare_ids);
  return ok ? builder_list(&entries) : NULL;
}

static Value *ask(Engine *engine, Inquiry *read, Question question, GError **error) {
  if (!engine_store(engine, STORE_READ, error))
    return NULL;
  question.had_writer = stack_lock_is_held(engine->store, question.stack);
  return read_at_once(engine, read, &question, error);
}

Value *inspect_history(Engine *engine, const char *stack, GError **error) {
  return stack ? ask(engine, read_history, (Question){.stack = stack}, error)
               : list_at_once(engine, read_all_history, &(Question){0}, error);
}

/* Format 1 has only events. The last of each path says what became of it. */
static GArray *steps_from_events(Store *store, int64_t deployment_id, GError **error) {
  static const Action actions[] = {
      [VERB_CREATE] = ACTION_CREATE, [VERB_UPDATE] = ACTION_UPDATE, [VERB_DELETE] = ACTION_DELETE,
      [VERB_ADOPT] = ACTION_IMPORT,  [VERB_CHECK] = ACTION_SAME,    [VERB_SUSPEND] = ACTION_SAME,
      [VERB_RESUME] = ACTION_SAME,   [VERB_INIT] = ACTION_SAME};
  g_autoptr(GArray) events = rows_new(TABLE_EVENTS);
  g_autoptr(GHashTable) began = g_hash_table_new(value_string_hash, value_string_equal);
  if (!store_select(store, QUERY_EVENTS_OF_DEPLOYMENT, &(QueryArguments){.id = deployment_id},
                    rows_take, events, error))
    return NULL;
  GArray *steps = steps_new();
  for (guint i = 0; i < events->len; i++) {
    EventRow *event = &g_array_index(events, EventRow, i);
    const EventRow *first = g_hash_table_lookup(began, event->path);
    if (event->status.phase == PHASE_IN_PROGRESS)
      g_hash_table_insert(began, event->path, event);
    if (event->status.phase == PHASE_IN_PROGRESS || !event->path->length)
      continue;
    g_hash_table_remove(began, event->path);
    Step step = {.path = g_strdup(value_text(event->path)),
                 .action = actions[event->status.verb],
                 .edit = event->status.verb == VERB_CHECK ? EDIT_DRIFT : EDIT_NONE,
                 .status = event->status,
                 .status_reason = value_ref(event->reason),
                 .started_at = first ? first->time : event->time,
                 .finished_at = event->time};
    g_array_append_val(steps, step);
  }
  return steps;
}

/* The usual reason for a create is not stored, to keep its row small. */
static Value *reasons_of(const Step *step) {
  if (step->reasons)
    return value_ref(step->reasons);
  return step->action == ACTION_CREATE && step->type
             ? value_list((Value *[]){value_string(REASON_TO_CREATE)}, 1)
             : value_empty_list();
}

static void set_stored_step_fields(Builder *fields, const Step *step, bool has_writer) {
  set_step_fields(fields, step);
  builder_set(fields, "reasons", reasons_of(step));
  set_status(fields, step->status, step->status_reason, has_writer);
  builder_set(fields, "started", text_time(step->started_at));
  builder_set(fields, "finished", text_time(step->finished_at));
  builder_set(fields, "milliseconds",
              step->finished_at ? value_integer(step->finished_at - step->started_at) : NULL);
}

static Value *describe_steps(const GArray *steps, bool has_writer) {
  g_auto(Builder) list = {0};
  for (guint i = 0; i < steps->len; i++) {
    g_auto(Builder) fields = {0};
    set_stored_step_fields(&fields, &g_array_index(steps, Step, i), has_writer);
    builder_add(&list, builder_map(&fields));
  }
  return builder_list(&list);
}

static bool is_among(StepFilter filter, const Step *step, StepRole role, bool has_writer) {
  bool has_failed = step->status.phase == PHASE_FAILED ||
                    (step->status.phase == PHASE_IN_PROGRESS && !has_writer);
  if (filter == STEPS_FAILED)
    return has_failed && !role.holds_unfinished;
  return filter == STEPS_ALL || role.is_critical;
}

static Value *first_failures(const GArray *steps, const StepRole *roles, size_t limit,
                             bool has_writer) {
  g_auto(Builder) failures = {0};
  for (guint i = 0; i < steps->len && failures.count < limit; i++) {
    const Step *step = &g_array_index(steps, Step, i);
    if (!is_among(STEPS_FAILED, step, roles[i], has_writer))
      continue;
    g_auto(Builder) fields = {0};
    builder_set(&fields, "path", value_string(step->path));
    builder_set(&fields, "type", value_ref(step->type));
    set_status(&fields, step->status, step->status_reason, has_writer);
    builder_set(&fields, "pending_delete", value_boolean(step->action == ACTION_DELETE));
    builder_add(&failures, builder_map(&fields));
  }
  return builder_list(&failures);
}

static void set_timeline_fields(Builder *fields, const DeploymentRow *deployment,
                                const GArray *steps, const StepRole *roles, const StepPage *page,
                                bool has_writer) {
  int64_t end = has_writer ? now_milliseconds() : deployment->finished_at;
  size_t totals[STEP_FILTERS] = {0};
  g_auto(Builder) listed = {0};
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = &g_array_index(steps, Step, i);
    size_t position = totals[page->filter];
    for (StepFilter filter = 0; filter < STEP_FILTERS; filter++)
      totals[filter] += is_among(filter, step, roles[i], has_writer);
    end = MAX(end, MAX(step->started_at, step->finished_at));
    if (totals[page->filter] == position || position < page->offset || listed.count == page->limit)
      continue;
    g_auto(Builder) parts = {0};
    set_stored_step_fields(&parts, step, has_writer);
    builder_set(&parts, "index", value_integer(i));
    builder_set(&parts, "delay", value_integer(step->started_at - deployment->started_at));
    builder_set(&parts, "critical", value_boolean(roles[i].is_critical));
    builder_set(&parts, "nested", value_boolean(roles[i].holds_steps));
    builder_add(&listed, builder_map(&parts));
  }
  g_auto(Builder) counts = {0};
  for (StepFilter filter = 0; filter < STEP_FILTERS; filter++)
    builder_set(&counts, step_filter_names[filter], value_integer((int64_t)totals[filter]));
  builder_set(fields, "milliseconds", value_integer(MAX(end - deployment->started_at, 0)));
  builder_set(fields, "totals", builder_map(&counts));
  builder_set(fields, "steps", builder_list(&listed));
  builder_set(fields, "failures", first_failures(steps, roles, page->most_failures, has_writer));
}

static StepRole *find_roles(Engine *engine, const Question *question,
                            const DeploymentRow *deployment, const GArray *steps, GError **error) {
  g_auto(Location) then = {0};
  if (deployment_has_state(deployment) &&
      !location_find_at(&then, engine, question->stack, question->when, error))
    return NULL;
  return critical_path_find(steps, then.root, error);
}

static Value *read_deployment(Engine *engine, const void *data, GError **error) {
  const Question *question = data;
  g_auto(StackRow) root = {0};
  g_auto(DeploymentRow) deployment = {0};
  if (!find_whole_stack(engine, question->stack, &root, error) ||
      !deployment_find(engine->store, &root, question->when, &deployment, error))
    return NULL;
  bool is_whole = deployment_has_steps(&deployment);
  g_autoptr(GArray) steps =
      (is_whole ? steps_load : steps_from_events)(engine->store, deployment.id, error);
  if (!steps)
    return NULL;
  if (!is_whole)
    diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "deployment %" PRId64 " is from an older hearth, which stored no actor, "
                     "commit, types, reasons, values or physical ids",
                     deployment.number);
  bool has_writer = is_running(engine->store, &root, &deployment, question);
  g_auto(Builder) fields = {0};
  set_deployment_fields(&fields, &root, &deployment, has_writer);
  builder_set(&fields, "counts", or_empty(deployment.counts));
  builder_set(&fields, "options", or_empty(deployment.details));
  builder_set(&fields, "events_only", value_boolean(!is_whole));
  if (!question->page) {
    builder_set(&fields, "steps", describe_steps(steps, has_writer));
    return builder_map(&fields);
  }
  g_autofree StepRole *roles = find_roles(engine, question, &deployment, steps, error);
  if (!roles)
    return NULL;
  set_timeline_fields(&fields, &deployment, steps, roles, question->page, has_writer);
  return builder_map(&fields);
}

Value *inspect_deployment(Engine *engine, const char *stack, When when, GError **error) {
  return ask(engine, read_deployment, (Question){.stack = stack, .when = when}, error);
}

Value *inspect_timeline(Engine *engine, const char *stack, When when, StepPage page,
                        GError **error) {
  return ask(engine, read_deployment, (Question){.stack = stack, .when = when, .page = &page},
             error);
}

static void note_if_unfinished(void *data, void *number) {
  const DeploymentRow *row = data;
  if (row->status.verb != VERB_ROLLBACK && row->status.phase != PHASE_COMPLETE)
    *(int64_t *)number = row->number;
}

static Value *read_summary(Engine *engine, const void *data, GError **error) {
  const Question *question = data;
  g_auto(StackRow) root = {0};
  g_auto(DeploymentRow) last = {0};
  g_auto(DeploymentRow) newest = {0};
  if (!find_whole_stack(engine, question->stack, &root, error) ||
      !store_one(engine->store, QUERY_LAST_DEPLOYMENT, root.id, NULL, &last, error) ||
      !store_one(engine->store, QUERY_NEWEST_DEPLOYMENT, root.id, NULL, &newest, error))
    return NULL;
  int64_t undone = 0;
  QueryArguments run = {.owner_id = root.id, .id = last.origin_id};
  if (last.status.verb == VERB_ROLLBACK && !store_select(engine->store, QUERY_DEPLOYMENTS_FROM,
                                                         &run, note_if_unfinished, &undone, error))
    return NULL;
  g_auto(Builder) fields = {0};
  set_deployment_fields(&fields, &root, &last, is_running(engine->store, &root, &last, question));
  builder_set(&fields, "undoes", undone ? value_integer(undone) : NULL);
  builder_set(&fields, "newest", value_integer(newest.number));
  builder_set(&fields, "deleted", value_boolean(stack_row_is_deleted(&root)));
  return builder_map(&fields);
}

Value *inspect_summary(Engine *engine, const char *stack, GError **error) {
  return ask(engine, read_summary, (Question){.stack = stack}, error);
}
