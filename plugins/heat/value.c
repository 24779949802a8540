/* OS::Heat::Value and OS::Heat::None. */
#include "plugins/heat/types.h"

/* Its one property is its one attribute, unless `type` is there too. */
static void create_value(HearthCall *call) {
  const HearthValue *properties = heat_host->field(call, HEARTH_FIELD_PROPERTIES);
  const HearthValue *entry[] = {heat_host->key(call, properties, 0),
                                heat_host->item(call, properties, 0)};
  heat_host->set(call, HEARTH_FIELD_ATTRIBUTES,
                 heat_host->count(call, properties) == 1 ? properties
                                                         : heat_host->make_map(call, entry, 1));
}

const HearthType value_type = {
    .size = sizeof value_type,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_REPLACE_FAILED,
    .name = "OS::Heat::Value",
    .summary = "Holds a value, for other resources to read",
    .schema = "properties:\n"
              "  value: {required: true, update: in_place}\n"
              "  type:\n"
              "    description: What the value must be. It is checked, not converted.\n"
              "    type: string\n"
              "    update: in_place\n"
              "    constraints:\n"
              "      - allowed_values: [string, number, comma_delimited_list, json, boolean]\n"
              "attributes:\n"
              "  value: {description: The value.}\n",
    .create = create_value,
};

const HearthType none_type = {
    .size = sizeof none_type,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_PLACEHOLDER,
    .name = "OS::Heat::None",
    .summary = "Does nothing, takes any properties, and has null for every attribute",
};
