/* The requests that change a stack. Each is answered once the start of its operation is stored. */
#include "api/handlers.h"

#include "api/links.h"
#include "api/submission.h"
#include "base/text.h"
#include "core/inspect/control.h"
#include "core/state/row_edits.h"
#include "db/messages.h"

enum { SECONDS_TO_AWAIT_UNLOCK = 10, SECONDS_TO_STOP = 60, SECONDS_TO_AWAIT_ROLLBACK = 3600 };

typedef struct {
  Exchange *exchange;
  const char *name;
  unsigned status;
} Acceptance;

static void accept_request(void *data, const Value *uuid) {
  const Acceptance *acceptance = data;
  if (acceptance->status != 201) {
    reply(acceptance->exchange, acceptance->status,
          acceptance->status == 200 ? value_null() : NULL);
    return;
  }
  g_autoptr(Value) name = value_string(acceptance->name);
  g_autofree char *url = url_of_stack(acceptance->exchange, name, uuid);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_ref(uuid));
  builder_set(&fields, "links", value_list((Value *[]){link_to("self", url)}, 1));
  reply_headed(acceptance->exchange, 201, value_map_of("stack", builder_map(&fields), NULL),
               "Location", url);
}

static bool run_and_accept(Submission *submission, Exchange *exchange, Command command,
                           unsigned status, GError **error) {
  Acceptance acceptance = {exchange, submission->request.stack, status};
  submission->request.observer = (Observer){.begun = accept_request, .data = &acceptance};
  return submission_run(submission, exchange, command, error);
}

static Status root_status(const Exchange *exchange) {
  const StackView *view = &exchange->view;
  return view->is_stopping ? view->root_health.status : stack_health(view, view->root).status;
}

/* Waits until the running operation has released the lock, and reloads the stack. */
static bool await_writer(Exchange *exchange, double seconds, GError **error) {
  g_autoptr(Value) name = value_ref(exchange->view.stack->row.name);
  g_autoptr(Value) uuid = value_ref(exchange->view.stack->row.uuid);
  stack_view_detach(&exchange->view);
  return stack_await_idle(exchange->engine, value_text(exchange->view.root->row.name), seconds,
                          error) &&
         exchange_open_stack(exchange, value_text(name), value_text(uuid), error);
}

/* A run holds its lock briefly after storing its final status, so wait instead of refusing. */
static bool require_idle(Exchange *exchange, GError **error) {
  if (root_status(exchange).phase == PHASE_IN_PROGRESS)
    return refuse(error, FAULT_IN_PROGRESS, "the stack %s is %s; wait for it, or cancel it",
                  value_text(exchange->view.root->row.name), status_name(root_status(exchange)));
  return !exchange->view.has_writer || await_writer(exchange, SECONDS_TO_AWAIT_UNLOCK, error);
}

bool create_stack(Exchange *exchange, GError **error) {
  g_auto(Submission) submission = {0};
  return submission_read(&submission, exchange, SUBMIT_CREATE, error) &&
         run_and_accept(&submission, exchange, COMMAND_DEPLOY, 201, error);
}

static bool cancel(Exchange *exchange, GError **error) {
  stack_view_detach(&exchange->view);
  g_autoptr(Value) holder =
      control_cancel(exchange->engine, value_text(exchange->view.root->row.name), error);
  return holder;
}

/* Lets the running steps finish, if the writer can do that. */
static bool stop(Exchange *exchange, const char *purpose, StopResult *result, GError **error) {
  stack_view_detach(&exchange->view);
  return control_stop(exchange->engine, &exchange->view.root->row, purpose, result, error);
}

static bool passes_preview(Exchange *exchange, GError **error) {
  g_auto(Submission) trial = {0};
  if (!submission_read(&trial, exchange, SUBMIT_UPDATE, error))
    return false;
  trial.request.revision = NULL; /* the running operation keeps changing it */
  trial.request.tolerates_interrupted = true;
  bool ok = submission_run(&trial, exchange, COMMAND_PREVIEW, error);
  diagnostics_clear(exchange->engine->diagnostics);
  return ok;
}

/* As in Heat, an update supersedes a running create or update, provided that it is valid. */
static bool supersede(Exchange *exchange, GError **error) {
  Status status = root_status(exchange);
  StopResult result = STOP_UNSUPPORTED;
  if (status.phase != PHASE_IN_PROGRESS ||
      (status.verb != VERB_CREATE && status.verb != VERB_UPDATE))
    return true;
  if (!passes_preview(exchange, error) || !stop(exchange, STOP_TO_SUPERSEDE, &result, error))
    return false;
  if (result == STOP_UNSUPPORTED ||
      !stack_await_idle(exchange->engine, value_text(exchange->view.root->row.name),
                        SECONDS_TO_STOP, NULL))
    cancel(exchange, NULL); /* it may have ended by now */
  return await_writer(exchange, SECONDS_TO_STOP, error);
}

bool update_stack(Exchange *exchange, GError **error) {
  g_auto(Submission) submission = {0};
  return supersede(exchange, error) && require_idle(exchange, error) &&
         submission_read(&submission, exchange, SUBMIT_UPDATE, error) &&
         run_and_accept(&submission, exchange, COMMAND_DEPLOY, 202, error);
}

