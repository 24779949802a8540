#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

/* HTTPNotFound is its error for a path that it does not know. */
static bool says_gone(Job *job, Value *body) {
  const char *type = text_at(job, get(job, body, "NeutronError"), "type");
  return (strstr(type, "NotFound") && !g_str_equal(type, "HTTPNotFound")) ||
         has(job, body, "itemNotFound");
}

static const Service neutron = {"Neutron", NAMES("network"), "v2.0",
                                NULL,      FILTERS_ALL,      .says_gone = says_gone};

#define USUAL(noun, path, one, traits)                                                             \
  {                                                                                                \
    &neutron, noun, path, one, one "s", DESCRIBED | (traits), { NAMES("BUILD"), NAMES("ERROR") }   \
  }

const Collection floating_ips =
    USUAL("floating IP", "floatingips", "floatingip", LISTED_WHOLE | CREATED_WHOLE);
const Collection networks = USUAL("network", "networks", "network", LISTED_WHOLE);
const Collection ports = USUAL("port", "ports", "port", LISTED_WHOLE | CREATED_WHOLE);
const Collection routers = USUAL("router", "routers", "router", 0);
const Collection security_groups =
    USUAL("security group", "security-groups", "security_group", OWN_PROJECT);
const Collection security_group_rules =
    USUAL("security group rule", "security-group-rules", "security_group_rule", 0);
const Collection segments = USUAL("segment", "segments", "segment", MAY_BE_HIDDEN);
const Collection subnet_pools = USUAL("subnet pool", "subnetpools", "subnetpool", MAY_BE_HIDDEN);
const Collection subnets =
    USUAL("subnet", "subnets", "subnet", MAY_BE_HIDDEN | LISTED_WHOLE | CREATED_WHOLE);
const Collection trunks = USUAL("trunk", "trunks", "trunk", 0);

const Collection address_scopes = {&neutron,        "address scope",  "address-scopes",
                                   "address_scope", "address_scopes", MAY_BE_HIDDEN};
const Collection network_quotas = {&neutron, "quota", "quotas", "quota"};
const Collection port_forwardings = {&neutron, "port forwarding",
                                     "floatingips/{floating_ip}/port_forwardings",
                                     "port_forwarding", "port_forwardings"};
const Collection rbac_policies = {&neutron, "RBAC policy", "rbac-policies", "rbac_policy",
                                  "rbac_policies"};

const Collection qos_policies = {&neutron, "QoS policy", "qos/policies",
                                 "policy", "policies",   DESCRIBED | MAY_BE_HIDDEN};

#define QOS_RULES(noun, one)                                                                       \
  { &neutron, noun, "qos/policies/{policy}/" one "s", one, one "s" }

const Collection qos_bandwidth_limits = QOS_RULES("bandwidth limit", "bandwidth_limit_rule");
const Collection qos_dscp_marks = QOS_RULES("DSCP marking rule", "dscp_marking_rule");
const Collection qos_minimum_bandwidths = QOS_RULES("minimum bandwidth", "minimum_bandwidth_rule");
const Collection qos_minimum_packet_rates =
    QOS_RULES("minimum packet rate", "minimum_packet_rate_rule");
