/* Software configs and deployments. Those that belong to a stack are read-only. */
#include "api/handlers.h"

#include "api/listing.h"
#include "base/error.h"
#include "base/text.h"
#include "base/uuid.h"
#include "core/guests/configs.h"
#include "db/messages.h"

static Store *store_of(const Exchange *exchange) { return exchange->engine->store; }

/* Ends the transaction, and takes `result`, which is NULL after an error. */
static bool commit_and_reply(Exchange *exchange, const char *key, Value *result, GError **error) {
  g_autoptr(Value) held = result;
  return store_end(store_of(exchange), result, error) &&
         (key ? reply_with(exchange, key, g_steal_pointer(&held)) : reply(exchange, 204, NULL));
}

/* `keys` are separated by blanks. */
static bool check_kinds(const Value *body, const char *keys, ValueKind kind, const char *wanted,
                        GError **error) {
  g_auto(GStrv) names = g_strsplit(keys, " ", -1);
  for (char **name = names; *name; name++) {
    const Value *value = value_get(body, *name);
    if (value_is_absent(value))
      continue;
    if (value->kind != kind)
      return refuse(error, FAULT_BAD_REQUEST, "%s must be %s, not %s", *name, wanted,
                    text_kind(value));
    if (kind == VALUE_STRING && strlen(value_text(value)) < value->length)
      return refuse(error, FAULT_BAD_REQUEST, "%s cannot hold a NUL character", *name);
  }
  return true;
}

static Value *config_in_brief(const Value *config) {
  return value_map_without(config,
                           (const char *const[]){"config", "inputs", "outputs", "options", NULL});
}

static Value *deployment_as_shown(const Value *deployment) {
  return value_map_without(deployment, (const char *const[]){"config", NULL});
}

static Value *find_deployments(const Exchange *exchange, const char *id, const char *server,
                               GError **error) {
  return store_find_messages(store_of(exchange),
                             (MessageKey){MESSAGE_DEPLOYMENT, ANY_SUBJECT, id, server}, error);
}

/* The first deployment that uses the config, or null. */
static Value *find_deployment_using(const Exchange *exchange, const char *config_id,
                                    GError **error) {
  g_autoptr(Value) deployments = find_deployments(exchange, NULL, NULL, error);
  for (size_t i = 0; i < value_count(deployments); i++)
    if (value_is_text(value_get(value_item(deployments, i), "config_id"), config_id))
      return value_ref(value_item(deployments, i));
  return deployments ? value_null() : NULL;
}

bool list_configs(Exchange *exchange, GError **error) {
  static const SortAlias aliases[] = {{0}};
  g_auto(Paging) paging = {0};
  g_autoptr(Value) configs = paging_read(&paging, exchange, aliases, error)
                                 ? config_list(store_of(exchange), error)
                                 : NULL;
  g_autoptr(Value) brief = configs ? value_with_each(configs, config_in_brief) : NULL;
  return brief && reply_with(exchange, "software_configs", listing_page(brief, &paging, error));
}

static bool check_variables(const Value *body, const char *key, const char *known, GError **error) {
  const Value *variables = value_get(body, key);
  for (size_t i = 0; i < value_count(variables); i++) {
    if (!value_is(value_get(value_item(variables, i), "name"), VALUE_STRING))
      return refuse(error, FAULT_BAD_REQUEST, "each of the %s must be a map with a name", key);
    if (!check_keys(value_item(variables, i), known, key, error))
      return false;
  }
  return true;
}

