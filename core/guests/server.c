/* Servers that ask for deployments: a plugin's, and OS::Heat::DeployedServer. */
#include "core/guests/configs.h"
#include "core/guests/credential.h"
#include "core/guests/guests.h"
#include "core/guests/step.h"
#include "core/guests/swift.h"

static Value *read_metadata(Task *task, G_GNUC_UNUSED const void *data, GError **error) {
  return guest_metadata(task->executor->engine->store, &task->instance->row, error);
}

static Value *text_or_null(const Value *text) {
  return value_is(text, VALUE_STRING) && text->length ? value_ref(text) : NULL;
}

/* In a container that the template names, only the one object is ours. */
static Value *set_up_swift(HearthCall *call, const Value *settings) {
  g_autoptr(Value) container = text_or_null(value_get(settings, "container"));
  g_autoptr(Value) object = text_or_null(value_get(settings, "object"));
  if (!object)
    object = value_ref(call->resource->fields[HEARTH_FIELD_TOKEN]);
  step_keep(call, "object", value_ref(object));
  step_keep(call, "mailbox",
            container
                ? value_map_of("container", value_ref(container), "object", value_ref(object), NULL)
                : swift_own_mailbox(call));
  Value *url = step_record(call)
                   ? swift_share(call, step_kept(call, "mailbox"), value_text(object), "GET", false)
                   : NULL;
  return value_map_of("metadata_url", url, NULL);
}

static void set_up_polling(HearthCall *call, const Value *settings, bool uses_swift) {
  const char *collector = uses_swift ? "request" : "cfn";
  g_autoptr(Value) own = uses_swift               ? set_up_swift(call, settings)
                         : credential_issue(call) ? credential_for_polling(call)
                                                  : NULL;
  g_auto(Builder) collectors = {0};
  builder_extend(&collectors, value_get(settings, "collectors"));
  builder_add(&collectors, value_string(collector));
  builder_add(&collectors, value_string("local"));
  if (!call->failure)
    step_keep(
        call, "collection",
        value_map_of("collectors", builder_list(&collectors), collector, value_ref(own), NULL));
}

static void set_up(HearthCall *call, const Value *settings) {
  bool polls = value_is_text(value_get(settings, "format"), "SOFTWARE_CONFIG");
  bool uses_swift = polls && value_is_text(value_get(settings, "transport"), "POLL_TEMP_URL");
  bool is_in_cloud = call->plugin->path;
  const char *url =
      is_in_cloud && call->settings->is_signal_url_assumed ? NULL : call->settings->signal_url;
  if (!url && !uses_swift)
    return;
  if (polls)
    set_up_polling(call, settings, uses_swift);
  step_keep(call, "metadata_url", url ? value_string_take(g_strconcat(url, "/v1/", NULL)) : NULL);
  step_keep(call, "is_enrolled", call->failure ? NULL : value_boolean(true));
  const Value *metadata =
      step_record(call) && uses_swift ? step_ask_engine(call, read_metadata, NULL) : NULL;
  if (metadata)
    swift_write(call, step_kept(call, "mailbox"), value_text(step_kept(call, "object")), metadata);
}

static void withdraw(HearthCall *call) {
  swift_delete(call, step_kept(call, "mailbox"));
  if (!call->failure)
    value_replace(&call->resource->guest, NULL);
}

const Value *guest_enrol(HearthCall *call, const Value *settings) {
  const char *callback = call->resource->callback_name;
  if (g_str_equal(callback, "destroy"))
    withdraw(call);
  else if (g_str_equal(callback, "create") && !step_kept(call, "is_enrolled"))
    set_up(call, settings);
  const Value *metadata =
      step_kept(call, "is_enrolled") ? step_ask_engine(call, read_metadata, NULL) : NULL;
  return metadata ? call_keep(call, value_map_of("metadata", value_ref(metadata), "metadata_url",
                                                 value_ref(step_kept(call, "metadata_url")), NULL))
                  : NULL;
}

static void check_server(HearthCall *call) {
  step_check_transport(call, step_property(call, "software_config_transport"));
}

Value *deployed_server_settings(const Value *properties) {
  const Value *swift = value_get(properties, "deployment_swift_data");
  return value_map_of("format", value_string("SOFTWARE_CONFIG"), "transport",
                      value_ref(value_get(properties, "software_config_transport")), "container",
                      value_ref(value_get(swift, "container")), "object",
                      value_ref(value_get(swift, "object")), NULL);
}

static void converge_server(HearthCall *call) {
  const Value *name = step_property(call, "name");
  g_autoptr(Value) settings =
      deployed_server_settings(call->resource->fields[HEARTH_FIELD_PROPERTIES]);
  if (!value_equal(settings, step_kept(call, "settings"), LIKENESS_TYPED)) {
    withdraw(call);
    set_up(call, settings);
  }
  if (!step_kept(call, "is_enrolled"))
    call_refuse(call, PROBLEM_REFUSED, NO_LISTENER);
  const Value *metadata = step_ask_engine(call, read_metadata, NULL);
  if (!metadata)
    return;
  step_keep(call, "settings", value_ref(settings));
  step_set_attribute(call, "name",
                     value_ref(name ? name : call->resource->fields[HEARTH_FIELD_NAME]));
  step_set_attribute(call, "os_collect_config",
                     value_ref(value_get(metadata, "os-collect-config")));
}

const HearthType deployed_server_type = {
    .size = sizeof(HearthType),
    .flags = HEARTH_TYPE_TRACELESS,
    .name = "OS::Heat::DeployedServer",
    .summary = "A machine that exists already, and is to ask for deployments",
    .schema =
        "properties:\n"
        "  name: {type: string, update: in_place}\n"
        "  metadata: {description: As in Heat it has no effect., type: map, update: in_place}\n"
        "  software_config_transport:\n"
        "    type: string\n"
        "    default: POLL_SERVER_CFN\n"
        "    update: in_place\n"
        "    constraints:\n"
        "      - allowed_values: [POLL_SERVER_CFN, POLL_SERVER_HEAT, POLL_TEMP_URL, "
        "ZAQAR_MESSAGE]\n"
        "  deployment_swift_data:\n"
        "    update: in_place\n"
        "    fields: {container: {type: string}, object: {type: string}}\n"
        "attributes:\n"
        "  name: {}\n"
        "  os_collect_config: {description: The settings for the machine's os-collect-config.}\n",
    .check = check_server,
    .create = converge_server,
    .update = converge_server,
    .destroy = withdraw,
};
