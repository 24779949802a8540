/* The types of core/guests that other parts of the engine know by name. */
#pragma once

#include "base/value.h"

#define GUESTS_PLUGIN "guests"
#define SOFTWARE_DEPLOYMENT_TYPE "OS::Heat::SoftwareDeployment"
#define STRUCTURED_DEPLOYMENT_TYPE "OS::Heat::StructuredDeployment"
#define SCALING_POLICY_TYPE "OS::Heat::ScalingPolicy"

/* Such a type has an attribute for each output of its config, besides those of its schema. */
static inline bool is_deployment_type(const Value *name) {
  return value_is_text(name, SOFTWARE_DEPLOYMENT_TYPE) ||
         value_is_text(name, STRUCTURED_DEPLOYMENT_TYPE);
}

#define DEPLOYMENT_PROPERTIES                                                                      \
  "  config: {description: A config's id., type: string, update: in_place}\n"                      \
  "  input_values: {type: map, update: in_place}\n"                                                \
  "  name: {description: A guest runs deployments in its order., type: string, update: "           \
  "in_place}\n"                                                                                    \
  "  actions:\n"                                                                                   \
  "    type: list\n"                                                                               \
  "    default: [CREATE, UPDATE]\n"                                                                \
  "    update: in_place\n"                                                                         \
  "    constraints: [allowed_values: [CREATE, UPDATE, DELETE, SUSPEND, RESUME]]\n"                 \
  "  signal_transport:\n"                                                                          \
  "    type: string\n"                                                                             \
  "    default: CFN_SIGNAL\n"                                                                      \
  "    constraints:\n"                                                                             \
  "      - allowed_values: [CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, ZAQAR_SIGNAL]\n"

#define STRUCTURED_PROPERTIES                                                                      \
  "  input_key: {type: string, default: get_input}\n"                                              \
  "  input_values_validate:\n"                                                                     \
  "    type: string\n"                                                                             \
  "    default: LAX\n"                                                                             \
  "    constraints: [allowed_values: [LAX, STRICT]]\n"
