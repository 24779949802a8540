/* An operation's phases: lock and load, survey, preview on a copy, and then the same for real. */
#include "core/deploy/operation.h"

#include "base/error.h"
#include "core/deploy/context.h"
#include "core/deploy/handoff.h"
#include "core/deploy/selection.h"
#include "core/deploy/survey.h"
#include "core/deploy/teardown.h"
#include "core/deploy/walk.h"

#include <string.h>

static const char *const command_names[] = {"validate", "render", "preview", "deploy",
                                            "repair",   "import", "refresh", "destroy"};

void outcome_clear(Outcome *outcome) {
  g_clear_pointer(&outcome->plan, plan_free);
  g_clear_pointer(&outcome->drift, plan_free);
  g_clear_pointer(&outcome->stored_input, input_free);
  value_replace(&outcome->revision.uuid, NULL);
  value_replace(&outcome->parameters, NULL);
  value_replace(&outcome->outputs, NULL);
  value_replace(&outcome->resources, NULL);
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
               .limit = operation->rollback_from ? NULL : operation->request->approved,
               .deadline = operation->deadline,
               .is_busy = operation->is_busy,
               .undone = operation->undone,
               .rollback_from = operation->rollback_from};
  run_start(run);
}

static const char *consequence_of_refusal(const Request *request) {
  if (request->dispatcher && request->dispatcher->is_resumed)
    return "; what was done before the interruption is stored";
  return request_writes(request) ? "; nothing was changed" : "";
}

/* The particulars are in the diagnostics. */
static bool refuse(const Operation *operation, const Run *run, GError **error) {
  const char *cancellation = scheduler_cancellation(run->scheduler);
  const char *consequence = consequence_of_refusal(operation->request);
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
  bool refreshes = request->command == COMMAND_REFRESH || request->options.refresh;
  if ((!request_walks(request) && !selection_check(&run)) || !survey_interrupted(&run))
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
  if (run->catalog && run->mode == MODE_PREVIEW && !run->rollback_from &&
      request->command != COMMAND_REPAIR && !selection_check(run))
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

  /* It has evaluated everything; if it touched no row, neither would the real walk. */
  operation->is_worked_out = !journal.changes && !run.plan->steps->len;
  g_clear_pointer(&outcome->plan, plan_free);
  outcome->plan = g_steal_pointer(&run.plan);
  value_replace(&outcome->parameters, value_ref(copy->row.parameters));
  value_replace(&outcome->outputs, value_ref(copy->row.outputs));
  if (mode == MODE_RENDER && operation->request->explains) {
    g_auto(Builder) resources = {0};
    stack_foreach(copy, list_rendered, &resources);
    outcome->resources = builder_map(&resources);
  }
  return true;
}

static void note_effectful(Instance *instance, void *found) {
  *(bool *)found |= instance->row.token != NULL;
}

static bool may_go_at_once(const Operation *operation) {
  const Request *request = operation->request;
  const RunOptions *options = &request->options;
  bool has_effectful = false;
  if ((request->command != COMMAND_DEPLOY && request->command != COMMAND_DESTROY) ||
      request->approved || options->targets || options->excludes || options->replaces ||
      options->policies || operation->engine->diagnostics->errors ||
      operation->journal.changes) /* the survey's, which starting over would forget */
    return false;
  stack_foreach(operation->root, note_effectful, &has_effectful);
  return !has_effectful;
}

/* A tree without effects needs no preview, since nothing has happened until it is stored. At the
 * first sign of an effect, an error or a question to ask, this is forgotten and done the long way.
 */
static bool try_at_once(Operation *operation, GError **error) {
  if (!may_go_at_once(operation))
    return true;
  g_autoptr(Diagnostics) found = diagnostics_new();
  g_auto(Run) run;
  start(&run, operation, MODE_APPLY, operation->root, &operation->journal);
  run.tentative = found;
  if (!converge(&run) || operation->engine->diagnostics->errors ||
      (operation->request->observer.confirm &&
       run.counts[ACTION_DELETE] + run.counts[ACTION_REPLACE]))
    return operation_reload(operation, error);
  diagnostics_move(operation->engine->diagnostics, found, NULL);
  memcpy(operation->outcome->counts, run.counts, sizeof run.counts);
  operation->outcome->plan = plan_new();
  operation->is_worked_out = true;
  return true;
}

static bool confirm(Operation *operation, GError **error) {
  const Observer *observer = &operation->request->observer;
  const Plan *plan = operation->outcome->plan;
  if (!observer->confirm || !(plan->counts[ACTION_DELETE] + plan->counts[ACTION_REPLACE]))
    return true;
  operation->is_confirmed = observer->confirm(observer->data, plan);
  return operation->is_confirmed ||
         fail(error, ERROR_REFUSED, "not confirmed%s", consequence_of_refusal(operation->request));
}

static Verb verb_of(const Operation *operation, const Run *run) {
  Command command = operation->request->command;
  if (operation->rollback_from || operation->request->is_rollback)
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
  Verb verb = verb_of(operation, &run);
  Opening opening = {
      verb == VERB_ROLLBACK ? "rollback" : command_names[operation->request->command],
      verb,
      2 * (planned[ACTION_CREATE] + planned[ACTION_REPLACE] + planned[ACTION_IMPORT]),
      description,
      operation->input ? operation->input->files : NULL,
      operation->is_worked_out,
      &operation->engine->stamp};
  if (!operation->rollback_from)
    memcpy(run.counts, outcome->counts, sizeof run.counts);
  if (!journal_begin(journal, operation->engine->store, &opening))
    return fail(error, ERROR_DATABASE, "%s", journal->error->message);
  const Observer *observer = &operation->request->observer;
  if (observer->begun && !opening.ends_at_once)
    observer->begun(observer->data, operation->root->row.uuid);

  run.failure = g_steal_pointer(&operation->unread);
  if (operation->request->dispatcher)
    handoffs_start(&run);

  bool ok = !run.failure && (operation->is_worked_out || converge(&run));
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
  if (observer->begun && opening.ends_at_once && is_stored)
    observer->begun(observer->data, operation->root->row.uuid);
  if (operation->request->dispatcher)
    strays_delete(&run);
  outcome->has_begun = true;
  outcome->revision.number += journal->has_advanced;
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
                                 .rollback_from = request.dispatcher
                                                      ? request.dispatcher->first_id
                                                      : failed->journal.deployment.id};
  observer_notify(&request.observer, "Rolling back %s.", request.stack);
  request.cancel = NULL; /* the signal that may have led here has been heard */
  return operation_load_settled(&operation, &input, error) && preview(&operation, error) &&
         apply(&operation, error);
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
  if (!operation_load(&operation, error) || !survey(&operation, error) ||
      !try_at_once(&operation, error) || (!operation.is_worked_out && !preview(&operation, error)))
    return false;
  return !request_writes(request) ||
         (confirm(&operation, error) && operation_create_store(&operation, error) &&
          apply_or_roll_back(&operation, error));
}
