/* The resource types, and the fields that several of them have. */
#pragma once

#include "plugins/openstack/links.h"
#include "plugins/openstack/objects.h"
#include "plugins/openstack/schema.h"
#include "plugins/openstack/services/services.h"

#define NAME_FIELD                                                                                 \
  { "name", TEXT, IN_PLACE }
#define TAGS_FIELD                                                                                 \
  { "tags", TEXTS, IN_PLACE | UNSENT, .cleared = "[]" }
#define PROJECT_FIELD                                                                              \
  { "tenant_id", TEXT, .encode = encode_project }
#define ADMIN_STATE_FIELD                                                                          \
  { "admin_state_up", BOOLEAN, IN_PLACE, .fallback = "true" }
#define VALUE_SPECS_FIELD(traits)                                                                  \
  { "value_specs", MAP, SPREAD | (traits), .fallback = "{}" }
#define QOS_POLICY_FIELD                                                                           \
  {                                                                                                \
    "qos_policy", TEXT, IN_PLACE, .sent_as = "qos_policy_id", .cleared = "null",                   \
                                  .names = &qos_policies                                           \
  }
#define METADATA_FIELD(traits)                                                                     \
  {                                                                                                \
    "metadata", MAP, IN_PLACE | (traits), .fallback = "{}", .encode = encode_metadata,             \
                                          .observe = observe_metadata                              \
  }

extern const Kind net_kind, provider_net_kind, subnet_kind, port_kind, router_kind,
    router_interface_kind, floating_ip_kind, floating_ip_association_kind, security_group_kind,
    security_group_rule_kind, server_kind, key_pair_kind, server_group_kind, volume_kind,
    volume_attachment_kind, qos_policy_kind, qos_bandwidth_limit_kind;
