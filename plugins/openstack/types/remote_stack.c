/* OS::Heat::Stack: a stack behind the orchestration API of this or another region or cloud. The
 * state has its name, which is stored before the create, and the project that it is in. */
#include "plugins/openstack/types/types.h"

/* The secret is JSON: {"auth_type": "v3password", "auth": {"auth_url": ...}}. */
static Value *login_in(Job *job, Value *name) {
  Value *secret = api_get(job, &secrets, text_of(job, resolve(job, &secrets, name, false)));
  Value *login = json(job, text_of(job, secret_payload(job, secret)));
  if (is_going(job) && !given(job, get(job, login, "auth"), "auth_url"))
    fail(job, "credential_secret_id must name a secret that this user can read, and that holds "
              "JSON with auth.auth_url");
  return with(job, get(job, login, "auth"), "auth_type", get(job, login, "auth_type"));
}

static void enter_context(Job *job) {
  Value *context = get(job, job->wanted, "context");
  Value *secret = given(job, context, "credential_secret_id");
  Value *region = given(job, context, "region_name");
  Value *own_region = get(job, session_place(job), "region");
  Value *settings = map_of(job, CA_TEXT_SETTING, given(job, context, "ca_cert"), "insecure",
                           is_true_at(job, context, "insecure") ? string(job, "true") : NULL, NULL);
  if (region && !is_same(job, region, own_region))
    settings = merged(job, settings,
                      map_of(job, "orchestration_region_name", region,
                             "orchestration_endpoint_override", string(job, ""), NULL));
  if (secret)
    settings = merged(job, with(job, login_in(job, secret), "region_name", region), settings);
  if (count(job, settings))
    session_switch(job, settings, !secret);
  Value *project = get(job, session_place(job), "project");
  Value *former = get(job, job->state, "project");
  if (is_going(job) && former && !is_same(job, former, project))
    fail(job, "its stack is in the project %s, but its context now leads to %s; use --replace",
         text_of(job, former), text_of(job, project));
  if (is_going(job))
    job->state = with(job, job->state, "project", project);
}

/* A URL without the stack's name is only redirected, so the stack is looked for in the list. */
static Value *find_stack(Job *job) {
  Value *name = get(job, job->state, "name");
  const char *id = object_id(job);
  Collection named = remote_stacks;
  named.query = name ? print(job, "name=%s", escaped(job, text_of(job, name))) : NULL;
  Value *stack =
      id && *id ? item(job, api_list(job, &remote_stacks, "id", id), 0)
      : name    ? find_by(job, api_list(job, &named, NULL, NULL), "stack_name", text_of(job, name))
                : NULL;
  if (stack)
    host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, unmarked(job, get(job, stack, "id")));
  return stack;
}

static Value *send_about(Job *job, Value *stack, Request request) {
  request.id = text_at(job, stack, "stack_name");
  request.below = escaped(job, id_of(job, stack));
  return api_send(job, &remote_stacks, request);
}

static bool has_ended_in(Job *job, Value *stack, const char *suffix) {
  return g_str_has_suffix(text_at(job, stack, "stack_status"), suffix);
}

static void await_stack(Job *job, Value *stack) {
  if (has_ended_in(job, stack, "_IN_PROGRESS"))
    job_wait(job, print(job, "its stack, which is %s", text_at(job, stack, "stack_status")));
}

static void fail_if_broken(Job *job, Value *stack) {
  if (is_going(job) && has_ended_in(job, stack, "_FAILED"))
    fail(job, "its stack is %s: %s", text_at(job, stack, "stack_status"),
         text_at(job, stack, "stack_status_reason"));
}

static void publish(Job *job, Value *stack) {
  Value *whole = get(job, send_about(job, stack, (Request){.method = "GET"}), remote_stacks.one);
  Value *listed = get(job, whole, "outputs"), *outputs = map_of(job, NULL);
  for (size_t i = 0; i < count(job, listed); i++)
    outputs = with(job, outputs, text_at(job, item(job, listed, i), "output_key"),
                   host->get(job->call, item(job, listed, i), "output_value"));
  if (is_going(job))
    host->set(job->call, HEARTH_FIELD_ATTRIBUTES,
              map_of(job, "stack_name", get(job, whole, "stack_name"), "outputs", outputs, NULL));
}

static void settle(Job *job, Value *stack) {
  await_stack(job, stack);
  fail_if_broken(job, stack);
  publish(job, stack);
}

