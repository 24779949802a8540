#include "core/guests/swift.h"

#include "base/error.h"
#include "core/guests/step.h"
#include "core/host/cloud.h"

Plugin *swift_plugin(Executor *executor, Diagnostics *problems, GError **error) {
  Plugin *plugin = cloud_plugin_load(executor->engine->host, error);
  const char *refusal = plugin ? executor_bind(executor, plugin, problems) : NULL;
  return refusal ? fail_null(error, ERROR_REFUSED, "%s", refusal) : plugin;
}

static Value *find_binding(Task *task, const void *found, GError **error) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  Plugin *plugin = *(Plugin **)found = swift_plugin(task->executor, problems, error);
  executor_report(task->executor, problems, NULL);
  return plugin ? value_ref(executor_binding(task->executor, plugin)) : NULL;
}

/* Takes `more`, which is nullable. */
static const Value *ask(HearthCall *call, const char *action, const Value *mailbox,
                        const char *object, Value *more) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "action", value_string(action));
  builder_extend(&fields, mailbox);
  builder_extend(&fields, call_keep(call, more));
  if (object)
    builder_set(&fields, "object", value_string(object));
  g_autoptr(Value) request = builder_map(&fields);
  Plugin *plugin = NULL;
  const Value *binding = step_ask_engine(call, find_binding, (const void *)&plugin);
  if (!plugin)
    return NULL;
  g_auto(HearthCall) inner;
  call_init(&inner, call->settings, plugin, PROBLEM_FAILED);
  inner.binding = binding;
  const Value *answer = cloud_ask(&inner, request);
  for (guint i = 0; inner.warnings && i < inner.warnings->len; i++)
    call_warn(call, "%s", (const char *)inner.warnings->pdata[i]);
  return inner.failure ? call_refuse(call, PROBLEM_FAILED, "%s", inner.failure)
                       : call_keep(call, answer ? value_with_secrecy(answer, false) : NULL);
}

Value *swift_own_mailbox(const HearthCall *call) {
  const Value *token = call->resource->fields[HEARTH_FIELD_TOKEN];
  return value_map_of("container",
                      value_string_take(g_strconcat("hearth-", value_text(token), NULL)), NULL);
}

Value *swift_share(HearthCall *call, const Value *mailbox, const char *object, const char *method,
                   bool keeps_all) {
  const Value *url = ask(
      call, "share", mailbox, object,
      value_map_of("method", value_string(method), "keeps_all", value_boolean(keeps_all), NULL));
  return value_is(url, VALUE_STRING) ? value_with_secrecy(url, true) : NULL;
}

void swift_write(HearthCall *call, const Value *mailbox, const char *object, const Value *content) {
  ask(call, "write", mailbox, object,
      value_map_of("content", value_with_secrecy(content, false), NULL));
}

const Value *swift_read(HearthCall *call, const Value *mailbox, const char *object) {
  return ask(call, "read", mailbox, object, NULL);
}

void swift_delete(HearthCall *call, const Value *mailbox) {
  if (mailbox)
    ask(call, "delete", mailbox, NULL, NULL);
}
