/* The handles of wait conditions: where guests send their signals. */
#include "base/json.h"
#include "core/guests/credential.h"
#include "core/guests/step.h"
#include "core/guests/swift.h"

#define FLAGS (HEARTH_TYPE_TRACELESS | HEARTH_TYPE_REPLACE_FAILED)

static Value *open_mailbox(HearthCall *call) {
  step_keep(call, "mailbox", swift_own_mailbox(call));
  return step_record(call) ? swift_share(call, step_kept(call, "mailbox"), "signal", "PUT", true)
                           : NULL;
}

static void close_mailbox(HearthCall *call) { swift_delete(call, step_kept(call, "mailbox")); }

static void offer_token(HearthCall *call) {
  g_autoptr(Value) token = credential_token(call);
  g_autoptr(Value) endpoint = credential_endpoint(call);
  step_set_attribute(call, "token", value_ref(token));
  step_set_attribute(call, "endpoint", value_ref(endpoint));
  step_set_attribute(
      call, "curl_cli",
      secret_text(g_strdup_printf("curl -i -X POST -H 'X-Auth-Token: %s' -H 'Content-Type: "
                                  "application/json' -H 'Accept: application/json' %s",
                                  value_text(token), value_text(endpoint))));
}

static void check_handle(HearthCall *call) {
  step_check_transport(call, step_property(call, "signal_transport"));
}

static void create_handle(HearthCall *call) {
  const Value *transport = step_property(call, "signal_transport");
  g_autoptr(Value) url = NULL;
  step_keep(call, "takes", value_string(TAKES_HEAT_SIGNALS));
  if (value_is_text(transport, "TEMP_URL_SIGNAL"))
    url = open_mailbox(call);
  else if (!value_is_text(transport, "NO_SIGNAL") && !credential_issue(call))
    return;
  else if (value_is_text(transport, "TOKEN_SIGNAL"))
    offer_token(call);
  else if (!value_is_text(transport, "NO_SIGNAL"))
    url = credential_url(call, URL_WAIT_CONDITION);
  g_autoptr(Value) signal =
      url ? value_map_of("alarm_url", value_ref(url), NULL) : value_empty_map();
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, signal, JSON_SPACED);
  step_set_attribute(call, "signal", value_derived(value_string_from(text), signal));
}

const HearthType wait_handle_type = {
    .size = sizeof(HearthType),
    .flags = FLAGS,
    .name = "OS::Heat::WaitConditionHandle",
    .summary = "Takes the signals that a wait condition waits for",
    .schema = "properties:\n"
              "  signal_transport:\n"
              "    type: string\n"
              "    default: TOKEN_SIGNAL\n"
              "    constraints:\n"
              "      - allowed_values:\n"
              "          [TOKEN_SIGNAL, CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, "
              "ZAQAR_SIGNAL]\n"
              "attributes:\n"
              "  token: {description: For X-Auth-Token; only with TOKEN_SIGNAL.}\n"
              "  endpoint: {description: Where to send the token.}\n"
              "  curl_cli: {description: A command that sends a signal with the token.}\n"
              "  signal: {description: JSON with the alarm_url of the other transports.}\n",
    .check = check_handle,
    .create = create_handle,
    .destroy = close_mailbox,
};

static void create_aws_handle(HearthCall *call) {
  step_keep(call, "takes", value_string(TAKES_AWS_SIGNALS));
  if (credential_issue(call))
    value_replace(&call->resource->fields[HEARTH_FIELD_REFERENCE],
                  credential_url(call, URL_WAIT_CONDITION));
}

const HearthType aws_wait_handle_type = {
    .size = sizeof(HearthType),
    .flags = FLAGS,
    .name = "AWS::CloudFormation::WaitConditionHandle",
    .summary = "Takes the signals of cfn-signal; its reference is their URL",
    .create = create_aws_handle,
};

static void plan_renewal(HearthCall *call) {
  if (call->resource->fields[HEARTH_FIELD_OLD_PROPERTIES])
    call->resource->decisions = value_map_of("url", value_integer(HEARTH_CHANGE_REPLACE), NULL);
}

const HearthType update_wait_handle_type = {
    .size = sizeof(HearthType),
    .flags = FLAGS | HEARTH_TYPE_WHOLE_PLAN,
    .name = "OS::Heat::UpdateWaitConditionHandle",
    .summary = "As AWS::CloudFormation::WaitConditionHandle, but each deployment replaces it",
    .plan = plan_renewal,
    .create = create_aws_handle,
};

static void create_swift_handle(HearthCall *call) {
  step_keep(call, "takes", value_string(TAKES_HEAT_SIGNALS));
  g_autoptr(Value) url = open_mailbox(call);
  if (!url)
    return;
  resource_call_give(call->resource, HEARTH_FIELD_REFERENCE, url);
  step_set_attribute(call, "token", value_string(""));
  step_set_attribute(call, "endpoint", value_ref(url));
  step_set_attribute(call, "curl_cli",
                     secret_text(g_strdup_printf("curl -i -X PUT '%s'", value_text(url))));
}

const HearthType swift_handle_type = {
    .size = sizeof(HearthType),
    .flags = FLAGS,
    .name = "OS::Heat::SwiftSignalHandle",
    .summary = "Takes signals in Swift, so that no listener is needed",
    .schema = "attributes:\n"
              "  token: {description: Always empty.}\n"
              "  endpoint: {description: A temporary URL to PUT signals to.}\n"
              "  curl_cli: {description: A command that sends a signal.}\n",
    .create = create_swift_handle,
    .destroy = close_mailbox,
};
