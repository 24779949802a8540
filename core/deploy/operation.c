/* An operation's phases: lock and load, survey, preview on a copy, and then the same for real. */
#include "core/deploy/operation.h"

#include "base/error.h"
#include "base/file.h"
#include "base/uuid.h"
#include "core/deploy/policy.h"
#include "core/deploy/selection.h"
#include "core/deploy/survey.h"
#include "core/deploy/teardown.h"
#include "core/deploy/walk.h"
#include "core/state/load.h"
#include "db/lock.h"

#include <string.h>

typedef struct {
  Engine *engine;
  const Request *request;
  Outcome *outcome;
  StackLock *lock;
  bool is_busy; /* another process is changing the stack that is being previewed */
  Stack *root;
  Journal journal;
  Input *input; /* borrowed */
  Catalog *catalog;
  Policies *policies;
  gint64 deadline;
  Plan *undone;
  int64_t rollback_from;
  char *unread; /* why a refresh is incomplete */
  bool changes_nothing, is_confirmed;
} Operation;

static const char *const command_names[] = {"validate", "render",  "preview", "deploy",
                                            "import",   "refresh", "destroy"};

void outcome_clear(Outcome *outcome) {
  g_clear_pointer(&outcome->plan, plan_free);
  g_clear_pointer(&outcome->drift, plan_free);
  g_clear_pointer(&outcome->stored_input, input_free);
  value_replace(&outcome->standing.uuid, NULL);
  value_replace(&outcome->outputs, NULL);
  value_replace(&outcome->resources, NULL);
}

static void operation_clear(Operation *operation) {
  journal_clear(&operation->journal);
  g_free(operation->unread);
  g_clear_pointer(&operation->root, stack_unref);
  g_clear_pointer(&operation->catalog, catalog_free);
  g_clear_pointer(&operation->policies, policies_free);
  g_clear_pointer(&operation->lock, stack_lock_release);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operation, operation_clear)

G_GNUC_PRINTF(2, 3)
static void notify(const Operation *operation, const char *format, ...) {
  const Observer *observer = &operation->request->observer;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (observer->notice)
    observer->notice(observer->data, text);
}

static bool writes(const Request *request) { return request->command >= COMMAND_DEPLOY; }
static bool walks(const Request *request) { return request->command <= COMMAND_IMPORT; }

static bool check_stack_name(const char *name, GError **error) {
  const size_t longest = 255;
  bool ok = g_ascii_isalpha(name[0]) && strlen(name) <= longest;
  for (const char *at = name; ok && *at; at++)
    ok = g_ascii_isalnum(*at) || strchr("_.-", *at);
  return ok || fail(error, ERROR_INVALID,
                    "\"%s\" cannot be a stack's name, which starts with a letter and has up to 255 "
                    "letters, digits, "
                    "_, . and -%s",
                    name, strchr(name, '/') ? "; to act on part of a stack, use --target" : "");
}

static bool take_lock(Operation *operation, GError **error) {
  Engine *engine = operation->engine;
  const char *name = operation->request->stack;
  g_autoptr(GError) cause = NULL;
  if ((operation->lock = stack_lock_acquire(engine->store, name, &cause)))
    return true;
  g_autofree char *holder = cause->code == ERROR_BUSY ? describe_writer(engine, name) : NULL;
  if (holder)
    return fail(error, ERROR_BUSY, "%s by %s; wait for it, or run: hearth cancel %s",
                cause->message, holder, name);
  return fail(error, cause->code, "%s", cause->message);
}

static Input *read_input(Store *store, int64_t id, GError **error) {
  g_autoptr(Value) description = store_read_input(store, id, error);
  g_autoptr(Input) input = description ? input_new_closed(description, error) : NULL;
  return input && store_read_files(store, id, NULL, input->files, error) ? g_steal_pointer(&input)
                                                                         : NULL;
}

