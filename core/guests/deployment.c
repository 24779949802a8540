/* Software deployments. Each action that runs the config is a job, which the row keeps:
 *
 *   id          of the derived config; a guest runs each id once
 *   action, properties, time, stack
 *   url         to which the guest sends its result; null with NO_SIGNAL
 *   is_done     the result has been taken, or will not be
 *
 * A job is durable before the guest can see it, so a run that follows a crash waits for the same
 * one. */
#include "base/json.h"
#include "base/text.h"
#include "base/uuid.h"
#include "core/guests/configs.h"
#include "core/guests/credential.h"
#include "core/guests/derived_config.h"
#include "core/guests/guests.h"
#include "core/guests/publish.h"
#include "core/guests/step.h"
#include "core/guests/swift.h"
#include "core/host/guest_names.h"

static const char *const standard_outputs[] = {"deploy_stdout", "deploy_stderr",
                                               "deploy_status_code", NULL};

static bool is_pending(const Value *job) {
  return value_is(value_get(job, "id"), VALUE_STRING) && !value_is_true(value_get(job, "is_done"));
}

bool guest_has_pending_job(const ResourceRow *row) {
  return is_pending(value_get(row->guest, "job"));
}

static void amend_job(HearthCall *call, const char *key, Value *value) {
  step_keep(call, "job", value_map_set(step_kept(call, "job"), key, value));
}

static Value *find_config(Task *task, const void *id, GError **error) {
  return config_find(task->executor->engine->store, id, error);
}

/* Copies the config into the row, since a replaced config may be deleted before its deployment. */
static void load_source(HearthCall *call) {
  const Value *id = step_property(call, "config");
  if (!id || !id->length)
    step_keep(call, "source", NULL);
  else if (!value_equal(value_get(step_kept(call, "source"), "id"), id, LIKENESS_TYPED))
    step_keep(call, "source", value_ref(step_ask_engine(call, find_config, id)));
  const Value *outputs = value_get(step_kept(call, "source"), "outputs");
  for (size_t i = 0; i < value_count(outputs); i++) {
    const Value *name = value_get(value_item(outputs, i), "name");
    if (!value_lookup(call->resource->fields[HEARTH_FIELD_ATTRIBUTES], name))
      step_set_attribute(call, value_text(name), NULL);
  }
  if (!call->resource->fields[HEARTH_FIELD_ATTRIBUTES])
    resource_call_give(call->resource, HEARTH_FIELD_ATTRIBUTES, value_empty_map());
}

static Value *name_stack(Task *task, G_GNUC_UNUSED const void *data, G_GNUC_UNUSED GError **error) {
  const StackRow *row = &task->instance->stack->row;
  return value_string_take(g_strconcat(value_text(row->name), "/", value_text(row->uuid), NULL));
}

static Value *make_result_url(HearthCall *call, const Value *job_id) {
  const Value *transport = step_property(call, "signal_transport");
  if (value_is_text(transport, "NO_SIGNAL"))
    return NULL;
  if (!value_is_text(transport, "TEMP_URL_SIGNAL"))
    return credential_issue(call) ? credential_url(call, URL_SIGNAL) : NULL;
  step_keep(call, "mailbox", swift_own_mailbox(call));
  return step_record(call)
             ? swift_share(call, step_kept(call, "mailbox"), value_text(job_id), "PUT", false)
             : NULL;
}

static void start_job(HearthCall *call, const Value *action) {
  g_autoptr(Value) id = uuid_new();
  g_autoptr(Value) url = make_result_url(call, id);
  g_autoptr(Value) job =
      value_map_of("id", value_ref(id), "action", value_ref(action), "properties",
                   value_ref(call->resource->fields[HEARTH_FIELD_PROPERTIES]), "time",
                   value_integer(now_milliseconds()), "stack",
                   value_ref(step_ask_engine(call, name_stack, NULL)), "url", value_ref(url), NULL);
  if (call->failure)
    return;
  step_keep(call, "job", value_ref(job));
  step_record(call);
}

