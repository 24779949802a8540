/* The last phase of every operation that writes: its deployment, from the first row to the last. */
#include "core/operations/phases.h"

#include "base/error.h"

#include <string.h>

static Value *describe_options(const Operation *operation) {
  const Request *request = operation->request;
  const struct {
    const char *key;
    const Value *patterns;
  } lists[] = {{"targets", request->options.targets},
               {"excludes", request->options.excludes},
               {"replaces", request->options.replaces}};
  g_auto(Builder) details = {0};
  if (request->checks_health)
    builder_set(&details, HEALTH_CHECK_OPTION, value_boolean(true));
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    if (value_is(lists[i].patterns, VALUE_LIST))
      builder_set(&details, lists[i].key, value_ref(lists[i].patterns));
  if (operation->scaling)
    builder_set(&details, "group", value_ref(operation->scaling->group));
  return details.count ? builder_map(&details) : NULL;
}

static void store_workdir(Operation *operation) {
  StackRow *root = &operation->root->row;
  bool is_chosen = operation->request->workdir || !operation->root->saving.is_stored;
  if (!is_chosen || value_equal(root->folder, operation->folder, LIKENESS_TYPED))
    return;
  value_replace(&root->folder, value_ref(operation->folder));
  journal_save_stack(&operation->journal, operation->root);
}

static bool begin(Operation *operation, Verb verb) {
  store_workdir(operation);
  const Input *input = operation->input;
  const size_t *planned = operation->outcome->plan->counts;
  g_autoptr(Value) description = input ? input_describe(input) : NULL;
  g_autoptr(Value) details = describe_options(operation);
  g_autoptr(Value) git = input ? input_git(input) : NULL;
  operation->journal.purges = operation->request->purges;
  Opening opening = {.command = operation_traits(operation)->name,
                     .verb = verb,
                     .expected_rows = 2 * (planned[ACTION_CREATE] + planned[ACTION_REPLACE] +
                                           planned[ACTION_IMPORT]),
                     .input = description,
                     .files = input ? input->files : NULL,
                     .ends_at_once = operation->needs_only_storing,
                     .stamp = &operation->engine->stamp,
                     .details = details,
                     .by = operation->request->by,
                     .git = git,
                     .most_kept = operation_traits(operation)->most_kept,
                     .earlier = operation->earlier.id ? &operation->earlier : NULL};
  return journal_begin(&operation->journal, operation->engine->store, &opening);
}

static void tell_begun(const Operation *operation) {
  const Observer *observer = &operation->request->observer;
  if (observer->begun)
    observer->begun(observer->data, operation->root->row.uuid);
}

static void conclude(Operation *operation, const Run *run, Verb verb) {
  Stack *root = operation->root;
  if (verb == VERB_DELETE) {
    journal_remove_stack(&operation->journal, root);
  } else if (operation->input && !run_is_partial(run) &&
             root->row.settled_input_id != root->row.input_id) {
    root->row.settled_input_id = root->row.input_id;
    journal_save_stack(&operation->journal, root);
  }
}

static bool end(Operation *operation, const Executor *executor, bool ok, GError **error) {
  Outcome *outcome = operation->outcome;
  Journal *journal = &operation->journal;
  const char *cancellation = scheduler_cancellation(executor->scheduler);
  const char *summary = cancellation ? cancellation : STEP_FAILED;
  g_autoptr(Value) reason = ok ? NULL
                            : executor->failure && !cancellation
                                ? executor_reason(executor, executor->failure)
                                : value_string(summary);
  g_autoptr(Value) counts = counts_to_value(executor->counts);
  journal->deployment.fingerprint = ok ? value_ref(operation->fingerprint) : NULL;
  bool is_stored = journal_end(journal, reason, counts);
  if (operation->needs_only_storing && is_stored)
    tell_begun(operation);
  if (operation->request->dispatcher)
    delete_orphans(executor, operation->request->dispatcher->first_id);
  outcome->has_begun = true;
  outcome->revision.number += journal->has_advanced;
  outcome->status =
      (Status){journal->deployment.status.verb, ok && is_stored ? PHASE_COMPLETE : PHASE_FAILED};
  memcpy(outcome->counts, executor->counts, sizeof executor->counts);
  value_replace(&outcome->outputs, value_ref(operation->root->row.outputs));
  if (!is_stored)
    return fail(error, ERROR_DATABASE,
                "%s; the run was stopped, and the next one carries on from what the database holds",
                journal->error->message);
  return ok || fail(error, ERROR_FAILED, "%s", summary);
}

bool phase_apply(Operation *operation, Verb verb, GError **error) {
  Outcome *outcome = operation->outcome;
  if (!operation_create_store(operation, error))
    return false;
  RunConfig config = operation_configure(operation, &applying);
  config.gate.previewed = outcome->plan;
  config.early = operation->early;
  config.executor.expected = counts_total(outcome->plan->counts);
  if (operation->is_confirmed && !config.gate.approved)
    config.gate.approved = outcome->plan;
  g_auto(Run) run;
  run_init(&run, &config);
  memcpy(run.executor.counts, outcome->counts, sizeof outcome->counts);
  if (!begin(operation, verb))
    return fail(error, ERROR_DATABASE, "%s", operation->journal.error->message);
  if (!operation->needs_only_storing)
    tell_begun(operation);
  if (operation->remote)
    remote_runner_attach(operation->remote, &run);

  run.executor.failure = g_steal_pointer(&operation->failure);
  bool ok = !run.executor.failure && (operation->needs_only_storing || operation->pass(&run));
  if (ok && !operation->needs_only_storing && !operation->request->imports &&
      verb != VERB_SUSPEND && verb != VERB_RESUME)
    phase_reread_volatile(operation);
  if (ok)
    conclude(operation, &run, verb);
  return end(operation, &run.executor, ok, error);
}