static Value *definition(Job *job) {
  return with(job, encode(job, job->kind->fields, job->wanted), "disable_rollback",
              json(job, "true"));
}

static Value *new_name(Job *job) {
  g_autofree char *name = g_strdup(text_of(job, default_name(job)));
  return string(job, g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-", '_'));
}

static void create(Job *job) {
  enter_context(job);
  if (is_going(job) && !has(job, job->state, "name")) {
    job->state = with(job, job->state, "name", new_name(job));
    job_record(job);
  }
  api_send(job, &remote_stacks,
           (Request){"POST",
                     .body = with(job, definition(job), "stack_name", get(job, job->state, "name")),
                     .tolerates = MAY_BE_LOST, .once_key = "create"});
  if (is_done(job, "create"))
    set_placeholder_id(job);
  Value *stack = find_stack(job);
  if (stack)
    settle(job, stack);
  else if (is_going(job) && !awaits_lost_request(job))
    fail(job, "its create had no clear answer, and no stack has appeared");
}

/* Heat answers before it begins, so the outcome of the last run may still show. */
static void update(Job *job) {
  enter_context(job);
  Value *stack = find_stack(job);
  if (!stack && is_going(job))
    fail(job, "its stack has vanished; with --refresh, it is made again");
  Value *version = string(job, print(job, "%s %s", text_at(job, stack, "stack_status"),
                                     text_at(job, stack, "updated_time")));
  await_stack(job, stack);
  if (is_going(job) && !is_done(job, "put")) {
    job->progress = with(job, job->progress, "version", version);
    send_about(
        job, stack,
        (Request){"PUT", .body = definition(job), .tolerates = MAY_BE_BUSY, .once_key = "put"});
  }
  if (is_going(job) && is_same(job, version, get(job, job->progress, "version")))
    awaits_lost_request(job);
  settle(job, stack);
}

static void destroy(Job *job) {
  if (!field_of(job, HEARTH_FIELD_PHYSICAL_ID) && !has(job, job->state, "name"))
    return;
  enter_context(job);
  Value *stack = find_stack(job);
  if (!stack)
    return;
  bool is_refused = is_done(job, "delete") && says(job, stack, "stack_status", "DELETE_FAILED");
  if (is_refused && !awaits_lost_request(job)) /* it may be the failure of an earlier delete */
    fail_if_broken(job, stack);
  send_about(job, stack,
             (Request){"DELETE", .tolerates = MAY_BE_GONE | MAY_BE_BUSY, .once_key = "delete"});
  job_wait(job, "its stack to go");
}

/* A stack that has failed is reported as having no template, so that it is updated. */
static void report(Job *job, Value *stack) {
  await_stack(job, stack);
  if (stack)
    publish(job, stack);
  if (is_going(job) && !stack)
    host->missing(job->call);
  else if (is_going(job) && has_ended_in(job, stack, "_FAILED"))
    host->set(job->call, HEARTH_FIELD_PROPERTIES,
              with(job, job->wanted, "template", string(job, "")));
}

static void read_stack(Job *job) {
  job->is_reading = true;
  enter_context(job);
  report(job, find_stack(job));
}

static void recover(Job *job) {
  if (!has(job, job->state, "name")) {
    host->missing(job->call);
    return;
  }
  enter_context(job);
  Value *stack = find_stack(job);
  if (stack || !awaits_lost_request(job))
    report(job, stack);
}

static void plan_stack(Job *job) {
  if (!is_same(job, given(job, get(job, job->old, "context"), "region_name"),
               given(job, get(job, job->wanted, "context"), "region_name")))
    host->decide(job->call, "context", HEARTH_CHANGE_REPLACE);
}

const Kind remote_stack_kind = {
    .name = "OS::Heat::Stack",
    .summary = "A stack that the Heat of this or another region or cloud deploys",
    .lifecycle = &(const Lifecycle){create, update, destroy, read_stack, recover},
    .fields = FIELDS(
        {"template", TEXT, REQUIRED | IN_PLACE}, {"parameters", MAP, IN_PLACE, .fallback = "{}"},
        {"timeout", INTEGER, IN_PLACE, .sent_as = "timeout_mins"},
        {"context", MAP, IN_PLACE | UNSENT,
         .fields = FIELDS({"region_name", TEXT}, {"credential_secret_id", TEXT}, {"ca_cert", TEXT},
                          {"insecure", BOOLEAN, .fallback = "false"})}),
    .attributes = ATTRIBUTES({"stack_name", STABLE}, {"outputs"}),
    .plan = plan_stack,
};
