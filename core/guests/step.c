#include "core/guests/step.h"

static void put(Value **map, const char *key, Value *value) {
  value_replace(map, value_map_set(*map, key, value));
}

void step_keep(HearthCall *call, const char *key, Value *value) {
  put(&call->resource->guest, key, value);
}

void step_set_attribute(HearthCall *call, const char *name, Value *value) {
  put(&call->resource->fields[HEARTH_FIELD_ATTRIBUTES], name, value);
}

bool step_record(HearthCall *call) {
  ResourceCall *resource = call->resource;
  if (!resource->fields[HEARTH_FIELD_PHYSICAL_ID] && !call->plugin->path)
    resource_call_give(resource, HEARTH_FIELD_PHYSICAL_ID, resource->fields[HEARTH_FIELD_TOKEN]);
  resource->record(call);
  return !call->failure;
}

typedef struct {
  Task *task;
  EngineWork *work;
  const void *data;
  Value *answer;
  GError *error;
} Question;

static void answer(void *data) {
  Question *question = data;
  question->answer = question->work(question->task, question->data, &question->error);
}

const Value *step_ask_engine(HearthCall *call, EngineWork *work, const void *data) {
  Question question = {task_of(call), work, data, NULL, NULL};
  if (!call->failure)
    scheduler_delegate(question.task, answer, &question);
  g_autoptr(GError) error = question.error;
  return error ? call_refuse(call, PROBLEM_FAILED, "%s", error->message)
               : call_keep(call, question.answer);
}

static Value *read_signals(Task *task, const void *resource_id, GError **error) {
  MessageKey key = {MESSAGE_SIGNAL, *(const int64_t *)resource_id, NULL, NULL};
  g_autoptr(Value) signals = store_find_messages(task->executor->engine->store, key, error);
  return signals ? value_with_secrecy(signals, false) : NULL;
}

const Value *step_read_signals(HearthCall *call, int64_t resource_id) {
  return step_ask_engine(call, read_signals, &resource_id);
}

double step_seconds(const HearthCall *call) {
  return (double)(g_get_monotonic_time() - task_of(call)->began_at) / G_USEC_PER_SEC;
}

/* Polls after a tenth of the time waited so far: often at first, and rarely in a long wait. */
void step_wait(HearthCall *call, Value *reason) {
  const double shortest = 0.1, longest = 2;
  ResourceCall *resource = call->resource;
  value_replace(&resource->waiting_for, reason);
  if (g_atomic_int_get(resource->cancelled))
    call_refuse(call, PROBLEM_FAILED, "it was cancelled while %s", value_text(reason));
  else
    resource->wait_seconds = CLAMP(step_seconds(call) / 10, shortest, longest);
}

void step_check_transport(HearthCall *call, const Value *transport) {
  const char *name = value_is(transport, VALUE_STRING) ? value_text(transport) : "";
  if (g_str_has_prefix(name, "ZAQAR")) {
    call->blamed = transport;
    call_refuse(call, PROBLEM_PROPERTY, "%s needs Zaqar, which hearth does not support", name);
  } else if (g_str_equal(name, "HEAT_SIGNAL") || g_str_equal(name, "POLL_SERVER_HEAT")) {
    call_warn(call, "%s needs a Keystone user for the guest, so it is given %s instead", name,
              g_str_equal(name, "HEAT_SIGNAL") ? "CFN_SIGNAL" : "POLL_SERVER_CFN");
  }
}
