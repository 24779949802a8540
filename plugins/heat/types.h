#pragma once

#include <glib.h>
#include <hearth/plugin.h>
#include <stdbool.h>
#include <string.h>

extern const HearthHost *heat_host;
extern const HearthType value_type, none_type, random_string_type, test_resource_type, delay_type,
    software_config_type, structured_config_type, software_component_type, cloud_config_type,
    multipart_mime_type;

#define CONFIG_ATTRIBUTE "attributes:\n  config: {description: The configuration.}\n"
#define CONFIG_GROUP "  group: {type: string, default: 'Heat::Ungrouped'}\n"

/* Whether Heat takes the value for a property of this parameter type, such as "number". */
bool fits_type(HearthCall *call, const HearthValue *value, const char *type);

static inline const HearthValue *property(HearthCall *call, const char *name) {
  return heat_host->get(call, heat_host->field(call, HEARTH_FIELD_PROPERTIES), name);
}

/* The string at `key` of a map, or "". */
static inline const char *text_at(HearthCall *call, const HearthValue *map, const char *key) {
  const char *text = heat_host->string(call, heat_host->get(call, map, key), NULL);
  return text ? text : "";
}

/* Gives the resource its only attribute. */
static inline void set_attribute(HearthCall *call, const char *name, const HearthValue *value) {
  const HearthValue *entry[] = {heat_host->make_string(call, name, strlen(name)), value};
  heat_host->set(call, HEARTH_FIELD_ATTRIBUTES, heat_host->make_map(call, entry, 1));
}