static void warn_of_changed_files(const Operation *operation) {
  g_autoptr(GList) paths =
      g_list_sort(g_hash_table_get_keys(operation->input->files), (GCompareFunc)strcmp);
  for (const GList *path = paths; path; path = path->next) {
    g_autoptr(GBytes) now = g_file_test(path->data, G_FILE_TEST_IS_REGULAR)
                                ? file_read(path->data, engine_limits(operation->engine), NULL)
                                : NULL;
    g_autofree char *name = file_display_name(path->data);
    if (!now || !g_bytes_equal(now, g_hash_table_lookup(operation->input->files, path->data)))
      diagnostics_warn(operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                       "%s %s since it was stored; the stored copy is used, unless you give -t",
                       name, now ? "has changed" : "has gone");
  }
}

static bool use_stored_input(Operation *operation, GError **error) {
  Input *input = read_input(operation->engine->store, operation->root->row.input_id, error);
  if (!input)
    return false;
  operation->input = operation->outcome->stored_input = input;
  g_auto(Builder) parameters = {0};
  builder_extend(&parameters, input->parameters);
  builder_extend(&parameters, operation->request->parameters);
  value_replace(&input->parameters, builder_map(&parameters));
  g_autofree char *name = file_display_name(value_text(input->template_path));
  notify(operation, "Using the stored input of %s (%s).", operation->request->stack, name);
  warn_of_changed_files(operation);
  return true;
}

static gpointer read_files(gpointer data) {
  Operation *operation = data;
  Engine *engine = operation->engine;
  operation->catalog = catalog_new(operation->input, &engine->host->vocabulary,
                                   engine_limits(engine), &engine->stats, engine->diagnostics);
  return NULL;
}

/* The files and the rows take about as long, and have nothing in common. */
static bool load_rows_and_files(Operation *operation, GError **error) {
  GThread *reader =
      operation->input ? g_thread_try_new("files", read_files, operation, NULL) : NULL;
  bool ok = stack_load(operation->engine, operation->root, error);
  if (reader)
    g_thread_join(reader);
  return ok;
}

static bool load_stored(Operation *operation, GError **error) {
  Engine *engine = operation->engine;
  const Request *request = operation->request;
  if (!engine_store(engine, writes(request) ? STORE_WRITE : STORE_READ, error) ||
      (writes(request) && !take_lock(operation, error)) ||
      !store_begin(engine->store, false, error))
    return false;
  operation->is_busy = !writes(request) && stack_lock_is_held(engine->store, request->stack);
  operation->root = stack_open(engine, request->stack, error);
  return store_end(engine->store,
                   operation->root && load_rows_and_files(operation, error) &&
                       (operation->input || !walks(request) || use_stored_input(operation, error)),
                   error);
}

static bool load(Operation *operation, GError **error) {
  const Request *request = operation->request;
  g_autoptr(GError) cause = NULL;
  if (request->command >= COMMAND_PREVIEW && !load_stored(operation, &cause) &&
      (cause->code != ERROR_NOT_FOUND || !request->input))
    return fail(error, cause->code, "%s%s", cause->message,
                cause->code == ERROR_NOT_FOUND && walks(request)
                    ? " (to create a stack, give its template with -t)"
                    : "");
  if (operation->root) {
    operation->outcome->standing =
        (Standing){value_ref(operation->root->row.uuid), operation->root->row.revision};
  } else {
    g_autofree char *folder = request->folder ? g_strdup(request->folder) : g_get_current_dir();
    if (!g_utf8_validate(folder, -1, NULL))
      return fail(error, ERROR_INVALID, "the name of the current folder is not UTF-8");
    operation->root = stack_new(&(StackRow){
        .name = value_string(request->stack), .uuid = uuid_new(), .folder = value_string(folder)});
  }
  journal_init(&operation->journal, operation->root);
  const Standing *now = &operation->outcome->standing;
  return !request->standing ||
         (value_equal(request->standing->uuid, now->uuid, LIKENESS_TYPED) &&
          request->standing->revision == now->revision) ||
         fail(error, ERROR_REFUSED,
              "the stack %s has changed since the plan was made; preview again", request->stack);
}