static void publish(HearthCall *call, const char *status, const char *reason) {
  const Value *job = step_kept(call, "job");
  const Value *inputs = step_property(call, "input_values");
  Value *config = call->failure ? NULL : derive_config(call, step_kept(call, "source"), job);
  if (!config)
    return;
  g_autoptr(Value) deployment =
      value_map_of("id", value_ref(call->resource->fields[HEARTH_FIELD_PHYSICAL_ID]), "server_id",
                   value_ref(step_property(call, "server")), "config_id",
                   value_ref(value_get(job, "id")), "action", value_ref(value_get(job, "action")),
                   "status", value_string(status), "status_reason", value_string(reason),
                   "input_values", inputs ? value_ref(inputs) : value_empty_map(), "output_values",
                   value_ref(call->resource->fields[HEARTH_FIELD_ATTRIBUTES]), "creation_time",
                   value_ref(value_get(config, "creation_time")), "updated_time",
                   text_time(now_milliseconds()), "config", config, NULL);
  publish_deployment(call, deployment);
}

/* Tells whether the guest has been given work. */
static bool begin(HearthCall *call, const char *verb) {
  const Value *properties = call->resource->fields[HEARTH_FIELD_PROPERTIES];
  g_autoptr(Value) job = value_ref(step_kept(call, "job"));
  bool finishes_create = is_pending(job) && value_is_text(value_get(job, "action"), "CREATE") &&
                         g_str_equal(verb, "UPDATE");
  g_autoptr(Value) action = value_string(finishes_create ? "CREATE" : verb);
  step_keep(call, "takes", value_string(TAKES_RESULTS));
  load_source(call);
  if (is_pending(job) && !(value_equal(value_get(job, "action"), action, LIKENESS_TYPED) &&
                           value_equal(value_get(job, "properties"), properties, LIKENESS_TYPED)))
    amend_job(call, "is_done", value_boolean(true));
  if (!config_runs_at(step_kept(call, "source"), properties, value_text(action)))
    return false;

  ServerKind server = publish_server_kind(call);
  bool is_gone = server == SERVER_UNKNOWN && step_kept(call, "has_seen_server");
  if (g_str_equal(verb, "DELETE") && server == SERVER_POLLS_HEAT)
    call_warn(call, "its server's guest still polls Heat, so its DELETE action is not run");
  if (g_str_equal(verb, "DELETE") &&
      (is_gone || server == SERVER_NOT_POLLING || server == SERVER_POLLS_HEAT))
    return false;
  if (server == SERVER_POLLS_HEAT)
    return call_refuse(call, PROBLEM_FAILED,
                       "its server's guest still polls Heat, and would never see it; give it a new "
                       "server with --replace");
  if (server == SERVER_NOT_POLLING)
    return call_refuse(
        call, PROBLEM_FAILED,
        "its server does not ask for deployments. That needs user_data_format "
        "SOFTWARE_CONFIG, and a signal URL or POLL_TEMP_URL at the time it is created");
  step_keep(call, "has_seen_server", server == SERVER_UNKNOWN ? NULL : value_boolean(true));
  if (!is_pending(step_kept(call, "job")))
    start_job(call, action);
  if (call->failure)
    return false;
  amend_job(call, "must_repeat", value_boolean(server == SERVER_POLLS_SWIFT));
  publish(call, "IN_PROGRESS", "Deploy data available");
  publish_to_swift(call);
  amend_job(call, "published_at", value_float(step_seconds(call)));
  return !call->failure;
}

