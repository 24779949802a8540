#include "core/host/resource_call.h"

#include "base/text.h"
#include "core/host/log.h"

#include <math.h>

void resource_call_give(ResourceCall *call, int field, const Value *value) {
  value_replace(&call->fields[field], value_ref(value));
}

void resource_call_init(ResourceCall *call, const CallSettings *settings, const Type *type,
                        const ResourceRow *row, Problem problem) {
  *call = (ResourceCall){.type = type, .guest = value_ref(row->guest)};
  call_init(&call->call, settings, type->plugin, problem);
  call->call.resource = call;
  resource_call_give(call, HEARTH_FIELD_NAME, row->name);
  resource_call_give(call, HEARTH_FIELD_TYPE, type->name);
  resource_call_give(call, HEARTH_FIELD_PROPERTIES, row->properties);
  resource_call_give(call, HEARTH_FIELD_PHYSICAL_ID, row->physical_id);
  resource_call_give(call, HEARTH_FIELD_REFERENCE, row->reference);
  resource_call_give(call, HEARTH_FIELD_ATTRIBUTES, row->attributes);
  resource_call_give(call, HEARTH_FIELD_STATE, row->state);
  resource_call_give(call, HEARTH_FIELD_TOKEN, row->token);
}

void resource_call_clear(ResourceCall *call) {
  for (size_t i = 0; i < G_N_ELEMENTS(call->fields); i++)
    value_replace(&call->fields[i], NULL);
  value_replace(&call->decisions, NULL);
  value_replace(&call->waiting_for, NULL);
  value_replace(&call->guest, NULL);
  g_clear_pointer(&call->path, g_free);
  call_clear(&call->call);
}

void resource_call_label(ResourceCall *call, const char *callback_name, char *path) {
  call->callback_name = callback_name;
  call->path = path;
}

/* The failure's message is not logged; its diagnostic has it. */
static void log_outcome(const ResourceCall *call, gint64 started) {
  const char *outcome = call->call.failure        ? "failed"
                        : call->wait_seconds >= 0 ? "waiting"
                        : call->is_missing        ? "missing"
                                                  : "done";
  g_autofree char *text = g_strdup_printf("%s: %s (%.1f ms)", call->callback_name, outcome,
                                          (double)(g_get_monotonic_time() - started) / 1000);
  call_log(&call->call, text);
}

bool resource_call_run(ResourceCall *call, TypeCallback *callback) {
  call->wait_seconds = -1;
  bool is_logged = callback && log_is_on() && call->call.is_on_thread && call->callback_name;
  gint64 started = is_logged ? g_get_monotonic_time() : 0;
  if (callback)
    call_run(&call->call, &(Callback){.act = callback});
  if (is_logged)
    log_outcome(call, started);
  if (call->type->api.flags & (HEARTH_TYPE_WHOLE_PLAN | HEARTH_TYPE_PROVIDER))
    call->call.failed_on_known = call->call.failure; /* such a type knows what an unknown is */
  return !call->call.failure;
}

/* Adds each declared attribute that is missing as null, and marks those declared secret. */
static Value *as_declared(const Type *type, const Value *attributes) {
  Value *result = value_ref(attributes);
  for (size_t i = 0; value_is(attributes, VALUE_MAP) && i < type->attributes->length; i++) {
    const Value *name = value_key(type->attributes, i);
    const Value *given = value_lookup(attributes, name);
    if (!given || value_is_true(value_get(value_item(type->attributes, i), "secret")))
      value_replace(
          &result,
          value_map_with(result, name, given ? value_with_secrecy(given, true) : value_null()));
  }
  return result;
}

void resource_call_collect(const ResourceCall *call, ResourceRow *row) {
  Value *const *fields = call->fields;
  value_replace(&row->physical_id, value_ref(fields[HEARTH_FIELD_PHYSICAL_ID]));
  value_replace(&row->reference, value_ref(fields[HEARTH_FIELD_REFERENCE]));
  value_replace(&row->attributes, as_declared(call->type, fields[HEARTH_FIELD_ATTRIBUTES]));
  value_replace(&row->state, value_ref(fields[HEARTH_FIELD_STATE]));
  value_replace(&row->guest, value_ref(call->guest));
  row->adopted |= call->is_adopted;
  for (size_t i = 0; row->reference && i < value_count(row->attributes); i++)
    if (value_equal(row->reference, value_item(row->attributes, i), LIKENESS_TYPED))
      row->reference = value_derived(row->reference, value_item(row->attributes, i));
}