static void start(Run *run, Operation *operation, Mode mode, Stack *root, Journal *journal) {
  *run = (Run){.engine = operation->engine,
               .request = operation->request,
               .mode = mode,
               .root = root,
               .journal = journal,
               .input = operation->input,
               .catalog = operation->catalog,
               .policies = operation->rollback_from ? NULL : operation->policies,
               .limit = operation->rollback_from ? NULL : operation->request->limit,
               .deadline = operation->deadline,
               .is_busy = operation->is_busy,
               .undone = operation->undone,
               .rollback_from = operation->rollback_from};
  run_start(run);
}

/* The particulars are in the diagnostics. */
static bool refuse(const Operation *operation, const Run *run, GError **error) {
  const char *cancellation = scheduler_cancellation(run->scheduler);
  const char *consequence = writes(operation->request) ? "; nothing was changed" : "";
  size_t errors = 0;
  for (guint i = 0; i < operation->engine->diagnostics->items->len; i++)
    errors += !((Diagnostic *)operation->engine->diagnostics->items->pdata[i])->is_warning;
  if (cancellation)
    return fail(error, ERROR_FAILED, "%s%s", cancellation, consequence);
  return fail(error, ERROR_INVALID, "%zu %s found%s", errors,
              errors == 1 ? "error was" : "errors were", consequence);
}

/* Its corrections wait in the journal, to be stored if the operation goes ahead. */
static bool survey(Operation *operation, GError **error) {
  const Request *request = operation->request;
  g_auto(Run) run;
  start(&run, operation, MODE_APPLY, operation->root, &operation->journal);
  if (operation->is_busy)
    diagnostics_warn(operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "%s is being changed, so this preview is out of date", request->stack);
  bool refreshes = request->command == COMMAND_REFRESH || request->choices.refresh;
  if ((!walks(request) && !selection_check(&run)) || !survey_interrupted(&run))
    return refuse(operation, &run, error);
  bool ok = !refreshes || survey_drift(&run);
  if (refreshes)
    operation->outcome->drift = g_steal_pointer(&run.plan);
  /* Then what could be read is stored, and the refresh still fails. */
  if (!ok && request->command == COMMAND_REFRESH && !scheduler_is_stopping(run.scheduler))
    operation->unread = g_steal_pointer(&run.failure);
  return ok || operation->unread || refuse(operation, &run, error);
}

static void drop_former_dependencies(Instance *instance, void *journal) {
  if (!instance->row.former_dependencies)
    return;
  value_replace(&instance->row.former_dependencies, NULL);
  journal_save(journal, instance);
}

/* Old instances go only once every create and update has succeeded. */
static bool converge(Run *run) {
  const Request *request = run->request;
  if (run->catalog && !walk_tree(run))
    return false;
  if (run->catalog && run->mode == MODE_PREVIEW && !run->rollback_from && !selection_check(run))
    return false;
  if (request->command == COMMAND_IMPORT || request->command == COMMAND_REFRESH)
    return true;
  doom_unwanted(run);
  if (run->failure || !teardown_run(run))
    return false;
  if (!run_is_partial(run))
    stack_foreach(run->root, drop_former_dependencies, run->journal);
  return !run->failure;
}

static void list_rendered(Instance *instance, void *resources) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "type", value_ref(instance->row.type));
  builder_set(&fields, "properties",
              instance->is_opaque ? value_unknown() : value_ref(instance->row.properties));
  builder_add(resources, value_string_take(instance_path(instance)));
  builder_add(resources, builder_map(&fields));
}

static Mode dry_mode(Command command) {
  return command == COMMAND_VALIDATE ? MODE_VALIDATE
         : command == COMMAND_RENDER ? MODE_RENDER
                                     : MODE_PREVIEW;
}

