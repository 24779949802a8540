#include "core/operations/request.h"

#include "base/error.h"
#include "core/state/load.h"

#include <string.h>

const CommandTraits *command_traits(Command command) {
  static const CommandTraits traits[COMMAND_COUNT] = {
      [COMMAND_VALIDATE] = {"validate", .takes_input = true},
      [COMMAND_RENDER] = {"render", .takes_input = true},
      [COMMAND_PREVIEW] = {"preview", .has_state = true, .takes_input = true,
                           .compares_files = true},
      [COMMAND_DEPLOY] = {"deploy", .has_state = true, .writes = true, .takes_input = true,
                          .compares_files = true},
      [COMMAND_REPAIR] = {"repair", .has_state = true, .writes = true, .takes_input = true,
                          .most_kept = 100},
      [COMMAND_IMPORT] = {"import", .has_state = true, .writes = true, .takes_input = true,
                          .compares_files = true},
      [COMMAND_REFRESH] = {"refresh", .has_state = true, .writes = true},
      [COMMAND_DESTROY] = {"destroy", .has_state = true, .writes = true},
      [COMMAND_ROLLBACK] = {"rollback", .has_state = true, .writes = true},
      [COMMAND_PREVIEW_DESTROY] = {"preview", .has_state = true},
      [COMMAND_SCALE] = {SCALE_COMMAND, .has_state = true, .writes = true, .takes_input = true},
      [COMMAND_SUSPEND] = {"suspend", .has_state = true, .writes = true},
      [COMMAND_RESUME] = {"resume", .has_state = true, .writes = true},
      [COMMAND_TAKE_OVER] = {"import", .has_state = true, .writes = true, .takes_input = true},
      [COMMAND_PREVIEW_TAKE_OVER] = {"preview", .has_state = true, .takes_input = true},
      [COMMAND_RELEASE] = {"release", .has_state = true, .writes = true},
      [COMMAND_PREVIEW_RELEASE] = {"preview", .has_state = true},
      [COMMAND_IMPACT] = {"impact", .has_state = true, .takes_input = true},
  };
  return &traits[command];
}

void preload_clear(Preload *preload) {
  g_clear_pointer(&preload->tree, stack_unref);
  g_clear_pointer(&preload->catalog, catalog_free);
  g_clear_pointer(&preload->input, input_free);
}

void outcome_clear(Outcome *outcome) {
  g_clear_pointer(&outcome->plan, plan_free);
  g_clear_pointer(&outcome->drift, plan_free);
  g_clear_pointer(&outcome->stored_input, input_free);
  g_clear_pointer(&outcome->tree, stack_unref);
  value_replace(&outcome->revision.uuid, NULL);
  value_replace(&outcome->parameters, NULL);
  value_replace(&outcome->outputs, NULL);
  value_replace(&outcome->review, NULL);
  value_replace(&outcome->resources, NULL);
  value_replace(&outcome->pointers, NULL);
}

bool check_stack_name(const char *name, GError **error) {
  const size_t longest = 255;
  const char *advice = "; a template goes after -t, and a part of a stack after --target";
  bool ok = g_ascii_isalpha(name[0]) && strlen(name) <= longest;
  for (const char *at = name; ok && *at; at++)
    ok = g_ascii_isalnum(*at) || strchr("_.-", *at);
  return ok || fail(error, ERROR_INVALID,
                    "\"%s\" cannot be a stack's name, which starts with a letter and has up to 255 "
                    "letters, digits, _, . and -%s",
                    name, strchr(name, '/') ? advice : "");
}

StackLock *request_take_lock(Engine *engine, const Request *request, const char *stack,
                             GError **error) {
  const gulong pause_microseconds = 50000;
  gint64 end = g_get_monotonic_time() + (gint64)(request->lock_timeout * G_USEC_PER_SEC);
  for (bool is_first = true;; is_first = false, g_usleep(pause_microseconds)) {
    g_autoptr(GError) cause = NULL;
    StackLock *lock = stack_lock_take(engine, stack, &cause);
    if (lock)
      return lock;
    const char *interruption = budget_interruption(&engine->budget);
    if (cause->code != ERROR_BUSY || g_get_monotonic_time() >= end)
      return fail_null(error, cause->code, "%s", cause->message);
    if (interruption)
      return fail_null(error, ERROR_BUSY, "%s while waiting: %s", interruption, cause->message);
    if (is_first)
      observer_notify(&request->observer, "Waiting for the run that is changing %s.", stack);
  }
}

bool request_complete_input(Engine *engine, const Request *request, const StackRow *root,
                            GError **error) {
  if (!root && request->refusal_if_new)
    return fail(error, ERROR_REFUSED, "%s", request->refusal_if_new);
  if (!request->inherits_input)
    return true;
  if (!root)
    return fail(error, ERROR_REFUSED, "--existing needs a stored stack, and there is no \"%s\"",
                request->stack);
  g_autoptr(Input) stored = input_load(engine->store, root->input_id, error);
  if (stored)
    input_inherit(request->input, stored, engine_limits(engine));
  return stored;
}

const char *request_advice(const Request *request, const GError *error) {
  return error->code == ERROR_NOT_FOUND && command_traits(request->command)->takes_input
             ? " (to create a stack, give its template with -t)"
             : "";
}
