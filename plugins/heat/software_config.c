/* OS::Heat::SoftwareConfig and OS::Heat::StructuredConfig. */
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

#define CONFIG_SCHEMA(type)                                                                        \
  "properties:\n"                                                                                  \
  "  config: {type: " type "}\n" CONFIG_GROUP "  options: {type: map}\n"                           \
  "  inputs:\n" VARIABLE_FIELDS "        default: {}\n"                                            \
  "        replace_on_change: {type: boolean, default: false}\n"                                   \
  "  outputs:\n" VARIABLE_FIELDS                                                                   \
  "        error_output: {type: boolean, default: false}\n" CONFIG_ATTRIBUTE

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
