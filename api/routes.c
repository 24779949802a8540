#include "api/routes.h"

#include "api/handlers.h"
#include "api/links.h"
#include "api/listing.h"

#include <string.h>

#define STACK_QUERY                                                                                \
  UNFILTERED_STACK_WORDS                                                                           \
  " show_nested id name stack_name status stack_status action "                                    \
  "stack_action stack_status_reason owner_id parent tenant tenant_id username stack_owner "        \
  "stack_user_project_id disable_rollback timeout_mins tags tags_any not_tags not_tags_any"
#define EVENT_QUERY                                                                                \
  PAGING_WORDS "nested_depth resource_name resource_type resource_status resource_action"

/* A table ends with an empty one, and the first that matches counts. */
typedef struct {
  const char *method; /* NULL without a handler */
  const char *path;   /* "*" stands for one segment, and "..." for all that are left */
  Handler *handle;
  const char *words; /* allowed query parameters; without a handler, the missing feature */
} Route;

/* Below /v1/PROJECT. */
static const Route project_routes[] = {
    {"GET", "stacks", list_stacks, STACK_QUERY},
    {"GET", "stacks/detail", list_stacks_in_detail, STACK_QUERY},
    {"POST", "stacks", create_stack, ""},
    {"POST", "stacks/preview", preview_stack, ""},
    {"POST", "validate", validate_template, "show_nested ignore_errors"},
    {"GET", "resource_types", list_types, "name support_status version with_description"},
    {"GET", "resource_types/*", show_type, "with_description"},
    {"GET", "resource_types/*/template", show_type_template, "template_type"},
    {"GET", "template_versions", list_template_versions, ""},
    {"GET", "template_versions/*/functions", list_functions, "with_condition_func"},
    {"GET", "build_info", show_build, ""},
    {"GET", "software_configs", list_configs, "limit marker global_tenant"},
    {"POST", "software_configs", create_config, ""},
    {"GET", "software_configs/*", show_config, ""},
    {"DELETE", "software_configs/*", delete_config, ""},
    {"GET", "software_deployments", list_deployments, "server_id"},
    {"POST", "software_deployments", create_deployment, ""},
    {"GET", "software_deployments/*", show_deployment, ""},
    {"PUT", "software_deployments/*", update_deployment, ""},
    {"DELETE", "software_deployments/*", delete_deployment, ""},
    {"GET", "software_deployments/metadata/*", show_deployed_configs, ""},
    {NULL, "services", NULL, "a list of engine services"},
    {0},
};

/* Below /v1/PROJECT/stacks/NAME/ID. */
static const Route stack_routes[] = {
    {"GET", "", show_stack, "resolve_outputs"},
    {"PUT", "", update_stack, ""},
    {"PATCH", "", update_stack, ""},
    {"DELETE", "", delete_stack, ""},
    {"PUT", "preview", preview_update, "show_nested"},
    {"PATCH", "preview", preview_update, "show_nested"},
    {"POST", "actions", take_action, ""},
    {"GET", "template", show_template, ""},
    {"GET", "environment", show_environment, ""},
    {"GET", "files", show_files, ""},
    {"GET", "outputs", list_outputs, ""},
    {"GET", "outputs/*", show_output, ""},
    {"GET", "events", list_events, EVENT_QUERY},
    {"GET", "resources", list_resources,
     "nested_depth with_detail id name type status action physical_resource_id"},
    {"GET", "resources/*", show_resource, "with_attr"},
    {"PATCH", "resources/*", mark_resource, ""},
    {"GET", "resources/*/metadata", show_metadata, ""},
    {"GET", "resources/*/events", list_events, EVENT_QUERY},
    {"GET", "resources/*/events/*", show_event, ""},
    {"POST", "resources/*/signal", signal_resource, ""},
    {NULL, "snapshots/...", NULL, "snapshots"},
    {NULL, "abandon", NULL, "abandoning a stack"},
    {NULL, "export", NULL, "exporting a stack"},
    {0},
};

static bool matches(const char *path, char **segments, const char **names) {
  g_auto(GStrv) parts = g_strsplit(path, "/", -1);
  size_t i = 0;
  for (; parts[i]; i++) {
    if (!strcmp(parts[i], "..."))
      return true;
    if (!segments[i] || (strcmp(parts[i], "*") != 0 && strcmp(parts[i], segments[i]) != 0))
      return false;
    if (!strcmp(parts[i], "*"))
      *names++ = segments[i];
  }
  return !segments[i];
}

static bool has_path(const Route *routes, char **segments) {
  const char *names[2];
  while (routes->path && !matches(routes->path, segments, names))
    routes++;
  return routes->path;
}

static bool report_no_route(const Exchange *exchange, GError **error) {
  return refuse(error, FAULT_NO_ROUTE, "the API has nothing at %s", exchange->request->target);
}

static bool report_other_methods(Exchange *exchange, const char *methods) {
  g_autoptr(GError) error = NULL;
  refuse(&error, FAULT_METHOD, "this takes %s, not %s", methods, exchange->request->method);
  return reply_headed(exchange, fault_status(error), fault_body(error), "Allow", methods);
}