static bool preview(Operation *operation, GError **error) {
  Outcome *outcome = operation->outcome;
  Mode mode = dry_mode(operation->request->command);
  size_t earlier_errors =
      operation->rollback_from || operation->unread ? operation->engine->diagnostics->errors : 0;
  g_autoptr(Stack) copy = stack_copy(operation->root);
  g_auto(Journal) journal;
  g_auto(Run) run;
  if (!copy->saving.is_stored && mode != MODE_RENDER)
    value_replace(&copy->row.uuid, value_unknown());
  if (mode == MODE_VALIDATE)
    value_replace(&copy->row.name, value_unknown());
  journal_init(&journal, copy);
  start(&run, operation, mode, copy, &journal);
  bool ok = converge(&run);
  if (ok)
    policies_ask_tree(&run);
  if (!run_report(&run, NULL) || !ok || operation->engine->diagnostics->errors > earlier_errors)
    return refuse(operation, &run, error);

  operation->changes_nothing = !journal.changes && !run.plan->steps->len;
  g_clear_pointer(&outcome->plan, plan_free);
  outcome->plan = g_steal_pointer(&run.plan);
  value_replace(&outcome->outputs, value_ref(copy->row.outputs));
  if (mode == MODE_RENDER && operation->request->explains) {
    g_auto(Builder) resources = {0};
    stack_foreach(copy, list_rendered, &resources);
    outcome->resources = builder_map(&resources);
  }
  return true;
}

static bool confirm(Operation *operation, GError **error) {
  const Observer *observer = &operation->request->observer;
  const Plan *plan = operation->outcome->plan;
  if (!observer->confirm || !(plan->counts[ACTION_DELETE] + plan->counts[ACTION_REPLACE]))
    return true;
  operation->is_confirmed = observer->confirm(observer->data, plan);
  return operation->is_confirmed ||
         fail(error, ERROR_REFUSED, "not confirmed; nothing was changed");
}

/* Only now, so that input with errors leaves no database behind. */
static bool create_store(Operation *operation, GError **error) {
  Engine *engine = operation->engine;
  if (operation->lock)
    return true;
  if (!engine_store(engine, STORE_CREATE, error) || !take_lock(operation, error))
    return false;
  if (store_is_new(engine->store))
    notify(operation, "Created the database %s.", store_path(engine->store));
  g_auto(StackRow) rival = {0};
  return store_one(engine->store, QUERY_ROOT_NAMED, 0, operation->root->row.name, &rival, error) &&
         (!rival.id ||
          fail(error, ERROR_BUSY, "another process has just created the stack %s; run this again",
               operation->request->stack));
}

static Verb verb_of(const Operation *operation, const Run *run) {
  Command command = operation->request->command;
  if (operation->rollback_from)
    return VERB_ROLLBACK;
  if (command == COMMAND_REFRESH)
    return VERB_CHECK;
  if (command == COMMAND_DESTROY && !run_is_partial(run))
    return VERB_DELETE;
  return operation->root->saving.is_stored ? VERB_UPDATE : VERB_CREATE;
}

static void conclude(Operation *operation, const Run *run, Verb verb) {
  Stack *root = operation->root;
  if (verb == VERB_DELETE) {
    journal_remove_stack(&operation->journal, root);
  } else if (operation->catalog && !run_is_partial(run) &&
             root->row.settled_input_id != root->row.input_id) {
    root->row.settled_input_id = root->row.input_id;
    journal_save_stack(&operation->journal, root);
  }
}

