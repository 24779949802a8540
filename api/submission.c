#include "api/submission.h"

#include "base/error.h"
#include "base/text.h"
#include "templates/request_input.h"

#include <string.h>

#define INPUT_KEYS "template environment environment_files files parameters"
#define OPTION_KEYS " stack_name tags timeout_mins disable_rollback"
#define KIND(kind) (1U << VALUE_##kind)

enum { LONGEST_TAG = 80, MOST_PROBLEMS = 50 };

void submission_clear(Submission *submission) {
  outcome_clear(&submission->outcome);
  g_clear_pointer(&submission->input, input_free);
  value_unref(submission->targets);
}

static bool check_body(const Value *body, Purpose purpose, GError **error) {
  static const char *const keys[] = {[SUBMIT_VALIDATE] = INPUT_KEYS,
                                     [SUBMIT_CREATE] = INPUT_KEYS OPTION_KEYS,
                                     [SUBMIT_UPDATE] = INPUT_KEYS OPTION_KEYS
                                     " id existing clear_parameters converge"};
  static const struct {
    const char *key, *what;
  } lacking[] = {{"template_url", "fetching a template from a URL; send the template itself"},
                 {"files_container", "files from an object store; send them under files"},
                 {"adopt_stack_data", "adopting a stack; see \"hearth import\""}};
  static const struct {
    const char *key, *wanted;
    unsigned kinds;
  } shapes[] = {{"stack_name", "a string", KIND(STRING)},
                {"template", "a map or a string", KIND(MAP) | KIND(STRING)},
                {"environment", "a map or a string", KIND(MAP) | KIND(STRING)},
                {"environment_files", "a list", KIND(LIST)},
                {"files", "a map", KIND(MAP)},
                {"parameters", "a map", KIND(MAP)},
                {"clear_parameters", "a list", KIND(LIST)},
                {"tags", "a list or a string", KIND(LIST) | KIND(STRING)}};
  for (size_t i = 0; i < G_N_ELEMENTS(lacking); i++)
    if (!value_is_absent(value_get(body, lacking[i].key)))
      return refuse(error, FAULT_NOT_IMPLEMENTED, "hearth does not offer %s", lacking[i].what);
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    const Value *given = value_get(body, shapes[i].key);
    if (!value_is_absent(given) && !(shapes[i].kinds & 1U << given->kind))
      return refuse(error, FAULT_BAD_REQUEST, "%s must be %s, not %s", shapes[i].key,
                    shapes[i].wanted, text_kind(given));
  }
  return check_keys(body, keys[purpose], "the body", error);
}

static const Value *present(const Value *map, const char *key) {
  return value_is_absent(value_get(map, key)) ? NULL : value_get(map, key);
}

static Value *read_tags(const Value *given, GError **error) {
  g_autoptr(Value) tags = given->kind == VALUE_STRING ? text_split(given, ',') : value_ref(given);
  for (size_t i = 0; i < tags->length; i++) {
    const Value *tag = value_item(tags, i);
    if (tag->kind != VALUE_STRING || memchr(value_text(tag), ',', tag->length) ||
        g_utf8_strlen(value_text(tag), tag->length) > LONGEST_TAG) {
      refuse(error, FAULT_BAD_REQUEST, "a tag is a string of up to %d characters, without a comma",
             LONGEST_TAG);
      return NULL;
    }
  }
  return g_steal_pointer(&tags);
}

/* Options that are not given keep their `earlier` values, but only a PATCH keeps the tags. */
static bool read_options(Submission *submission, const Value *body, const Value *earlier,
                         bool amends, GError **error) {
  const Value *given_tags = present(body, "tags");
  bool disables_rollback = !value_is_true(value_get(earlier, "rollback"));
  uint64_t minutes = 0;
  if (!read_flag(value_get(body, "disable_rollback"), "disable_rollback", &disables_rollback,
                 error) ||
      !read_count(value_get(earlier, "timeout_mins"), "timeout_mins", &minutes, error) ||
      !read_count(value_get(body, "timeout_mins"), "timeout_mins", &minutes, error))
    return false;
  g_autoptr(Value) tags = given_tags ? read_tags(given_tags, error)
                          : amends   ? value_ref(value_get(earlier, "tags"))
                                     : NULL;
  if (given_tags && !tags)
    return false;
  g_auto(Builder) options = {0};
  if (value_count(tags))
    builder_set(&options, "tags", value_ref(tags));
  if (minutes)
    builder_set(&options, "timeout_mins", value_integer((int64_t)minutes));
  if (!disables_rollback)
    builder_set(&options, "rollback", value_boolean(true));
  value_replace(&submission->input->options, options.count ? builder_map(&options) : NULL);
  submission->request.rollback = !disables_rollback;
  submission->request.timeout = 60.0 * (double)minutes;
  return true;
}

static void target_root(Submission *submission, const Exchange *exchange) {
  const StackRow *root = &exchange->view.root->row;
  submission->revision = (StackRevision){root->uuid, root->revision};
  submission->request.revision = &submission->revision;
  submission->request.stack = value_text(root->name);
}

bool submission_target(Submission *submission, const Exchange *exchange, GError **error) {
  target_root(submission, exchange);
  return !exchange->view.stack->owner ||
         refuse(error, FAULT_NOT_SUPPORTED, "a nested stack changes only through its root, %s",
                submission->request.stack);
}

