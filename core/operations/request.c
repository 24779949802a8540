#include "core/operations/request.h"

#include "base/error.h"

const CommandTraits *command_traits(Command command) {
  static const CommandTraits traits[COMMAND_COUNT] = {
      [COMMAND_VALIDATE] = {"validate", .takes_input = true},
      [COMMAND_RENDER] = {"render", .takes_input = true},
      [COMMAND_PREVIEW] = {"preview", .has_state = true, .takes_input = true,
                           .compares_files = true},
      [COMMAND_DEPLOY] = {"deploy", .has_state = true, .writes = true, .takes_input = true,
                          .compares_files = true},
      [COMMAND_REPAIR] = {"repair", .has_state = true, .writes = true, .takes_input = true},
      [COMMAND_IMPORT] = {"import", .has_state = true, .writes = true, .takes_input = true,
                          .compares_files = true},
      [COMMAND_REFRESH] = {"refresh", .has_state = true, .writes = true},
      [COMMAND_DESTROY] = {"destroy", .has_state = true, .writes = true},
      [COMMAND_ROLLBACK] = {"rollback", .has_state = true, .writes = true},
  };
  return &traits[command];
}

void outcome_clear(Outcome *outcome) {
  g_clear_pointer(&outcome->plan, plan_free);
  g_clear_pointer(&outcome->drift, plan_free);
  g_clear_pointer(&outcome->stored_input, input_free);
  value_replace(&outcome->revision.uuid, NULL);
  value_replace(&outcome->parameters, NULL);
  value_replace(&outcome->outputs, NULL);
  value_replace(&outcome->resources, NULL);
}

const char *request_advice(const Request *request, const GError *error) {
  return error->code == ERROR_NOT_FOUND && command_traits(request->command)->takes_input
             ? " (to create a stack, give its template with -t)"
             : "";
}
