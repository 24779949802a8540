#include "core/operations/phases.h"

#include "base/error.h"
#include "core/plan/selection.h"
#include "core/state/footprint.h"
#include "core/takeover/hold.h"

#include <string.h>

RunConfig operation_configure(Operation *operation, const ExecutorKind *kind) {
  const Request *request = operation->request;
  return (RunConfig){.executor = {.kind = kind,
                                  .engine = operation->engine,
                                  .journal = &operation->journal,
                                  .observer = &request->observer,
                                  .folder = operation->folder,
                                  .continues_on_error = request->continue_on_error,
                                  .is_dry_run = !operation_traits(operation)->writes,
                                  .parallel = request->parallel,
                                  .cancel = request->cancel,
                                  .deadline = operation->deadline,
                                  .polls_store = operation_traits(operation)->writes,
                                  .previewed_settings = operation->newer_settings},
                     .gate = {.approved = request->approved,
                              .policies = operation->policies,
                              .undo = operation->undo,
                              .tolerates_interrupted = request->tolerates_interrupted,
                              .first_id = request->dispatcher ? request->dispatcher->first_id : 0,
                              .has_writer = operation->has_writer},
                     .options = &request->options,
                     .input = operation->input,
                     .catalog = operation->catalog,
                     .parent = request->parent,
                     .build_switch =
                         operation->build_switch.change ? &operation->build_switch : NULL,
                     .imports = request->imports,
                     .repairs = operation->repairs,
                     .scaling = operation->scaling,
                     .heat = request->heat,
                     .keeps_footprints = operation->fingerprint,
                     .deferral = operation->may_skip ? &operation->deferral : NULL,
                     .changed_files = operation->changed_files,
                     .explains = request->explains,
                     .trusts_state = request->trusts_state,
                     .is_unsettled = operation->is_unsettled};
}

static const char *consequence_of_refusal(const Operation *operation) {
  const Dispatcher *dispatcher = operation->request->dispatcher;
  if (operation->undo)
    return "";
  if (dispatcher && dispatcher->is_resumed)
    return "; what was done before the interruption is stored";
  return operation_traits(operation)->writes ? "; nothing was changed" : "";
}

bool operation_refuse(const Operation *operation, const Executor *executor, GError **error) {
  const char *cancellation = scheduler_cancellation(executor->scheduler);
  const char *consequence = consequence_of_refusal(operation);
  const GPtrArray *found = operation->engine->diagnostics->items;
  size_t errors = 0;
  for (guint i = 0; i < found->len; i++)
    errors += !((Diagnostic *)found->pdata[i])->is_warning;
  if (cancellation)
    return fail(error, ERROR_FAILED, "%s%s", cancellation, consequence);
  return fail(error, ERROR_INVALID, "%zu %s found%s", errors,
              errors == 1 ? "error was" : "errors were", consequence);
}

Verb operation_building_verb(const Operation *operation) {
  return operation->root->saving.is_stored ? VERB_UPDATE : VERB_CREATE;
}

bool check_patterns(Run *run) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  selection_check(run->config.options, run->config.imports, run->root, problems);
  return executor_report(&run->executor, problems, NULL);
}

bool phase_recover(Operation *operation, GError **error) {
  const Request *request = operation->request;
  if (operation->has_writer) {
    diagnostics_warn(operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "%s is being changed, so this preview is out of date", request->stack);
    return true;
  }
  RunConfig config = operation_configure(operation, &applying);
  g_auto(Run) run;
  run_init(&run, &config);
  /* Without a template, the stored tree is all that a pattern can name. */
  return ((operation->input || check_patterns(&run)) && recover_interrupted(&run, request)) ||
         operation_refuse(operation, &run.executor, error);
}

typedef struct {
  const Marks *marks;
  Builder resources;
} Rendering;

static void list_rendered(Instance *instance, void *data) {
  Rendering *list = data;
  bool is_unknown = marks_have(list->marks, instance, MARK_OUTPUTS_UNKNOWN);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "type", value_ref(instance->row.type));
  builder_set(&fields, "properties",
              is_unknown ? value_unknown() : value_ref(instance->row.properties));
  builder_add(&list->resources, value_string_take(instance_path(instance)));
  builder_add(&list->resources, builder_map(&fields));
}

static void take_preview(Outcome *outcome, Run *run) {
  g_clear_pointer(&outcome->plan, plan_free);
  outcome->plan = g_steal_pointer(&run->plan);
  value_replace(&outcome->parameters, value_ref(run->root->row.parameters));
  value_replace(&outcome->outputs, value_ref(run->root->row.outputs));
  if (run->executor.kind == &rendering && run->config.explains) {
    Rendering list = {.marks = run->marks};
    stack_foreach(run->root, list_rendered, &list);
    outcome->resources = builder_map(&list.resources);
  }
}

static bool passes_tree_policies(Run *run) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  if (run->gate.policies)
    policies_ask_tree(run->gate.policies, problems);
  return executor_report(&run->executor, problems, NULL);
}

