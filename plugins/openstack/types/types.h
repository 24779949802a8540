/* The resource types, and the fields that several of them have. */
#pragma once

#include "plugins/openstack/entries.h"
#include "plugins/openstack/links.h"
#include "plugins/openstack/objects.h"
#include "plugins/openstack/schema.h"
#include "plugins/openstack/services/services.h"

#define NAME_FIELD                                                                                 \
  { "name", TEXT, IN_PLACE }
#define DESCRIPTION_FIELD                                                                          \
  { "description", TEXT, IN_PLACE, .cleared = "\"\"" }
/* Where many people see the description, the mark is removed once the id is stored. */
#define PUBLIC_DESCRIPTION_FIELD                                                                   \
  { "description", TEXT, IN_PLACE, .fallback = "\"\"", .encode = encode_even_empty }
#define PORT_RANGE RANGE("min: 1, max: 65535")
/* Neutron gives a port a floating address only if a router leads there. */
#define ROUTES                                                                                     \
  NAMES("OS::Neutron::Subnet", "OS::Neutron::Router", "OS::Neutron::RouterInterface",              \
        "OS::Neutron::RouterGateway")
#define PARENTS_PROJECT_FIELD                                                                      \
  { "tenant_id", TEXT, SETTING, .ignored = "it belongs to the project of its parent" }
#define TAGS_FIELD                                                                                 \
  { "tags", TEXTS, IN_PLACE | UNSENT, .cleared = "[]" }
#define PROJECT_FIELD                                                                              \
  { "tenant_id", TEXT, .encode = encode_project }
#define ADMIN_STATE_FIELD                                                                          \
  { "admin_state_up", BOOLEAN, IN_PLACE, .fallback = "true" }
#define ENABLED_FIELD                                                                              \
  { "enabled", BOOLEAN, IN_PLACE, .fallback = "true" }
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

extern const Kind composite_alarm_kind, event_alarm_kind, metrics_alarm_kind, resources_alarm_kind,
    resource_alarm_kind;
extern const Kind certificate_container_kind, generic_container_kind, order_kind,
    rsa_container_kind, secret_kind;
extern const Kind volume_quota_kind, volume_kind, volume_attachment_kind, volume_type_kind;
extern const Kind record_set_kind, zone_kind;
extern const Kind web_image_kind;
extern const Kind remote_stack_kind;
extern const Kind catalog_service_kind, endpoint_kind, region_kind;
extern const Kind domain_kind, group_kind, group_roles_kind, project_kind, role_kind, user_kind,
    user_roles_kind;
extern const Kind address_scope_kind, extra_route_kind, extra_route_set_kind, floating_ip_kind,
    floating_ip_association_kind, port_forward_kind, net_kind, port_kind, provider_net_kind,
    qos_bandwidth_limit_kind, qos_dscp_mark_kind, qos_minimum_bandwidth_kind,
    qos_minimum_packet_rate_kind, qos_policy_kind, network_quota_kind, rbac_policy_kind,
    router_kind, router_gateway_kind, router_interface_kind, security_group_kind,
    security_group_rule_kind, segment_kind, subnet_kind, subnet_pool_kind, trunk_kind;
extern const Kind flavor_kind, nova_floating_ip_kind, nova_floating_ip_association_kind,
    aggregate_kind, key_pair_kind, compute_quota_kind, server_kind, server_group_kind;
extern const Kind health_monitor_kind, l7_policy_kind, l7_rule_kind, listener_kind,
    load_balancer_kind, pool_kind, pool_member_kind;
extern const Kind container_kind;
