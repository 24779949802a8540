#include "core/guests/inherit.h"

#include "base/json.h"
#include "core/guests/step.h"

/* A temporary URL ends in /v1/ACCOUNT/CONTAINER/OBJECT. NULL for anything else. */
static Value *mailbox_at(const Value *url) {
  if (!value_is(url, VALUE_STRING))
    return NULL;
  g_auto(GStrv) parts = g_regex_split_simple("/v1/[^/?]+/([^/?]+)/([^?]+)\\?(?=.*temp_url_sig=)",
                                             value_text(url), 0, 0);
  if (g_strv_length(parts) < 3)
    return NULL;
  g_autofree char *container = g_uri_unescape_string(parts[1], NULL);
  g_autofree char *object = g_uri_unescape_string(parts[2], NULL);
  if (!container || !object || !g_utf8_validate(container, -1, NULL) ||
      !g_utf8_validate(object, -1, NULL))
    return NULL;
  return value_map_of("container", value_string(container), "object", value_string(object),
                      "is_heats", value_boolean(true), NULL);
}

/* A server that polls Swift keeps doing so, and hearth writes to that object from now on. */
void guest_inherit_server(ResourceRow *row, const Value *heats_metadata) {
  const Value *collection = value_get(heats_metadata, "os-collect-config");
  g_autoptr(Value) mailbox =
      mailbox_at(value_get(value_get(collection, "request"), "metadata_url"));
  g_auto(Builder) guest = {0};
  if (mailbox) {
    builder_set(&guest, "mailbox", value_ref(mailbox));
    builder_set(&guest, "object", value_ref(value_get(mailbox, "object")));
    builder_set(&guest, "collection", value_with_secrecy(collection, true));
  }
  builder_set(&guest, "points_at_heat", value_boolean(!mailbox));
  builder_set(&guest, "is_enrolled", value_boolean(true));
  if (value_is_text(row->implementation, deployed_server_type.name))
    builder_set(&guest, "settings", deployed_server_settings(row->properties));
  row->guest = builder_map(&guest);
}

void guest_inherit_handle(ResourceRow *row, const Limits *limits) {
  const Value *signal = value_get(row->attributes, "signal");
  const Value *url = value_get(row->attributes, "endpoint");
  g_autoptr(Value) parsed = value_is(signal, VALUE_STRING)
                                ? json_parse(value_text(signal), signal->length, limits, NULL)
                                : NULL;
  Value *mailbox = mailbox_at(value_is_truthy(url) ? url : value_get(parsed, "alarm_url"));
  bool is_silent = value_is_text(value_get(row->properties, "signal_transport"), "NO_SIGNAL");
  bool is_aws = !row->attributes;
  row->guest = value_map_of("takes", value_string(is_aws ? TAKES_AWS_SIGNALS : TAKES_HEAT_SIGNALS),
                            "points_at_heat", value_boolean(!mailbox && !is_silent), "mailbox",
                            mailbox, NULL);
}

/* Keeps the signals that Heat received, which still count if `count` is raised later. */
void guest_inherit_condition(ResourceRow *row, const Limits *limits) {
  const Value *text = value_item(row->attributes, 0);
  g_autoptr(Value) data = value_is(text, VALUE_STRING)
                              ? json_parse(value_text(text), text->length, limits, NULL)
                              : NULL;
  g_auto(Builder) signals = {0};
  for (size_t i = 0; value_is(data, VALUE_MAP) && i < data->length; i++)
    builder_put(&signals, value_key(data, i),
                value_map_of("status", value_string("SUCCESS"), "reason",
                             value_string("Heat took it"), "data", value_ref(value_item(data, i)),
                             NULL));
  row->guest = value_map_of("earlier_signals", builder_map(&signals), NULL);
}

static const Value *input_of(const Value *config, const char *name) {
  const Value *inputs = value_get(config, "inputs");
  for (size_t i = 0; i < value_count(inputs); i++)
    if (value_is_text(value_get(value_item(inputs, i), "name"), name))
      return value_get(value_item(inputs, i), "value");
  return NULL;
}

/* Heat's copies have lost their secret marks, so all that may hold a secret is marked. */
static Value *as_published(const ResourceRow *row, const Value *deployment, const Value *derived) {
  g_auto(Builder) fields = {0};
  builder_extend(&fields, deployment);
  builder_set(&fields, "input_values", value_ref(value_get(row->properties, "input_values")));
  builder_set(&fields, "output_values", value_ref(row->attributes));
  builder_set(&fields, "config", value_with_secrecy(derived, true));
  return builder_map(&fields);
}

/* The source's id is dropped, so that the next job loads hearth's own config instead. */
void guest_inherit_deployment(ResourceRow *row, const Value *source, const Value *deployment,
                              const Value *derived) {
  g_autoptr(Value) nameless = value_map_set(source, "id", NULL);
  row->guest =
      value_map_of("takes", value_string(TAKES_RESULTS), "has_seen_server", value_boolean(true),
                   "source", value_with_secrecy(nameless, true), "heats_mailbox",
                   mailbox_at(input_of(derived, "deploy_signal_id")), "inherited",
                   derived ? as_published(row, deployment, derived) : NULL, NULL);
}

bool guest_publish_inherited(Store *store, const ResourceRow *row, GError **error) {
  const Value *deployment = value_get(row->guest, "inherited");
  const Value *server = value_get(deployment, "server_id");
  if (!value_is(server, VALUE_STRING) || value_get(row->guest, "job"))
    return true;
  MessageKey key = {MESSAGE_DEPLOYMENT, row->id, value_text(row->physical_id), value_text(server)};
  return store_put_message(store, key, deployment, error);
}

bool guest_points_at_heat(const ResourceRow *row) {
  return value_is_true(value_get(row->guest, "points_at_heat"));
}
