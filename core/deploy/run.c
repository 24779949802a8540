#include "core/deploy/run.h"

#include "base/yaml.h"
#include "core/host/containers.h"

enum { DEFAULT_PARALLEL = 16 };

static const char lifecycle_schema[] = "protect: {type: boolean}\n"
                                       "delete_before_replace: {type: boolean}\n"
                                       "ignore_changes: {type: list, items: {type: string}}\n"
                                       "moved_from: {type: string}\n";

static void move_clear(gpointer move) { value_unref(((Move *)move)->name); }

void run_start(Run *run) {
  const Request *request = run->request;
  run->scheduler = scheduler_new(&(SchedulerConfig){
      run->journal, request->parallel ? request->parallel : DEFAULT_PARALLEL, request->cancel,
      run->deadline, request->command >= COMMAND_DEPLOY ? run->engine->store : NULL});
  run->problems = diagnostics_new();
  run->plan = plan_new();
  run->lifecycle_text = yaml_parse_text("lifecycle", lifecycle_schema, NULL);
  run->lifecycle = schema_read(run->lifecycle_text, NULL);
  run->template_implementation = value_string(TEMPLATE_IMPLEMENTATION);
  run->findable = g_hash_table_new_full(value_string_hash, value_string_equal,
                                        (GDestroyNotify)value_unref, (GDestroyNotify)value_unref);
  run->vacated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  run->bound = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  run->unchecked = g_hash_table_new(NULL, NULL);
  run->parked = g_ptr_array_new();
  run->moves = g_array_new(false, false, sizeof(Move));
  g_array_set_clear_func(run->moves, move_clear);
}

void run_clear(Run *run) {
  if (!run->scheduler)
    return;
  g_clear_pointer(&run->scheduler, scheduler_free);
  diagnostics_free(run->problems);
  g_clear_pointer(&run->plan, plan_free);
  schema_free(run->lifecycle);
  value_unref(run->lifecycle_text);
  value_unref(run->template_implementation);
  g_hash_table_unref(run->findable);
  g_hash_table_unref(run->vacated);
  g_hash_table_unref(run->bound);
  g_hash_table_unref(run->unchecked);
  g_ptr_array_unref(run->parked);
  g_array_unref(run->moves);
  g_clear_pointer(&run->branches, g_ptr_array_unref);
  g_free(run->failure);
}

bool run_is_partial(const Run *run) {
  const Request *request = run->request;
  return value_count(request->options.targets) || value_count(request->options.excludes) ||
         request->command == COMMAND_IMPORT || run->rollback_from;
}

Value *run_reason(const Run *run, const char *text) {
  g_autoptr(Value) reason = value_string(text);
  return value_with_secrecy(reason, run->engine->config.settings.show_secrets);
}

Value *run_first_error(const Run *run) {
  for (guint i = 0; i < run->problems->items->len; i++) {
    const Diagnostic *diagnostic = run->problems->items->pdata[i];
    if (!diagnostic->is_warning)
      return run_reason(run, diagnostic->detail);
  }
  return NULL;
}

bool run_report(Run *run, const char *path) {
  if (!run->problems->items->len)
    return true;
  g_autoptr(Value) error = run_first_error(run);
  if (error && !run->failure)
    run->failure = g_strconcat(path ? path : "", path ? ": " : "", value_text(error), NULL);
  if (error && run_applies(run) && (!run->request->continue_on_error || run->tentative))
    scheduler_stop(run->scheduler);
  diagnostics_move(run->tentative ? run->tentative : run->engine->diagnostics, run->problems, path);
  return !error;
}

bool run_check_limit(Run *run, const char *path, Action action, Place place) {
  return !run->limit || plan_allows(run->limit, path, action) ||
         diagnostics_error(run->problems, PROBLEM_REFUSED, place,
                           "this needs a step (%s) that was not in the plan; preview again",
                           action_names[action]);
}

