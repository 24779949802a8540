#include "core/takeover/heat_api.h"

#include "base/error.h"
#include "base/text.h"
#include "core/host/cloud.h"

bool heat_api_open(HeatApi *api, Engine *engine, const Value *remembered, GError **error) {
  *api = (HeatApi){engine, cloud_plugin_load(engine->host, error), NULL};
  if (!api->plugin)
    return false;
  g_auto(HearthCall) call;
  call_init(&call, &engine->config.settings, api->plugin, PROBLEM_REFUSED);
  api->binding =
      value_ref(call_run(&call, &(Callback){.evaluate = api->plugin->about.bind,
                                            .value = value_lookup(remembered, api->plugin->name)}));
  return !call.failure || fail(error, ERROR_REFUSED, "%s", call.failure);
}

void heat_api_clear(HeatApi *api) { value_replace(&api->binding, NULL); }

Value *heat_send(const HeatApi *api, const char *method, char *path, Value *body, GError **error) {
  g_autoptr(Value) request =
      value_map_of("action", value_string("heat"), "method", value_string(method), "path",
                   value_string_take(path), "body", body, NULL);
  const char *interruption = budget_interruption(&api->engine->budget);
  if (interruption)
    return fail_null(error, ERROR_FAILED, "%s", interruption);
  g_auto(HearthCall) call;
  call_init(&call, &api->engine->config.settings, api->plugin, PROBLEM_FAILED);
  call.binding = api->binding;
  const Value *answer = cloud_ask(&call, request);
  if (call.failure || !answer)
    return fail_null(error, ERROR_FAILED, "%s",
                     call.failure ? call.failure : "Heat gave no answer");
  return value_with_secrecy(answer, false);
}

Value *heat_get(const HeatApi *api, char *path, const char *key, GError **error) {
  g_autofree char *held = path;
  g_autoptr(Value) answer = heat_send(api, "GET", g_strdup(path), NULL, error);
  if (value_is(answer, VALUE_NULL))
    return fail_null(error, ERROR_NOT_FOUND, "Heat has nothing at /%s", held);
  if (answer && key && !value_get(answer, key))
    return fail_null(error, ERROR_FAILED, "Heat's answer to GET /%s has no \"%s\"", held, key);
  return value_ref(key ? value_get(answer, key) : answer);
}

char *heat_path(const Value *stack, const Value *resource, const char *rest) {
  GString *path = g_string_new("stacks/");
  g_string_append_uri_escaped(path, text_at_key(stack, "name"), NULL, false);
  g_string_append_uri_escaped(g_string_append_c(path, '/'), text_at_key(stack, "id"), NULL, false);
  if (value_is(resource, VALUE_STRING))
    g_string_append_uri_escaped(g_string_append(path, "/resources/"), value_text(resource), NULL,
                                false);
  return g_string_free(g_string_append(path, rest ? rest : ""), false);
}

/* Skips events of other instances of this name, which may have been deleted after this one was
 * made. */
static bool shows_instance(const Value *event, const Value *resource) {
  const char *id = text_at_key(resource, "physical_resource_id");
  return !g_str_has_prefix(text_at_key(event, "resource_status"), "DELETE") &&
         heat_status_is(event, "resource_status", "_COMPLETE") &&
         (!*id || g_str_equal(id, text_at_key(event, "physical_resource_id")));
}

Value *heat_stored_properties(const HeatApi *api, const Value *stack, const Value *resource,
                              GError **error) {
  const Value *name = value_get(resource, "resource_name");
  /* The resource's own list would answer 404 if it is empty. */
  g_autofree char *word = g_uri_escape_string(text_at_key(resource, "resource_name"), NULL, false);
  g_autofree char *query = g_strconcat("/events?sort_dir=desc&limit=50&resource_name=", word, NULL);
  g_autoptr(Value) answer = heat_send(api, "GET", heat_path(stack, NULL, query), NULL, error);
  const Value *events = value_get(answer, "events");
  for (size_t i = 0; i < value_count(events); i++) {
    if (!shows_instance(value_item(events, i), resource))
      continue;
    g_autofree char *id =
        g_uri_escape_string(text_at_key(value_item(events, i), "id"), NULL, false);
    g_autofree char *rest = g_strconcat("/events/", id, NULL);
    g_autoptr(Value) event = heat_get(api, heat_path(stack, name, rest), "event", error);
    const Value *properties = value_get(event, "resource_properties");
    return !event                            ? NULL
           : value_is(properties, VALUE_MAP) ? value_ref(properties)
                                             : value_empty_map();
  }
  return answer ? value_null() : NULL;
}