static const Value *find_result(HearthCall *call, const Value *job) {
  const Value *id = value_get(job, "id");
  const Value *result = value_lookup(step_read_signals(call, task_of(call)->instance->row.id), id);
  const Value *mailbox = step_kept(call, "mailbox");
  const Value *texts = result || !mailbox ? NULL : swift_read(call, mailbox, value_text(id));
  if (!value_count(texts) || !value_item(texts, 0)->length)
    return result;
  const Value *text = value_item(texts, 0);
  result =
      call_keep(call, json_parse(value_text(text), text->length, &call->settings->limits, NULL));
  return value_is(result, VALUE_MAP)
             ? result
             : call_refuse(call, PROBLEM_FAILED, "its result in Swift is no JSON map");
}

/* What the guest prints may repeat a secret that it was given. */
static bool was_given_secret(const HearthCall *call) {
  return value_has_secret(step_kept(call, "source")) ||
         value_has_secret(step_property(call, "input_values"));
}

static void append_end(GString *out, const char *label, const Value *output) {
  const size_t longest = 2000;
  g_autoptr(Value) text = text_plain(output);
  size_t skipped = text->length - MIN(text->length, longest);
  g_autofree char *end =
      g_utf8_make_valid(value_text(text) + skipped, (gssize)(text->length - skipped));
  g_string_append_printf(out, "; %s: %s%s", label, skipped ? "..." : "", g_strchomp(end));
}

/* NULL if it has succeeded. */
static char *describe_failure(const HearthCall *call, const Value *result) {
  const Value *outputs = value_get(step_kept(call, "source"), "outputs");
  const Value *code = value_get(result, "deploy_status_code");
  bool shows = !was_given_secret(call) || call->settings->show_secrets;
  bool has_failed = value_is_truthy(code) && !value_is_text(code, "0");
  g_autoptr(GString) text = g_string_new("the deployment failed on its server");
  if (has_failed && (shows || value_is_number(code)))
    append_end(text, "deploy_status_code", code);
  for (size_t i = 0; i < value_count(outputs); i++) {
    const Value *name = value_get(value_item(outputs, i), "name");
    if (!value_is_true(value_get(value_item(outputs, i), "error_output")) ||
        !value_lookup(result, name))
      continue;
    has_failed = true;
    if (shows)
      append_end(text, value_text(name), value_lookup(result, name));
  }
  if (!shows)
    g_string_append(text,
                    "; it was given a secret, so its output is masked; \"hearth show\" gives it "
                    "with --show-secrets");
  else if (value_is_truthy(value_get(result, "deploy_stderr")))
    append_end(text, "deploy_stderr", value_get(result, "deploy_stderr"));
  return has_failed ? g_string_free(g_steal_pointer(&text), false) : NULL;
}

static void take_output(HearthCall *call, const Value *result, const char *name) {
  const Value *value = value_get(result, name);
  bool is_secret = was_given_secret(call) &&
                   !(g_str_equal(name, "deploy_status_code") && value_is_number(value));
  step_set_attribute(call, name, value ? value_with_secrecy(value, is_secret) : NULL);
}

static void take_result(HearthCall *call, const Value *result) {
  const Value *outputs = value_get(step_kept(call, "source"), "outputs");
  for (const char *const *name = standard_outputs; *name; name++)
    take_output(call, result, *name);
  for (size_t i = 0; i < value_count(outputs); i++) {
    const Value *name = value_get(value_item(outputs, i), "name");
    if (value_lookup(result, name))
      take_output(call, result, value_text(name));
  }
}

static void finish(HearthCall *call, const Value *result) {
  g_autofree char *failure = describe_failure(call, result);
  take_result(call, result);
  if (failure) {
    amend_job(call, "is_done", value_boolean(true));
    step_record(call);
  }
  publish(call, failure ? "FAILED" : "COMPLETE",
          failure ? "Deployment failed" : "Outputs received");
  if (failure)
    call_refuse(call, PROBLEM_FAILED, "%s", failure);
  else if (!call->failure)
    amend_job(call, "is_done", value_boolean(true));
}

/* os-collect-config ignores an object that is less than a second newer than the last one it saw, so
 * publish it again after a second. */
