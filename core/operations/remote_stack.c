/* A nested stack in an engine of its own, as part of a deployment that another has begun. */
#include "core/operations/operation.h"

#include "base/error.h"
#include "core/operations/phases.h"
#include "core/operations/pinning.h"
#include "core/plan/selection.h"
#include "core/state/load.h"

static Value *build_stack(Run *run, const Request *request, const Value *order, GError **error) {
  g_autoptr(Ancestors) ancestors = ancestors_new(run, order, error);
  if (!ancestors)
    return NULL;
  if (recover_interrupted(run, request)) /* an earlier attempt may have left some */
    ancestors_walk(ancestors, order);
  return ancestors_report(ancestors);
}

Value *operation_run_remote(Engine *engine, const Request *request, const Value *order,
                            GError **error) {
  g_autoptr(Input) input = NULL;
  g_auto(Operation) operation = {.engine = engine, .request = request};
  Journal *journal = &operation.journal;
  bool empties = remote_order_empties(order);
  engine_start_budget(engine, request->cancel, 0);
  if (!(operation.root = stack_open(engine, request->stack, error)) ||
      !pinning_hold(engine, request, operation.root->row.input_id, error) ||
      (!empties &&
       !(input = operation_use_input(&operation, operation.root->row.input_id, error))) ||
      !operation_find_build_switch(&operation, error))
    return NULL;
  operation_choose_folder(&operation, false);
  journal_init(journal, operation.root);
  journal_join(journal, engine->store, value_get(order, "deployment")->as.integer, &engine->stamp);

  g_autoptr(Plan) previewed = plan_from_value(value_get(order, "previewed"));
  g_autoptr(Plan) approved = plan_from_value(value_get(order, "limit"));
  g_autoptr(Value) replaces = patterns_sort(request->options.replaces);
  RunOptions options = request->options; /* a run with targets hands off nothing */
  options.replaces = replaces;
  RunConfig config = operation_configure(&operation, &applying);
  config.options = &options;
  config.gate.previewed = previewed ? previewed : (previewed = plan_new());
  config.gate.approved = approved;
  g_auto(Run) run;
  run_init(&run, &config);
  operation.remote = remote_runner_new(request->dispatcher);
  remote_runner_expect(operation.remote, value_get(order, "busy_stacks"));
  remote_runner_attach(operation.remote, &run);
  g_autoptr(Value) report = empties ? ancestors_empty_stack(&run, order, error)
                                    : build_stack(&run, request, order, error);
  if (!report || journal_commit(journal))
    return g_steal_pointer(&report);
  delete_orphans(&run.executor, request->dispatcher->first_id);
  return fail_null(error, ERROR_DATABASE, "%s", journal->error->message);
}
