#include "core/operations/operation.h"

#include "core/operations/commands.h"
#include "core/plan/selection.h"

static bool (*const commands[COMMAND_COUNT])(Operation *operation, GError **error) = {
    [COMMAND_VALIDATE] = operation_validate,
    [COMMAND_RENDER] = operation_render,
    [COMMAND_PREVIEW] = operation_preview,
    [COMMAND_DEPLOY] = operation_deploy,
    [COMMAND_REPAIR] = operation_repair,
    [COMMAND_IMPORT] = operation_import,
    [COMMAND_REFRESH] = operation_refresh,
    [COMMAND_DESTROY] = operation_destroy,
    [COMMAND_ROLLBACK] = operation_roll_back,
    [COMMAND_PREVIEW_DESTROY] = operation_preview_destroy,
    [COMMAND_IMPACT] = operation_impact,
    [COMMAND_SCALE] = operation_scale,
    [COMMAND_SUSPEND] = operation_suspend,
    [COMMAND_RESUME] = operation_resume,
    [COMMAND_TAKE_OVER] = operation_take_over,
    [COMMAND_PREVIEW_TAKE_OVER] = operation_take_over,
    [COMMAND_RELEASE] = operation_release,
    [COMMAND_PREVIEW_RELEASE] = operation_release,
};

bool operation_run(Engine *engine, const Request *given, Outcome *outcome, GError **error) {
  g_autoptr(Value) targets = patterns_sort(given->options.targets);
  g_autoptr(Value) excludes = patterns_sort(given->options.excludes);
  g_autoptr(Value) replaces = patterns_sort(given->options.replaces);
  Request request = *given;
  request.options.targets = targets;
  request.options.excludes = excludes;
  request.options.replaces = replaces;
  g_auto(Operation) operation = {
      .engine = engine, .request = &request, .outcome = outcome, .input = request.input};
  if (request.timeout > 0)
    operation.deadline = g_get_monotonic_time() + (gint64)(request.timeout * G_USEC_PER_SEC);
  Budget outer = engine_start_budget(engine, request.cancel, operation.deadline);
  bool ok = operation_load(&operation, error) && commands[request.command](&operation, error);
  engine->budget = outer;
  return ok;
}
