/* OS::Heat::Value and OS::Heat::None. */
#include "plugins/heat/types.h"

bool fits_type(HearthCall *call, const HearthValue *value, const char *type) {
  int32_t kind = heat_host->kind(call, value);
  if (kind == HEARTH_NULL || kind == HEARTH_UNKNOWN)
    return true;
  if (g_str_equal(type, "string"))
    return kind == HEARTH_STRING || kind == HEARTH_INTEGER || kind == HEARTH_BOOLEAN;
  if (g_str_equal(type, "comma_delimited_list"))
    return kind == HEARTH_LIST;
  if (g_str_equal(type, "json"))
    return kind == HEARTH_MAP;
  size_t length;
  const char *text = heat_host->string(call, value, &length);
  if (g_str_equal(type, "number"))
    return text ? heat_host->parse_number(call, text, length) != NULL
                : kind != HEARTH_LIST && kind != HEARTH_MAP;
  return text ? !g_ascii_strcasecmp(text, "true") || !g_ascii_strcasecmp(text, "false")
              : kind == HEARTH_BOOLEAN;
}

static void check_value(HearthCall *call) {
  const HearthValue *properties = heat_host->field(call, HEARTH_FIELD_PROPERTIES);
  const char *type = text_at(call, properties, "type");
  const HearthValue *value = *type ? heat_host->get(call, properties, "value") : NULL;
  if (!value || fits_type(call, value, type))
    return;
  heat_host->blame(call, value);
  heat_host->fail(call, "the value %s does not fit its type, %s",
                  heat_host->text(call, value, HEARTH_TEXT_BRIEF, NULL), type);
}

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
    .check = check_value,
    .create = create_value,
};

const HearthType none_type = {
    .size = sizeof none_type,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_PLACEHOLDER,
    .name = "OS::Heat::None",
    .summary = "Does nothing, takes any properties, and has null for every attribute",
};