static bool repeats_in_swift(HearthCall *call) {
  const double second = 1.1;
  const Value *job = step_kept(call, "job");
  if (!value_is_true(value_get(job, "must_repeat")))
    return false;
  if (step_seconds(call) < value_to_double(value_get(job, "published_at")) + second)
    return true;
  publish_to_swift(call);
  amend_job(call, "must_repeat", value_boolean(false));
  return false;
}

/* Returns whether the action has finished successfully. */
static bool run_action(HearthCall *call, const char *verb) {
  bool is_first_round = !call->resource->waiting_for;
  if (is_first_round && !begin(call, verb))
    return !call->failure;
  bool must_repeat = repeats_in_swift(call);
  const Value *job = step_kept(call, "job");
  const Value *result = !value_is_absent(value_get(job, "url")) ? find_result(call, job)
                        : must_repeat                           ? NULL
                                                                : value_empty_map();
  if (result) {
    finish(call, result);
  } else if (!call->failure) {
    g_autofree char *server = text_describe(step_property(call, "server"));
    step_wait(call,
              value_string_take(g_strdup_printf("waiting for the server %s to run its %s", server,
                                                value_text(value_get(job, "action")))));
  }
  return result && !call->failure;
}

static void create(HearthCall *call) { run_action(call, "CREATE"); }
static void update(HearthCall *call) { run_action(call, "UPDATE"); }
static void suspend(HearthCall *call) { run_action(call, "SUSPEND"); }
static void resume(HearthCall *call) { run_action(call, "RESUME"); }

static void destroy(HearthCall *call) {
  if (!call->resource->guest || !run_action(call, "DELETE"))
    return;
  swift_delete(call, step_kept(call, "mailbox"));
  swift_delete(call, step_kept(call, "heats_mailbox"));
  publish_deployment(call, NULL);
  publish_to_swift(call);
}

static void check(HearthCall *call) {
  step_check_transport(call, step_property(call, "signal_transport"));
}

static void plan(HearthCall *call) {
  const Value *inputs = value_get(step_kept(call, "source"), "inputs");
  const Value *before =
      value_get(call->resource->fields[HEARTH_FIELD_OLD_PROPERTIES], "input_values");
  const Value *after = step_property(call, "input_values");
  for (size_t i = 0; i < value_count(inputs); i++) {
    const Value *input = value_item(inputs, i), *name = value_get(input, "name");
    if (!value_is_true(value_get(input, "replace_on_change")) ||
        (!value_is(after, VALUE_UNKNOWN) &&
         value_equal(value_lookup(before, name), value_lookup(after, name), LIKENESS_TYPED)))
      continue;
    value_replace(&call->resource->decisions,
                  value_map_of("input_values", value_integer(HEARTH_CHANGE_REPLACE), NULL));
  }
}

#define DEPLOYMENT(type_name, text, more_properties)                                               \
  {                                                                                                \
    .size = sizeof(HearthType), .flags = HEARTH_TYPE_TRACELESS, .name = (type_name),               \
    .summary = (text),                                                                             \
    .schema = "properties:\n"                                                                      \
              "  server: {description: A server's id., type: string, required: "                   \
              "true}\n" DEPLOYMENT_PROPERTIES more_properties "attributes:\n"                      \
              "  deploy_stdout: {}\n"                                                              \
              "  deploy_stderr: {}\n"                                                              \
              "  deploy_status_code: {}\n",                                                        \
    .check = check, .plan = plan, .create = create, .update = update, .destroy = destroy,          \
    .suspend = suspend, .resume = resume                                                           \
  }

const HearthType software_deployment_type =
    DEPLOYMENT(SOFTWARE_DEPLOYMENT_TYPE,
               "Has a server run a config; the config's outputs become attributes", "");
const HearthType structured_deployment_type = DEPLOYMENT(
    STRUCTURED_DEPLOYMENT_TYPE, "As SoftwareDeployment, but fills in get_input in the config",
    STRUCTURED_PROPERTIES);