static bool passes_last_checks(const Operation *operation, const Run *run) {
  Diagnostics *diagnostics = operation->engine->diagnostics;
  operation_check_outputs(operation, &run->root->row);
  if (hold_of(&operation->root->row) && run->plan->steps->len && !operation->undo)
    diagnostics_warn(diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "Heat still holds this stack, and may undo this or delete its objects; first "
                     "run \"hearth import %s --from-heat --release\"",
                     operation->request->stack);
  if (operation->request->is_strict && !operation->undo)
    diagnostics_make_errors(diagnostics);
  return diagnostics->errors <= operation->earlier_errors;
}

bool phase_preview(Operation *operation, const ExecutorKind *kind, GError **error) {
  g_autoptr(Stack) copy = stack_copy(operation->root);
  if (!copy->saving.is_stored && !kind->generates && !operation->request->heat)
    value_replace(&copy->row.uuid, value_unknown());
  if (kind == &validating)
    value_replace(&copy->row.name, value_unknown());
  g_auto(Journal) journal;
  journal_init(&journal, copy);
  RunConfig config = operation_configure(operation, kind);
  config.executor.journal = &journal;
  g_auto(Run) run;
  run_init(&run, &config);
  if (operation->remote)
    remote_runner_attach(operation->remote, &run);
  if (!operation->pass(&run) || !run_foresee_early_deletes(&run, operation->root) ||
      !passes_tree_policies(&run) ||
      operation->engine->diagnostics->errors > operation->earlier_errors ||
      !passes_last_checks(operation, &run))
    return operation_refuse(operation, &run.executor, error);
  /* It has evaluated everything; if it touched no row, neither would the real walk. */
  operation->needs_only_storing = !journal.changes && !run.plan->steps->len;
  operation->may_skip = run.may_skip;
  take_preview(operation->outcome, &run);
  if (operation->request->keeps_tree) {
    g_clear_pointer(&operation->outcome->tree, stack_unref);
    operation->outcome->tree = stack_ref(copy);
  }
  if (!copy->saving.is_stored) /* the real walk stores the root before it binds */
    value_replace(&operation->root->row.bindings, value_ref(copy->row.bindings));
  operation->early = g_steal_pointer(&run.early);
  value_replace(&operation->newer_settings, value_ref(run.executor.newer_settings));
  return true;
}

Plan *preview_quietly(Operation *operation, Stack *copy, const RunOptions *options,
                      OutputReads reads, Value **newer_settings) {
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  g_auto(Journal) journal;
  journal_init(&journal, copy);
  RunConfig config = operation_configure(operation, &previewing);
  config.executor.journal = &journal;
  config.executor.findings = ignored;
  config.gate = (Gate){0};
  config.options = options;
  config.imports = NULL;
  config.keeps_footprints = false;
  config.explains = false;
  config.trusts_state = true;
  config.output_reads = reads;
  g_auto(Run) run;
  run_init(&run, &config);
  run_build(&run);
  if (newer_settings)
    value_replace(newer_settings, value_ref(run.executor.newer_settings));
  return g_steal_pointer(&run.plan);
}

static void note_effectful(Instance *instance, void *found) {
  const Stack *child = instance->child;
  *(bool *)found |=
      instance->row.token || (child && child->deferral && footprint_has_effects(&child->row));
}

static bool may_go_in_memory(const Operation *operation) {
  const Request *request = operation->request;
  const RunOptions *options = &request->options;
  bool has_effectful = false;
  if (request->approved || options->targets || options->excludes || options->replaces ||
      options->policies || request->is_strict || request->observer.wants_all_events ||
      (operation->consumers && operation->consumers->len) ||
      operation->engine->diagnostics->errors || hold_of(&operation->root->row) ||
      operation->journal
          .changes) /* starting over would lose what recovery or a refresh has corrected */
    return false;
  stack_foreach(operation->root, note_effectful, &has_effectful);
  return !has_effectful;
}

/* A tree without effects needs no preview, since nothing has happened until it is stored. */
static bool apply_in_memory(Operation *operation) {
  g_autoptr(Diagnostics) found = diagnostics_new();
  RunConfig config = operation_configure(operation, &applying_in_memory);
  config.executor.findings = found;
  g_auto(Run) run;
  run_init(&run, &config);
  const size_t *counts = run.executor.counts;
  if (!operation->pass(&run) || operation->engine->diagnostics->errors ||
      (operation->request->observer.confirm && counts[ACTION_DELETE] + counts[ACTION_REPLACE]))
    return false;
  diagnostics_move(operation->engine->diagnostics, found, NULL);
  memcpy(operation->outcome->counts, counts, sizeof run.executor.counts);
  operation->outcome->plan = plan_new();
  return operation->needs_only_storing = true;
}

bool phase_try_in_memory_or_preview(Operation *operation, GError **error) {
  if (!may_go_in_memory(operation))
    return phase_preview(operation, &previewing, error);
  return apply_in_memory(operation) ||
         (operation_reload(operation, error) && phase_preview(operation, &previewing, error));
}

bool phase_confirm(Operation *operation, GError **error) {
  const Observer *observer = &operation->request->observer;
  const Plan *plan = operation->outcome->plan;
  if (!observer->confirm || !plan->destroys)
    return true;
  operation->is_confirmed = observer->confirm(observer->data, plan);
  return operation->is_confirmed ||
         fail(error, ERROR_REFUSED, "not confirmed%s", consequence_of_refusal(operation));
}