/* As in Heat, a delete cancels whatever is in progress. */
bool delete_stack(Exchange *exchange, GError **error) {
  g_auto(Submission) submission = {0};
  if (exchange->view.stack->owner) /* a nested stack's delete must not cancel its root */
    return require_idle(exchange, error) && submission_target_nested(&submission, exchange) &&
           run_and_accept(&submission, exchange, COMMAND_DESTROY, 204, error);
  if (!submission_target(&submission, exchange, error))
    return false;
  if (status_is(root_status(exchange), VERB_DELETE, PHASE_IN_PROGRESS))
    return reply(exchange, 204, NULL);
  if (root_status(exchange).phase == PHASE_IN_PROGRESS)
    cancel(exchange, NULL); /* it may have ended by now */
  return (!exchange->view.has_writer || await_writer(exchange, SECONDS_TO_STOP, error)) &&
         submission_target(&submission, exchange, error) &&
         run_and_accept(&submission, exchange, COMMAND_DESTROY, 204, error);
}

static bool run_on_idle(Exchange *exchange, Command command, GError **error) {
  g_auto(Submission) submission = {.request.checks_health = command == COMMAND_REFRESH};
  return require_idle(exchange, error) && submission_target(&submission, exchange, error) &&
         run_and_accept(&submission, exchange, command, 200, error);
}

/* The reply waits for the rollback to begin, unless the update is slow to stop, because a client
 * that saw the failure in between would take it for the outcome. */
static bool roll_back(Exchange *exchange, const char *name, GError **error) {
  Acceptance acceptance = {exchange, name, 200};
  Request request = {.command = COMMAND_ROLLBACK,
                     .stack = name,
                     .by = BY_API,
                     .cancel = exchange->child->cancel,
                     .observer = {.begun = accept_request, .data = &acceptance}};
  g_auto(Outcome) outcome = {0};
  if (!stack_await_idle(exchange->engine, name, SECONDS_TO_AWAIT_UNLOCK, NULL))
    accept_request(&acceptance, NULL);
  return stack_await_idle(exchange->engine, name, SECONDS_TO_AWAIT_ROLLBACK, error) &&
         operation_run(exchange->engine, &request, &outcome, error);
}

static bool cancel_stack(Exchange *exchange, bool rolls_back, GError **error) {
  g_auto(Submission) submission = {0};
  Status status = root_status(exchange);
  g_autoptr(Value) options = stack_view_options(&exchange->view, error);
  if (!options || !submission_target(&submission, exchange, error))
    return false;
  const char *name = submission.request.stack;
  if (status.phase != PHASE_IN_PROGRESS ||
      !(status.verb == VERB_UPDATE || (status.verb == VERB_CREATE && !rolls_back)))
    return refuse(error, FAULT_NOT_SUPPORTED, "the stack %s is %s, and only %s can be cancelled",
                  name, status_name(status), rolls_back ? "an update" : "a create or an update");
  StopResult result = STOP_UNSUPPORTED;
  if (!rolls_back && !stop(exchange, STOP_TO_CANCEL, &result, error))
    return false;
  if (result == STOP_ASKED) /* asking again cuts the running steps short */
    return reply(exchange, 200, value_null());
  if (!rolls_back && value_is_true(value_get(options, "rollback")))
    return refuse(error, FAULT_NOT_SUPPORTED,
                  "the operation on %s began with rollback enabled, so cancelling rolls it back",
                  name);
  return cancel(exchange, error) && (!rolls_back || roll_back(exchange, name, error)) &&
         reply(exchange, 200, value_null());
}

bool take_action(Exchange *exchange, GError **error) {
  enum { CHECK, CANCEL_UPDATE, CANCEL_WITHOUT_ROLLBACK, SUSPEND, RESUME };
  static const char *const actions[] = {"check",   "cancel_update", "cancel_without_rollback",
                                        "suspend", "resume",        NULL};
  const Value *body = exchange->body;
  int action = body->length == 1 ? text_index(actions, value_key(body, 0)) : -1;
  if (action < 0)
    return refuse(error, FAULT_BAD_REQUEST,
                  "the body must have one key: check, suspend, resume, cancel_update or "
                  "cancel_without_rollback");
  if (action == CANCEL_UPDATE || action == CANCEL_WITHOUT_ROLLBACK)
    return cancel_stack(exchange, action == CANCEL_UPDATE, error);
  return run_on_idle(exchange,
                     action == CHECK     ? COMMAND_REFRESH
                     : action == SUSPEND ? COMMAND_SUSPEND
                                         : COMMAND_RESUME,
                     error);
}

bool mark_resource(Exchange *exchange, GError **error) {
  const Value *mark = value_get(exchange->body, "mark_unhealthy");
  const Value *given = value_get(exchange->body, "resource_status_reason");
  bool is_unhealthy = false;
  if (value_is_absent(mark))
    return refuse(error, FAULT_BAD_REQUEST, "the body needs mark_unhealthy");
  if (!check_keys(exchange->body, "mark_unhealthy resource_status_reason", "the body", error) ||
      !read_flag(mark, "mark_unhealthy", &is_unhealthy, error) || !require_idle(exchange, error))
    return false;
  const Instance *instance = exchange_identify_resource(exchange, error);
  g_autoptr(Value) reason =
      given && value_is_truthy(given)
          ? text_plain(given)
          : value_string(is_unhealthy ? "marked unhealthy" : "marked healthy");
  stack_view_detach(&exchange->view);
  return instance &&
         instance_mark_unhealthy(exchange->engine->store, instance, is_unhealthy, reason, BY_API,
                                 error) &&
         reply(exchange, 200, value_null());
}