static bool apply(Operation *operation, GError **error) {
  Outcome *outcome = operation->outcome;
  Journal *journal = &operation->journal;
  g_autoptr(Value) description = operation->input ? input_describe(operation->input) : NULL;
  g_auto(Run) run;
  start(&run, operation, MODE_APPLY, operation->root, journal);
  run.preview = outcome->plan;
  if (operation->is_confirmed && !run.limit && !operation->rollback_from)
    run.limit = outcome->plan;
  const size_t *planned = outcome->plan->counts;
  Opening opening = {
      operation->rollback_from ? "rollback" : command_names[operation->request->command],
      verb_of(operation, &run),
      2 * (planned[ACTION_CREATE] + planned[ACTION_REPLACE] + planned[ACTION_IMPORT]), description,
      operation->input ? operation->input->files : NULL};
  if (!journal_begin(journal, operation->engine->store, &opening))
    return fail(error, ERROR_DATABASE, "%s", journal->error->message);

  run.failure = g_steal_pointer(&operation->unread);
  /* The preview has evaluated everything; if it touched no row, so would this. */
  bool ok = !run.failure && (operation->changes_nothing || converge(&run));
  if (ok)
    conclude(operation, &run, opening.verb);
  const char *cancellation = scheduler_cancellation(run.scheduler);
  if (!ok && operation->request->rollback && !operation->rollback_from)
    moves_undo(&run);
  const char *summary = cancellation ? cancellation : "a step failed";
  g_autoptr(Value) reason = ok                             ? NULL
                            : run.failure && !cancellation ? run_reason(&run, run.failure)
                                                           : value_string(summary);
  g_autoptr(Value) counts = counts_to_value(run.counts);
  bool is_stored = journal_end(journal, reason, counts);
  outcome->has_begun = true;
  outcome->status = (Status){opening.verb, ok && is_stored ? PHASE_COMPLETE : PHASE_FAILED};
  memcpy(outcome->counts, run.counts, sizeof run.counts);
  value_replace(&outcome->outputs, value_ref(operation->root->row.outputs));
  if (!is_stored)
    return fail(error, ERROR_DATABASE,
                "%s; the run was stopped, and the next one carries on from what was stored",
                journal->error->message);
  return ok || fail(error, ERROR_FAILED, "%s", summary);
}

/* A deployment of the last input that succeeded; without one, of nothing. */
static bool roll_back(const Operation *failed, GError **error) {
  Engine *engine = failed->engine;
  Request request = *failed->request;
  g_autoptr(Input) input = NULL;
  g_autoptr(Plan) undone = g_steal_pointer(&failed->outcome->plan);
  g_auto(Operation) operation = {.engine = engine,
                                 .request = &request,
                                 .outcome = failed->outcome,
                                 .undone = undone,
                                 .rollback_from = failed->journal.deployment.id};
  notify(failed, "Rolling back %s.", request.stack);
  request.cancel = NULL; /* the signal that may have led here has been heard */
  if (!(operation.root = stack_open(engine, request.stack, error)) ||
      !stack_load(engine, operation.root, error))
    return false;
  journal_init(&operation.journal, operation.root);
  if (operation.root->row.settled_input_id) {
    if (!(operation.input = input =
              read_input(engine->store, operation.root->row.settled_input_id, error)))
      return false;
    read_files(&operation);
  }
  return preview(&operation, error) && apply(&operation, error);
}

static bool apply_or_roll_back(Operation *operation, GError **error) {
  g_autoptr(GError) failure = NULL;
  g_autoptr(GError) second = NULL;
  if (apply(operation, &failure))
    return true;
  if (!operation->request->rollback || failure->code != ERROR_FAILED)
    return fail(error, failure->code, "%s", failure->message);
  if (roll_back(operation, &second))
    return fail(error, ERROR_FAILED, "%s; the stack was rolled back", failure->message);
  return fail(error, ERROR_FAILED, "%s; the rollback failed too: %s", failure->message,
              second->message);
}

bool operation_run(Engine *engine, const Request *request, Outcome *outcome, GError **error) {
  g_auto(Operation) operation = {
      .engine = engine, .request = request, .outcome = outcome, .input = request->input};
  if (request->timeout > 0)
    operation.deadline = g_get_monotonic_time() + (gint64)(request->timeout * G_USEC_PER_SEC);
  if (!check_stack_name(request->stack, error) || !load(&operation, error))
    return false;
  if (value_count(request->choices.policies) &&
      !(operation.policies = policies_load(engine, request->choices.policies, error)))
    return false;
  if (operation.input && !operation.catalog)
    read_files(&operation);
  if (!survey(&operation, error) || !preview(&operation, error))
    return false;
  return !writes(request) || (confirm(&operation, error) && create_store(&operation, error) &&
                              apply_or_roll_back(&operation, error));
}
