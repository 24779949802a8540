#include "core/execute/reading.h"

#include "base/text.h"
#include "core/execute/settings.h"
#include "core/plan/goal.h"

typedef struct {
  Reading reading;
  Value *settings;
  Diagnostics *own_problems;
} Reader;

static void submit(Reader *reader, const Value *settings, void (*end)(Task *task)) {
  const Reading *reading = &reader->reading;
  const ResourceRow *row = &reading->instance->row;
  Task *task = executor_new_task(reading->executor, reading->type, row, reading->type->api.read);
  g_autoptr(Value) properties = with_settings(row->properties, settings);
  resource_call_give(&task->call, HEARTH_FIELD_PROPERTIES, properties);
  if (instance_is_being_deleted(reading->instance))
    resource_call_give(&task->call, HEARTH_FIELD_DELETE_BEGUN, value_boolean(true));
  g_autoptr(Value) now = value_integer(g_get_monotonic_time());
  resource_call_give(&task->call, HEARTH_FIELD_FRESH_SINCE, now);
  resource_call_label(&task->call, "read", instance_path(reading->instance));
  task->instance = reading->instance;
  task->data = reader;
  task->end = end;
  scheduler_submit(reading->executor->scheduler, task);
}

static void conclude(Task *task, ReadResult result) {
  g_autofree Reader *reader = task->data;
  reader->reading.result = task->has_begun ? result : READ_SKIPPED;
  reader->reading.call = &task->call;
  reader->reading.done(&reader->reading);
  value_unref(reader->settings);
  g_clear_pointer(&reader->own_problems, diagnostics_free);
}

/* The stored settings may have expired, so a failure here is only a warning. */
static void end_second_read(Task *task) {
  const Reader *reader = task->data;
  const char *failure = task->call.call.failure;
  if (failure)
    diagnostics_warn(reader->reading.problems, PROBLEM_NOTICE, NOWHERE,
                     "its provider's new settings do not find it, and it may still exist where the "
                     "earlier ones led: %s",
                     failure);
  conclude(task, failure || task->call.is_missing ? READ_MISSING : READ_LEFT_BEHIND);
}

static void end_first_read(Task *task) {
  Reader *reader = task->data;
  HearthCall *call = &task->call.call;
  call->failed_on_known = call->failure;
  call_report(call, NOWHERE, NULL, reader->reading.problems);
  if (!call->failure && task->call.is_missing && reader->settings)
    submit(reader, NULL, end_second_read);
  else
    conclude(task, call->failure           ? READ_FAILED
                   : task->call.is_missing ? READ_MISSING
                                           : READ_PRESENT);
}

void reading_start(const Reading *reading) {
  Reader *reader = g_new(Reader, 1);
  *reader = (Reader){*reading, value_ref(reading->settings), NULL};
  if (!reading->problems)
    reader->reading.problems = reader->own_problems = diagnostics_new();
  submit(reader, reader->settings, end_first_read);
}

void reading_take(const Reading *reading, ResourceRow *row) {
  g_autoptr(Value) stored = value_ref(row->properties);
  take_reading(reading->call, row);
  if (reading->settings)
    value_replace(&row->properties, keep_old_at(row->properties, stored, PROVIDER_PROPERTY));
}

void reading_name_left_behind(const Reading *reading) {
  g_autofree char *id = text_describe(reading->instance->row.physical_id);
  diagnostics_warn(reading->problems, PROBLEM_NOTICE, NOWHERE,
                   "its provider's new settings do not find it. The object %s is still where the "
                   "earlier ones lead, and is no longer managed",
                   id);
}

/* A secret in the provider's settings does not count. A type with whole plans marks its own
 * secrets. */
static bool has_own_secret(const Type *type, const Value *properties) {
  if (type->api.provider && type_plans_whole(type))
    return false;
  for (size_t i = 0; i < value_count(properties); i++)
    if (value_has_secret(value_item(properties, i)) &&
        !(type->api.provider && value_is_text(value_key(properties, i), PROVIDER_PROPERTY)))
      return true;
  return false;
}

/* A declared property that the read omits keeps its value. To unset one, a read returns null. */
static Value *properties_as_read(const ResourceCall *call, const Value *before) {
  const Value *read = call->fields[HEARTH_FIELD_PROPERTIES];
  g_auto(Builder) properties = {0};
  if (!value_is(read, VALUE_MAP) || !value_is(before, VALUE_MAP) || read == before)
    return value_ref(read);
  for (size_t i = 0; i < before->length; i++) {
    const Value *name = value_key(before, i);
    if (value_lookup(read, name) || schema_field(call->type->properties, name))
      builder_put(&properties, name, value_ref(value_item(before, i)));
  }
  builder_extend(&properties, read);
  return builder_like(&properties, read);
}

/* A plugin that reads an object cannot know that its content came from a secret. */
void take_reading(const ResourceCall *call, ResourceRow *row) {
  g_autoptr(Value) attributes = value_ref(row->attributes);
  g_autoptr(Value) id = value_ref(row->physical_id);
  resource_call_collect(call, row);
  if (attributes)
    value_replace(&row->attributes, as_secret_as(row->attributes, attributes));
  else if (row->attributes && has_own_secret(call->type, row->properties))
    value_replace(&row->attributes, value_with_secrecy(row->attributes, true));
  g_autoptr(Value) properties = properties_as_read(call, row->properties);
  value_replace(&row->properties, as_secret_as(properties, row->properties));
  if (value_equal(id, row->physical_id, LIKENESS_TYPED))
    value_replace(&row->physical_id, value_ref(id));
}
