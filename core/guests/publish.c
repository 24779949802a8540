#include "core/guests/publish.h"

#include "core/guests/configs.h"
#include "core/guests/inherit.h"
#include "core/guests/step.h"
#include "core/guests/swift.h"

static const Value *server_id(const Task *task) {
  return step_property(&task->call.call, "server");
}

static Value *look_at_server(Task *task, G_GNUC_UNUSED const void *data, GError **error) {
  g_auto(ResourceRow) row = {0};
  if (!guest_find_server(task->executor->engine->store, server_id(task), &row, error))
    return NULL;
  if (guest_points_at_heat(&row))
    return value_integer(SERVER_POLLS_HEAT);
  bool is_server = value_get(row.properties, "user_data_format") && row.status.verb != VERB_ADOPT;
  return value_integer(!value_is_absent(value_get(row.guest, "mailbox"))      ? SERVER_POLLS_SWIFT
                       : !value_is_absent(value_get(row.guest, "collection")) ? SERVER_POLLS_US
                       : is_server                                            ? SERVER_NOT_POLLING
                                                                              : SERVER_UNKNOWN);
}

ServerKind publish_server_kind(HearthCall *call) {
  const Value *kind = step_ask_engine(call, look_at_server, NULL);
  return kind ? (ServerKind)kind->as.integer : SERVER_UNKNOWN;
}

static bool drop_earlier_results(Store *store, int64_t resource_id, const Value *job_id,
                                 GError **error) {
  MessageKey key = {MESSAGE_SIGNAL, resource_id, NULL, NULL};
  g_autoptr(Value) results = store_find_messages(store, key, error);
  bool ok = results;
  for (size_t i = 0; ok && i < results->length; i++) {
    key.name = value_text(value_key(results, i));
    ok = value_is_text(job_id, key.name) || store_delete_messages(store, key, error);
  }
  return ok;
}

static Value *store_deployment(Task *task, const void *deployment, GError **error) {
  Store *store = task->executor->engine->store;
  MessageKey key = {MESSAGE_DEPLOYMENT, task->instance->row.id,
                    value_text(task->call.fields[HEARTH_FIELD_PHYSICAL_ID]),
                    value_text(server_id(task))};
  if (!store_begin(store, true, error))
    return NULL;
  bool ok = deployment ? drop_earlier_results(store, key.subject_id,
                                              value_get(deployment, "config_id"), error) &&
                             store_put_message(store, key, deployment, error)
                       : store_delete_messages(store, key, error);
  return store_end(store, ok, error) ? value_null() : NULL;
}

void publish_deployment(HearthCall *call, const Value *deployment) {
  step_ask_engine(call, store_deployment, deployment);
}

static Value *read_server(Task *task, G_GNUC_UNUSED const void *data, GError **error) {
  Store *store = task->executor->engine->store;
  g_auto(ResourceRow) row = {0};
  if (!guest_find_server(store, server_id(task), &row, error))
    return NULL;
  if (value_is_absent(value_get(row.guest, "mailbox")))
    return value_empty_map();
  Value *metadata = guest_metadata(store, &row, error);
  return metadata
             ? value_map_of("mailbox", value_ref(value_get(row.guest, "mailbox")), "object",
                            value_ref(value_get(row.guest, "object")), "metadata", metadata, NULL)
             : NULL;
}

/* Another deployment may write at the same time, so re-read the metadata after each write, and
 * repeat until it is stable. */
void publish_to_swift(HearthCall *call) {
  const Value *written = NULL, *server;
  while (value_count(server = step_ask_engine(call, read_server, NULL)) &&
         !value_equal(server, written, LIKENESS_TYPED)) {
    swift_write(call, value_get(server, "mailbox"), value_text(value_get(server, "object")),
                value_get(server, "metadata"));
    written = server;
  }
}