bool create_config(Exchange *exchange, GError **error) {
  const Value *body = exchange->body;
  if (!check_keys(body, "name group config inputs outputs options", "the body", error) ||
      !check_kinds(body, "name group", VALUE_STRING, "a string", error) ||
      !check_kinds(body, "inputs outputs", VALUE_LIST, "a list", error) ||
      !check_kinds(body, "options", VALUE_MAP, "a map", error) ||
      !check_variables(body, "inputs", "name description type default replace_on_change value",
                       error) ||
      !check_variables(body, "outputs", "name description type error_output", error) ||
      !store_begin(store_of(exchange), true, error))
    return false;
  g_autoptr(Value) id = uuid_new();
  g_autoptr(Value) config = config_complete(body, id, now_milliseconds());
  bool ok = store_put_message(store_of(exchange),
                              (MessageKey){MESSAGE_CONFIG, 0, value_text(id), NULL}, config, error);
  return commit_and_reply(exchange, "software_config", ok ? value_ref(config) : NULL, error);
}

/* Also finds the derived config of a stack's deployment. */
bool show_config(Exchange *exchange, GError **error) {
  g_autoptr(Value) id = value_string(exchange->names[0]);
  g_autoptr(Value) deployment = find_deployment_using(exchange, exchange->names[0], error);
  return deployment &&
         reply_with(exchange, "software_config",
                    value_get(deployment, "config") ? value_ref(value_get(deployment, "config"))
                                                    : config_find(store_of(exchange), id, error));
}

/* Finds an object that was created through the API. `other` (nullable) is a stack's object with
 * that id, which is refused. */
static Value *find_made_by_api(const Exchange *exchange, const char *kind, const Value *other,
                               GError **error) {
  const char *id = exchange->names[0];
  g_autoptr(Value) found =
      store_find_messages(store_of(exchange), (MessageKey){kind, 0, id, NULL}, error);
  if (value_count(found))
    return value_ref(value_item(found, 0));
  if (found && value_count(other))
    refuse(error, FAULT_NOT_SUPPORTED,
           "the software %s %s belongs to a stack; update the stack to change it", kind, id);
  else if (found)
    refuse(error, FAULT_NO_PART, "there is no software %s %s", kind, id);
  return NULL;
}

static Value *remove_config(const Exchange *exchange, GError **error) {
  g_autoptr(Value) id = value_string(exchange->names[0]);
  g_autoptr(Value) any = config_find(store_of(exchange), id, NULL);
  g_autoptr(Value) config = find_made_by_api(exchange, MESSAGE_CONFIG, any, error);
  g_autoptr(Value) deployment =
      config ? find_deployment_using(exchange, exchange->names[0], error) : NULL;
  if (value_count(deployment))
    return fail_null(error, ERROR_INVALID, "the software deployment %s still uses it",
                     value_text(value_get(deployment, "id")));
  return deployment && store_delete_messages(
                           store_of(exchange),
                           (MessageKey){MESSAGE_CONFIG, 0, exchange->names[0], NULL}, error)
             ? value_null()
             : NULL;
}

bool delete_config(Exchange *exchange, GError **error) {
  return store_begin(store_of(exchange), true, error) &&
         commit_and_reply(exchange, NULL, remove_config(exchange, error), error);
}

bool list_deployments(Exchange *exchange, GError **error) {
  const Value *server = query_get(exchange, "server_id");
  g_autoptr(Value) found =
      find_deployments(exchange, NULL, server ? value_text(server) : NULL, error);
  g_auto(Builder) list = {0};
  for (size_t i = 0; i < value_count(found); i++)
    builder_add(&list, deployment_as_shown(value_item(found, i)));
  return found && reply_with(exchange, "software_deployments", builder_list(&list));
}

bool show_deployment(Exchange *exchange, GError **error) {
  g_autoptr(Value) found = find_deployments(exchange, exchange->names[0], NULL, error);
  if (found && !found->length)
    return refuse(error, FAULT_NO_PART, "there is no software deployment %s", exchange->names[0]);
  return found &&
         reply_with(exchange, "software_deployment", deployment_as_shown(value_item(found, 0)));
}

bool show_deployed_configs(Exchange *exchange, GError **error) {
  return reply_with(exchange, "metadata",
                    config_list_deployed(store_of(exchange), exchange->names[0], error));
}