bool submission_target_nested(Submission *submission, const Exchange *exchange) {
  g_autofree char *path = instance_path(exchange->view.stack->owner);
  target_root(submission, exchange);
  /* The history shows a list of targets, but its items are globs. A map's keys are literal. */
  submission->targets = strpbrk(path, "*?[\\") ? value_map_of(path, value_boolean(true), NULL)
                                               : value_list((Value *[]){value_string(path)}, 1);
  submission->request.options.targets = submission->targets;
  return true;
}

static bool report_existing(const char *name, GError **error) {
  return refuse(error, FAULT_STACK_EXISTS, "the stack %s exists already", name);
}

/* The revision stays empty, so that the engine refuses if the stack is created concurrently. */
static bool target_new_stack(Submission *submission, const Exchange *exchange, GError **error) {
  const Value *name = present(exchange->body, "stack_name");
  g_auto(StackRow) existing = {0};
  if (!name || strlen(value_text(name)) < name->length)
    return refuse(error, FAULT_BAD_REQUEST, "the body needs a stack_name");
  submission->request.stack = value_text(name);
  submission->request.revision = &submission->revision;
  return store_one(exchange->engine->store, QUERY_ROOT_NAMED, 0, name, &existing, error) &&
         (!existing.id || report_existing(value_text(name), error));
}

static bool read_input(Submission *submission, const Exchange *exchange, bool amends,
                       GError **error) {
  const Value *body = exchange->body;
  RequestInput request = {.template_document = present(body, "template"),
                          .environment = present(body, "environment"),
                          .environment_keys = present(body, "environment_files"),
                          .files = present(body, "files"),
                          .parameters = present(body, "parameters"),
                          .cleared = present(body, "clear_parameters")};
  if (!amends && !request.template_document)
    return refuse(error, FAULT_BAD_REQUEST, "the body needs a template");
  submission->request.input = submission->input =
      amends ? input_load(exchange->engine->store, exchange->view.root->row.input_id, error)
             : input_new_for_request();
  return submission->input &&
         input_amend(submission->input, &request, engine_limits(exchange->engine), error);
}

bool submission_read(Submission *submission, const Exchange *exchange, Purpose purpose,
                     GError **error) {
  const Value *body = exchange->body;
  bool amends = !strcmp(exchange->request->method, "PATCH");
  submission->request.stack = "stack";
  if (!check_body(body, purpose, error) ||
      !read_flag(value_get(body, "existing"), "existing", &amends, error) ||
      !read_flag(value_get(body, "converge"), "converge", &submission->request.options.refresh,
                 error) ||
      (purpose == SUBMIT_CREATE && !target_new_stack(submission, exchange, error)) ||
      (purpose == SUBMIT_UPDATE && !submission_target(submission, exchange, error)))
    return false;
  g_autoptr(Value) earlier =
      purpose == SUBMIT_UPDATE ? stack_view_options(&exchange->view, error) : value_empty_map();
  return earlier && read_input(submission, exchange, amends, error) &&
         read_options(submission, body, earlier, amends, error);
}

static Fault fault_of_problem(Problem problem) {
  return problem == PROBLEM_MISSING_PARAMETER   ? FAULT_MISSING_PARAMETER
         : problem == PROBLEM_UNKNOWN_PARAMETER ? FAULT_UNKNOWN_PARAMETER
         : problem == PROBLEM_UNKNOWN_RESOURCE  ? FAULT_BAD_REFERENCE
                                                : FAULT_INVALID_STACK;
}

/* Heat reports only the first problem, so that one decides the error's type. */
static bool report_problems(Diagnostics *diagnostics, const GError *summary, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  Fault fault = FAULT_INVALID_STACK;
  size_t count = 0;
  bool has_interrupted = false;
  diagnostics_sort(diagnostics);
  for (guint i = 0; i < diagnostics->items->len; i++) {
    const Diagnostic *problem = diagnostics->items->pdata[i];
    if (problem->is_warning || ++count > MOST_PROBLEMS)
      continue;
    if (count == 1)
      fault = fault_of_problem(problem->problem);
    has_interrupted |= problem->problem == PROBLEM_INTERRUPTED;
    g_autofree char *line = diagnostic_line(problem);
    g_string_append_printf(text, "%s%s%s\n", problem->path ? problem->path : "",
                           problem->path ? ": " : "", line);
  }
  if (has_interrupted)
    g_string_append(text, "Through the API, marking the resource unhealthy (mark_unhealthy) takes "
                          "the place of --retry-interrupted.\n");
  return refuse(error, fault, "%s%s", text->str, summary->message);
}

static bool revision_has_changed(const Submission *submission) {
  const StackRevision *found = &submission->outcome.revision;
  return submission->request.revision &&
         !(value_equal(submission->revision.uuid, found->uuid, LIKENESS_TYPED) &&
           submission->revision.number == found->number);
}

bool submission_run(Submission *submission, Exchange *exchange, Command command, GError **error) {
  Request *request = &submission->request;
  g_autoptr(GError) cause = NULL;
  request->command = command;
  request->by = BY_API;
  request->cancel = exchange->child->cancel;
  stack_view_detach(&exchange->view);
  if (operation_run(exchange->engine, request, &submission->outcome, &cause))
    return true;
  if (cause->code == ERROR_REFUSED && revision_has_changed(submission))
    return submission->revision.uuid
               ? refuse(error, FAULT_IN_PROGRESS, "the stack %s has just been changed; try again",
                        request->stack)
               : report_existing(request->stack, error);
  if (cause->code != ERROR_INVALID)
    return fail(error, cause->code, "%s", cause->message);
  return report_problems(exchange->engine->diagnostics, cause, error);
}