static size_t total(const size_t *counts) {
  size_t sum = 0;
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    sum += counts[action];
  return sum;
}

void run_announce(Run *run, const Instance *instance) {
  const Observer *observer = &run->request->observer;
  const ResourceRow *row = &instance->row;
  if (!run_applies(run))
    return;
  g_autofree char *path = instance_path(instance);
  journal_event(run->journal, path, row->status, row->status_reason);
  if (observer->progress && !(run->tentative && row->status.phase == PHASE_FAILED))
    observer->progress(observer->data, &(Progress){path, row->status, row->status_reason,
                                                   row->token != NULL, total(run->counts),
                                                   run->preview ? total(run->preview->counts) : 0});
}

void run_set_status(Run *run, Instance *instance, Verb verb, Phase phase, const Value *reason) {
  instance->row.status = (Status){verb, phase};
  value_replace(&instance->row.status_reason, value_ref(reason));
  if (verb != VERB_CREATE && verb != VERB_ADOPT)
    instance->row.updated_at = now_milliseconds();
  journal_save(run->journal, instance);
  run_announce(run, instance);
}

const Type *run_type_of(Run *run, const ResourceRow *row) {
  g_autoptr(GError) error = NULL;
  const Type *type = host_stored_type(run->engine->host, row->plugin, row->implementation, &error);
  if (!type)
    diagnostics_error(run->problems, PROBLEM_PLUGIN, NOWHERE, "it is a %s, but %s",
                      value_text(row->implementation), error->message);
  const char *refusal = type ? run_bind(run, type->plugin) : NULL;
  if (refusal)
    diagnostics_error(run->problems, PROBLEM_REFUSED, NOWHERE, "%s", refusal);
  return refusal ? NULL : type;
}

bool row_holds_object(const ResourceRow *holder, const Type *type, const ResourceRow *row) {
  return !holder->external && value_equal(holder->physical_id, row->physical_id, LIKENESS_TYPED) &&
         value_equal(holder->plugin, row->plugin, LIKENESS_TYPED) &&
         ((type->api.flags & HEARTH_TYPE_SHARED_IDS) ||
          value_equal(holder->implementation, row->implementation, LIKENESS_TYPED));
}

typedef struct {
  const Type *type;
  const ResourceRow *row;
  bool is_held;
} Holding;

static void note_holder(void *holder, void *data) {
  Holding *holding = data;
  holding->is_held |= row_holds_object(holder, holding->type, holding->row);
}

bool run_is_held_elsewhere(Run *run, const Type *type, const ResourceRow *row) {
  Store *store = run->engine->store;
  Holding holding = {type, row, false};
  g_autoptr(GError) error = NULL;
  for (int secret = 0; store && !error && secret < 2;
       secret++) { /* each is stored in its own way */
    g_autoptr(Value) id = value_with_secrecy(row->physical_id, secret);
    if (!store_each(store, QUERY_OTHER_HOLDERS, run->root->row.id, id, note_holder, &holding,
                    &error))
      diagnostics_error(run->problems, PROBLEM_FAILED, NOWHERE, "%s", error->message);
  }
  return holding.is_held;
}

void run_init_call(const Run *run, ResourceCall *call, const Type *type, const ResourceRow *row,
                   Problem problem) {
  resource_call_init(call, &run->engine->config.settings, type, row, problem);
  resource_call_give(call, HEARTH_FIELD_FOLDER, run->root->row.folder);
  call->call.binding = run_binding(run, type->plugin);
}

Task *run_new_task(const Run *run, const Type *type, const ResourceRow *row,
                   TypeCallback *callback) {
  Task *task = g_new0(Task, 1);
  task->callback = callback;
  run_init_call(run, &task->call, type, row, PROBLEM_FAILED);
  return task;
}

char *path_join(const char *outer, const Value *name) {
  return outer ? g_strconcat(outer, "/", value_text(name), NULL) : g_strdup(value_text(name));
}