static ResourceCall *resource_of(HearthCall *call) {
  if (!call->resource)
    call_refuse(call, PROBLEM_PLUGIN,
                "the plugin used a host function that is only for resource types");
  return call->resource;
}

static const Value *api_field(HearthCall *call, int32_t field) {
  if (call->function && field == HEARTH_FIELD_NAME)
    return call_keep(call, value_string(call->callee));
  ResourceCall *resource = resource_of(call);
  if (!resource || field < 0 || field >= FIELD_COUNT)
    return NULL;
  if (field == HEARTH_FIELD_WAITS && !resource->fields[field])
    resource->fields[field] = value_integer(0);
  return call_keep(call, value_ref(resource->fields[field])); /* it must outlive a set() */
}

static bool is_settable(int32_t field) {
  return field == HEARTH_FIELD_PROPERTIES || field == HEARTH_FIELD_VERSION ||
         field == HEARTH_FIELD_LOCATION || field == HEARTH_FIELD_OBJECT_NAME ||
         (field >= HEARTH_FIELD_PHYSICAL_ID && field <= HEARTH_FIELD_STATE);
}

static void api_set(HearthCall *call, int32_t field, const Value *value) {
  ResourceCall *resource = resource_of(call);
  bool needs_map = field == HEARTH_FIELD_ATTRIBUTES || field == HEARTH_FIELD_PROPERTIES;
  bool needs_string = field == HEARTH_FIELD_PHYSICAL_ID || field == HEARTH_FIELD_OBJECT_NAME;
  if (!resource || !value)
    return;
  resource->has_set_fields = true;
  if (!is_settable(field))
    call_refuse(call, PROBLEM_PLUGIN, "the plugin set field %d, which cannot be set", field);
  else if (value->kind != VALUE_UNKNOWN &&
           (needs_map ? value->kind != VALUE_MAP : needs_string && value->kind != VALUE_STRING))
    call_refuse(call, PROBLEM_PLUGIN, "the plugin set field %d to %s", field, text_kind(value));
  else
    resource_call_give(resource, field, value);
}

static void api_record(HearthCall *call) {
  ResourceCall *resource = resource_of(call);
  if (resource && resource->record)
    resource->record(call);
}

static void api_missing(HearthCall *call) {
  if (resource_of(call))
    call->resource->is_missing = true;
}

static void api_adopt(HearthCall *call) {
  if (resource_of(call))
    call->resource->is_adopted = true;
}

static void api_decide(HearthCall *call, const char *property, int32_t change) {
  ResourceCall *resource = resource_of(call);
  if (!resource || !property)
    return;
  if (change < HEARTH_CHANGE_NONE || change > HEARTH_CHANGE_DESTRUCTIVE) {
    call_refuse(call, PROBLEM_PLUGIN, "the plugin decided on the unknown change %d", change);
    return;
  }
  g_autoptr(Value) name = value_string_take(g_utf8_make_valid(property, -1));
  value_replace(&resource->decisions,
                value_map_with(resource->decisions, name, value_integer(change)));
}

static void api_wait(HearthCall *call, double seconds) {
  ResourceCall *resource = resource_of(call);
  if (resource && !resource->cancelled)
    call_refuse(call, PROBLEM_PLUGIN, "the plugin asked to wait in a callback that cannot");
  else if (resource)
    resource->wait_seconds = fmax(seconds, 0);
}

static int32_t api_cancelled(HearthCall *call) {
  return call->resource && call->resource->cancelled && g_atomic_int_get(call->resource->cancelled);
}

static const Value *api_find(HearthCall *call, const Value *physical_id) {
  ResourceCall *resource = resource_of(call);
  if (!resource || !resource->findable || !call_reads(call, physical_id, false) ||
      physical_id->kind != VALUE_STRING)
    return NULL;
  return g_hash_table_lookup(resource->findable, physical_id);
}

static const Value *api_enrol_guest(HearthCall *call, const Value *settings) {
  ResourceCall *resource = resource_of(call);
  if (resource && !resource->record)
    return call_refuse(call, PROBLEM_PLUGIN,
                       "the plugin enrolled a guest outside a step with effects");
  return resource && call->settings->enrol_guest ? call->settings->enrol_guest(call, settings)
                                                 : NULL;
}

void resource_api_fill(HearthHost *api) {
  api->field = api_field;
  api->set = api_set;
  api->record = api_record;
  api->missing = api_missing;
  api->decide = api_decide;
  api->wait = api_wait;
  api->cancelled = api_cancelled;
  api->find = api_find;
  api->adopt = api_adopt;
  api->enrol_guest = api_enrol_guest;
}
