#include "plugins/heat/heat.h"

#include "plugins/heat/types.h"

const HearthHost *heat_host;

const HearthPlugin *heat_types_init(const HearthHost *host) {
  static const HearthType *const types[] = {&value_type,
                                            &none_type,
                                            &random_string_type,
                                            &test_resource_type,
                                            &delay_type,
                                            &software_config_type,
                                            &structured_config_type,
                                            &software_component_type,
                                            &cloud_config_type,
                                            &multipart_mime_type,
                                            NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "heat",
                                      .summary = "Heat's resource types that need no cloud",
                                      .types = types};
  heat_host = host;
  return &plugin;
}
