/* OS::Heat::SoftwareConfig, StructuredConfig and SoftwareComponent. */
#include "plugins/heat/types.h"

static bool is_default_of(HearthCall *call, const HearthValue *value, const char *type) {
  size_t length;
  const char *text = heat_host->string(call, value, &length);
  if (!value || (text && !length))
    return true;
  if (g_str_equal(type, "Json") || g_str_equal(type, "CommaDelimitedList"))
    return text || fits_type(call, value, "comma_delimited_list") ||
           (g_str_equal(type, "Json") && fits_type(call, value, "json"));
  g_autofree char *lower = g_ascii_strdown(type, -1);
  return fits_type(call, value, lower);
}

static void check_inputs(HearthCall *call) {
  const HearthValue *inputs = property(call, "inputs");
  for (size_t i = 0; i < heat_host->count(call, inputs); i++) {
    const HearthValue *input = heat_host->item(call, inputs, i);
    const HearthValue *value = heat_host->get(call, input, "default");
    const char *type = text_at(call, input, "type");
    if (is_default_of(call, value, type))
      continue;
    heat_host->blame(call, value);
    heat_host->fail(call, "the default %s of the input \"%s\" does not fit its type, %s",
                    heat_host->text(call, value, HEARTH_TEXT_BRIEF, NULL),
                    text_at(call, input, "name"), type);
  }
}

static void create_config(HearthCall *call) {
  const HearthValue *config = property(call, "config");
  set_attribute(call, "config", config ? config : heat_host->make_null(call));
}

#define VARIABLE_FIELDS                                                                            \
  "    type: list\n"                                                                               \
  "    items:\n"                                                                                   \
  "      fields:\n"                                                                                \
  "        name: {type: string, required: true}\n"                                                 \
  "        description: {type: string}\n"                                                          \
  "        type:\n"                                                                                \
  "          type: string\n"                                                                       \
  "          default: String\n"                                                                    \
  "          constraints: [{allowed_values: [String, Number, CommaDelimitedList, Json, "           \
  "Boolean]}]\n"

#define COMMON_PROPERTIES                                                                          \
  "  options: {type: map}\n"                                                                       \
  "  inputs:\n" VARIABLE_FIELDS "        default: {}\n"                                            \
  "        replace_on_change: {type: boolean, default: false}\n"                                   \
  "  outputs:\n" VARIABLE_FIELDS "        error_output: {type: boolean, default: false}\n"

#define CONFIG_SCHEMA(type)                                                                        \
  "properties:\n  config: {type: " type "}\n" CONFIG_GROUP COMMON_PROPERTIES CONFIG_ATTRIBUTE

const HearthType software_config_type = {
    .size = sizeof software_config_type,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_REPLACE_FAILED | HEARTH_TYPE_FINDABLE,
    .name = "OS::Heat::SoftwareConfig",
    .summary = "Holds a script or other configuration text",
    .schema = CONFIG_SCHEMA("string"),
    .check = check_inputs,
    .create = create_config,
};

const HearthType structured_config_type = {
    .size = sizeof structured_config_type,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_REPLACE_FAILED | HEARTH_TYPE_FINDABLE,
    .name = "OS::Heat::StructuredConfig",
    .summary = "Holds a configuration that is a map",
    .schema = CONFIG_SCHEMA("map"),
    .check = check_inputs,
    .create = create_config,
};

static void check_component(HearthCall *call) {
  const HearthValue *configs = property(call, "configs");
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < heat_host->count(call, configs); i++) {
    const HearthValue *actions = heat_host->get(call, heat_host->item(call, configs, i), "actions");
    for (size_t j = 0; j < heat_host->count(call, actions); j++) {
      const char *action = heat_host->string(call, heat_host->item(call, actions, j), NULL);
      if (action && !g_hash_table_add(seen, (gpointer)action))
        heat_host->fail(call, "the action %s has more than one config", action);
    }
  }
  check_inputs(call);
}

static void create_component(HearthCall *call) {
  set_attribute(call, "configs", property(call, "configs"));
}

const HearthType software_component_type = {
    .size = sizeof software_component_type,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_REPLACE_FAILED,
    .name = "OS::Heat::SoftwareComponent",
    .summary = "Holds a config for each action in the life of a deployment",
    .schema = "properties:\n"
              "  configs:\n"
              "    type: list\n"
              "    required: true\n"
              "    constraints: [length: {min: 1}]\n"
              "    items:\n"
              "      fields:\n"
              "        actions:\n"
              "          type: list\n"
              "          default: [CREATE, UPDATE]\n"
              "          items: {type: string}\n"
              "          constraints: [length: {min: 1}]\n"
              "        config: {type: string}\n"
              "        tool: {type: string, required: true}\n" COMMON_PROPERTIES "attributes:\n"
              "  configs: {description: The list of configs.}\n",
    .check = check_component,
    .create = create_component,
};