static bool follow(Exchange *exchange, const Route *routes, char **segments, GError **error) {
  g_autoptr(GString) others = g_string_new(NULL);
  for (const Route *route = routes; route->path; route++) {
    memset(exchange->names, 0, sizeof exchange->names);
    if (!matches(route->path, segments, exchange->names))
      continue;
    if (!route->handle)
      return refuse(error, FAULT_NOT_IMPLEMENTED, "hearth does not offer %s", route->words);
    if (!strcmp(route->method, exchange->request->method))
      return check_keys(exchange->query, route->words, "the query", error) &&
             route->handle(exchange, error);
    g_string_append_printf(others, "%s%s", others->len ? ", " : "", route->method);
  }
  return others->len ? report_other_methods(exchange, others->str)
                     : report_no_route(exchange, error);
}

/* Redirects from a stack's name or id to the canonical URL, which has both. */
static bool redirect(Exchange *exchange, char **rest) {
  const StackRow *row = &exchange->view.stack->row;
  g_autofree char *stack = url_of_stack(exchange, row->name, row->uuid);
  g_autoptr(GString) url = g_string_new(stack);
  for (; *rest; rest++)
    url_append(url, *rest);
  g_string_append(url, exchange->request->target + strcspn(exchange->request->target, "?"));
  return reply_headed(exchange, 302, NULL, "Location", url->str);
}

static bool route_stack(Exchange *exchange, char **segments, GError **error) {
  /* An ARN, which get_resource gives for a nested stack, ends in ":stacks/NAME/ID". */
  bool is_arn = g_str_has_prefix(segments[0], "arn:") && segments[1] && segments[2];
  segments += is_arn;
  bool has_id = segments[1] && !has_path(stack_routes, segments + 1);
  char **rest = segments + 1 + has_id;
  if (!exchange_open_stack(exchange, segments[0], has_id ? segments[1] : NULL, error))
    return false;
  return is_arn || !has_id ? redirect(exchange, rest) : follow(exchange, stack_routes, rest, error);
}

/* As in Heat, GET stacks/detail and POST stacks/preview are routes, not stack names. */
static bool names_a_stack(const Exchange *exchange, char **segments) {
  const char *method = exchange->request->method;
  const char *word = !strcmp(method, "GET") ? "detail" : !strcmp(method, "POST") ? "preview" : "";
  return segments[0] && (segments[1] || strcmp(segments[0], word) != 0);
}

/* Nothing has changed before the first write, so until then the request may die with its client. */
static bool on_write(G_GNUC_UNUSED Store *store, G_GNUC_UNUSED void *data,
                     G_GNUC_UNUSED GError **error) {
  child_outlive_client();
  return true;
}

static bool open_store(Exchange *exchange, GError **error) {
  g_autoptr(GError) cause = NULL;
  bool reads = !strcmp(exchange->request->method, "GET");
  Store *store = engine_store(exchange->engine, reads ? STORE_READ : STORE_WRITE, &cause);
  if (!store)
    return refuse(error, FAULT_UNAVAILABLE, "%s", cause->message);
  store_set_fence(store, on_write, NULL);
  return true;
}

static bool route_request(Exchange *exchange, GError **error) {
  char **segments = exchange->segments;
  if (exchange->request->is_from_guest)
    return open_store(exchange, error) && answer_guest(exchange, error);
  if (g_strcmp0(segments[0], "v1") != 0)
    return list_api_versions(exchange, error);
  if (!segments[1])
    return show_api_version(exchange, error);
  GString *base = g_string_append(g_string_new(exchange->request->origin), "/v1");
  url_append(base, segments[1]);
  exchange->base = g_string_free(base, false);

  segments += 2;
  bool is_of_stacks = !g_strcmp0(segments[0], "stacks");
  if ((is_of_stacks || (segments[0] && g_str_has_prefix(segments[0], "software_"))) &&
      !open_store(exchange, error))
    return false;
  return is_of_stacks && names_a_stack(exchange, segments + 1)
             ? route_stack(exchange, segments + 1, error)
             : follow(exchange, project_routes, segments, error);
}

void routes_answer(Child *child, const HttpRequest *request) {
  g_auto(Exchange) exchange = {.child = child, .engine = child->engine, .request = request};
  g_autoptr(GError) error = NULL;
  g_autofree char *target = target_for_log(request->target);
  CallSettings *settings = &child->engine->config.settings;
  child->engine->stats = (Stats){0};
  if (!settings->signal_url) {
    settings->signal_url = request->origin;
    settings->is_signal_url_assumed = true;
  }
  if (!exchange_parse(&exchange, &error) || !route_request(&exchange, &error)) {
    if (child->pipe < 0 || fault_is_server_error(error))
      child->config->log("%s %s failed: %s", request->method, target, error->message);
    reply(&exchange, fault_status(error), fault_body(error));
  }
  stack_view_detach(&exchange.view);
  g_clear_pointer(&child->engine->store, store_close);
}
