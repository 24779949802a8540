#include "core/guests/derived_config.h"

#include "base/text.h"
#include "core/guests/configs.h"
#include "core/guests/step.h"

bool config_runs_at(const Value *source, const Value *properties, const char *action) {
  g_autoptr(Value) name = value_string(action);
  if (!value_is_text(value_get(source, "group"), "component"))
    return value_holds(value_get(properties, "actions"), name);
  const Value *parts = value_get(value_get(source, "config"), "configs");
  for (size_t i = 0; i < value_count(parts); i++)
    if (value_holds(value_get(value_item(parts, i), "actions"), name))
      return true;
  return false;
}

static void add_input(Builder *inputs, const Value *name, const Value *declared,
                      const Value *value) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "name", value_ref(name));
  builder_set(&fields, "type", value_string("String"));
  builder_extend(&fields, declared);
  builder_set(&fields, "value", value_ref(value));
  builder_put(inputs, name, builder_map(&fields));
}

static Value *own_inputs(const HearthCall *call, const Value *job) {
  const Value *transport = step_property(call, "signal_transport");
  bool is_swift = value_is_text(transport, "TEMP_URL_SIGNAL");
  g_auto(Builder) inputs = {0};
  builder_set(&inputs, "deploy_server_id", value_ref(step_property(call, "server")));
  builder_set(&inputs, "deploy_action", value_ref(value_get(job, "action")));
  builder_set(&inputs, "deploy_stack_id", value_ref(value_get(job, "stack")));
  builder_set(&inputs, "deploy_resource_name",
              value_ref(call->resource->fields[HEARTH_FIELD_NAME]));
  builder_set(&inputs, "deploy_signal_transport",
              value_is_text(transport, "HEAT_SIGNAL") ? value_string("CFN_SIGNAL")
                                                      : value_ref(transport));
  if (!value_is_absent(value_get(job, "url"))) {
    builder_set(&inputs, "deploy_signal_id", value_ref(value_get(job, "url")));
    builder_set(&inputs, "deploy_signal_verb", value_string(is_swift ? "PUT" : "POST"));
  }
  return builder_map(&inputs);
}

/* A map by name: the declared inputs, then undeclared ones with values, then the deploy_* inputs.
 */
static Value *derive_inputs(const HearthCall *call, const Value *source, const Value *job) {
  const Value *declared = value_get(source, "inputs");
  const Value *values = step_property(call, "input_values");
  g_auto(Builder) inputs = {0};
  for (size_t i = 0; i < value_count(declared); i++) {
    const Value *input = value_item(declared, i), *name = value_get(input, "name");
    const Value *value = value_lookup(values, name);
    add_input(&inputs, name, input, value ? value : value_get(input, "default"));
  }
  g_autoptr(Value) first = builder_map(&inputs);
  g_autoptr(Value) own = own_inputs(call, job);
  builder_extend(&inputs, first);
  for (size_t i = 0; i < value_count(values); i++)
    if (!value_lookup(first, value_key(values, i)))
      add_input(&inputs, value_key(values, i), NULL, value_item(values, i));
  for (size_t i = 0; i < own->length; i++)
    add_input(&inputs, value_key(own, i), NULL, value_item(own, i));
  return builder_map(&inputs);
}

typedef struct {
  HearthCall *call;
  const Value *inputs;
} InputScope;

/* For a structured deployment: replaces {get_input: NAME} with that input's value. */
static Value *resolve_get_input(const Value *node, void *data) {
  const InputScope *scope = data;
  HearthCall *call = scope->call;
  const Value *name =
      value_count(node) == 1 ? value_lookup(node, step_property(call, "input_key")) : NULL;
  if (!value_is(name, VALUE_STRING))
    return NULL;
  const Value *input = value_lookup(scope->inputs, name);
  if (!input && value_is_text(step_property(call, "input_values_validate"), "STRICT"))
    call_refuse(call, PROBLEM_FAILED, "its config asks for the input \"%s\", which has no value",
                value_is_secret(name) ? SECRET_MASK : value_text(name));
  return input ? value_ref(value_get(input, "value")) : value_null();
}

Value *derive_config(HearthCall *call, const Value *source, const Value *job) {
  bool is_structured = step_property(call, "input_key");
  const Value *text = value_get(source, "config");
  const Value *name = step_property(call, "name");
  g_autoptr(Value) inputs = derive_inputs(call, source, job);
  g_auto(Builder) listed = {0};
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < inputs->length; i++)
    builder_add(&listed, value_ref(value_item(inputs, i)));
  builder_set(&fields, "name", value_ref(call->resource->fields[HEARTH_FIELD_NAME]));
  builder_extend(&fields, source);
  if (name && name->length)
    builder_set(&fields, "name", value_ref(name));
  builder_set(&fields, "inputs", builder_list(&listed));
  if (value_is_absent(text))
    builder_set(&fields, "config", is_structured ? value_empty_map() : value_string(""));
  else if (is_structured)
    builder_set(&fields, "config",
                value_rewrite(text, resolve_get_input, &(InputScope){call, inputs}));
  g_autoptr(Value) given = builder_map(&fields);
  return call->failure
             ? NULL
             : config_complete(given, value_get(job, "id"), value_get(job, "time")->as.integer);
}