/* Only a run, which has the cloud's credentials, writes to Swift. */
static bool check_server(const Exchange *exchange, const Value *id, GError **error) {
  g_auto(ResourceRow) server = {0};
  return guest_find_server(store_of(exchange), id, &server, error) &&
         (value_is_absent(value_get(server.guest, "mailbox")) ||
          refuse(error, FAULT_NOT_SUPPORTED,
                 "that server polls Swift, so only a stack can deploy to it"));
}

/* Stores `before` with what the body changes. */
static Value *put_deployment(const Exchange *exchange, const Value *before, GError **error) {
  const Value *body = exchange->body;
  g_auto(Builder) fields = {0};
  builder_extend(&fields, before);
  for (size_t i = 0; i < body->length; i++)
    if (!value_is_absent(value_item(body, i)) && value_lookup(before, value_key(body, i)))
      builder_put(&fields, value_key(body, i), value_ref(value_item(body, i)));
  g_autoptr(Value) merged = builder_map(&fields);
  const Value *server = value_get(merged, "server_id"), *config_id = value_get(merged, "config_id");
  if (!check_kinds(body, "config_id server_id action status status_reason", VALUE_STRING,
                   "a string", error) ||
      !check_kinds(body, "input_values output_values", VALUE_MAP, "a map", error))
    return NULL;
  if (value_is_absent(server) || value_is_absent(config_id))
    return fail_null(error, ERROR_INVALID, "the body needs a config_id and a server_id");
  Value *config = check_server(exchange, server, error)
                      ? config_find(store_of(exchange), config_id, error)
                      : NULL;
  if (!config)
    return NULL;
  builder_extend(&fields, merged);
  builder_set(&fields, "config", config);
  builder_set(&fields, "updated_time", text_time(now_milliseconds()));
  g_autoptr(Value) deployment = builder_map(&fields);
  MessageKey key = {MESSAGE_DEPLOYMENT, 0, value_text(value_get(merged, "id")), value_text(server)};
  return store_put_message(store_of(exchange), key, deployment, error)
             ? deployment_as_shown(deployment)
             : NULL;
}

bool create_deployment(Exchange *exchange, GError **error) {
  g_autoptr(Value) blank =
      value_map_of("id", uuid_new(), "server_id", NULL, "config_id", NULL, "action",
                   value_string("INIT"), "status", value_string("COMPLETE"), "status_reason",
                   value_string(""), "input_values", value_empty_map(), "output_values", NULL,
                   "creation_time", text_time(now_milliseconds()), NULL);
  return check_keys(
             exchange->body,
             "config_id server_id input_values action status status_reason stack_user_project_id",
             "the body", error) &&
         store_begin(store_of(exchange), true, error) &&
         commit_and_reply(exchange, "software_deployment", put_deployment(exchange, blank, error),
                          error);
}

static Value *find_deployment_made_by_api(const Exchange *exchange, GError **error) {
  g_autoptr(Value) any = find_deployments(exchange, exchange->names[0], NULL, error);
  return any ? find_made_by_api(exchange, MESSAGE_DEPLOYMENT, any, error) : NULL;
}

bool update_deployment(Exchange *exchange, GError **error) {
  if (!check_keys(exchange->body,
                  "config_id input_values output_values action status status_reason", "the body",
                  error) ||
      !store_begin(store_of(exchange), true, error))
    return false;
  g_autoptr(Value) before = find_deployment_made_by_api(exchange, error);
  return commit_and_reply(exchange, "software_deployment",
                          before ? put_deployment(exchange, before, error) : NULL, error);
}

bool delete_deployment(Exchange *exchange, GError **error) {
  if (!store_begin(store_of(exchange), true, error))
    return false;
  g_autoptr(Value) own = find_deployment_made_by_api(exchange, error);
  bool ok = own && store_delete_messages(
                       store_of(exchange),
                       (MessageKey){MESSAGE_DEPLOYMENT, 0, exchange->names[0], NULL}, error);
  return commit_and_reply(exchange, NULL, ok ? value_null() : NULL, error);
}
