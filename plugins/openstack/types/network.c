/* OS::Neutron::Net, ProviderNet and Subnet. */
#include "plugins/openstack/types/types.h"

#define NETWORK_FIELDS                                                                             \
  NAME_FIELD, ADMIN_STATE_FIELD, TAGS_FIELD, PROJECT_FIELD,                                        \
      {"port_security_enabled", BOOLEAN, IN_PLACE}, {"availability_zone_hints", TEXTS}, {          \
    "dns_domain", TEXT, IN_PLACE, .constraint = VALID("dns_domain"), .cleared = "\"\""             \
  }

/* As in Heat, the value_specs of other types may override a property. */
static void check_net(Job *job) {
  Value *specs = get(job, job->wanted, "value_specs");
  for (size_t i = 0; i < count(job, specs); i++) {
    const char *key = key_at(job, specs, i);
    if (!field_named(job->kind->fields, key) && !g_strv_contains(NAMES("shared", "tenant_id"), key))
      continue;
    host->blame(job->call, item(job, specs, i));
    fail(job, "value_specs cannot have the key \"%s\"", key);
  }
}

const Kind net_kind = {
    .name = "OS::Neutron::Net",
    .summary = "A network",
    .collection = &networks,
    .fields = FIELDS(NETWORK_FIELDS, VALUE_SPECS_FIELD(IN_PLACE), QOS_POLICY_FIELD,
                     /* A network that a policy shares with this project shows as shared too. */
                     {"shared", BOOLEAN, IN_PLACE | UNREAD, .fallback = "false"},
                     {"dhcp_agent_ids", LIST, .refused = "Neutron chooses the agents"}),
    .attributes =
        ATTRIBUTES({"status"}, {"name"}, {"subnets"}, {"admin_state_up"}, {"tenant_id", STABLE},
                   {"port_security_enabled"}, {"mtu"}, {"qos_policy_id"}, {"l2_adjacency"}),
    .check = check_net,
};

static void check_provider_net(Job *job) {
  if (has(job, job->wanted, "segmentation_id") && given(job, job->wanted, "segmentation_id") &&
      g_strv_contains(NAMES("flat", "local"), text_at(job, job->wanted, "network_type")))
    reject(job, get(job, job->wanted, "segmentation_id"),
           "a flat or local network has no segmentation_id");
}

const Kind provider_net_kind = {
    .name = "OS::Neutron::ProviderNet",
    .summary = "A network on a given physical segment",
    .collection = &networks,
    .fields = FIELDS(
        NETWORK_FIELDS,
        {"network_type", TEXT, REQUIRED | IN_PLACE, .sent_as = "provider:network_type",
         .constraint = ONE_OF("local, vlan, vxlan, gre, geneve, flat")},
        {"physical_network", TEXT, IN_PLACE, .sent_as = "provider:physical_network"},
        {"segmentation_id", TEXT, IN_PLACE, .sent_as = "provider:segmentation_id"},
        {"shared", BOOLEAN, IN_PLACE, .fallback = "true"},
        {"router_external", BOOLEAN, IN_PLACE, .fallback = "false", .sent_as = "router:external"}),
    .attributes = ATTRIBUTES({"status"}, {"subnets"}),
    .check = check_provider_net,
};

static void check_subnet(Job *job) {
  Value *subnet = job->wanted;
  at_least_one(job, subnet, NAMES("cidr", "subnetpool"));
  at_most_one(job, subnet, NAMES("cidr", "subnetpool"));
  if (is_true_at(job, subnet, "prefixlen"))
    at_most_one(job, subnet, NAMES("cidr", "prefixlen"));
  Value *advertised = given(job, subnet, "ipv6_ra_mode");
  Value *assigned = given(job, subnet, "ipv6_address_mode");
  if ((advertised || assigned) && integer_at(job, subnet, "ip_version") == 4)
    reject(job, advertised ? advertised : assigned, "the IPv6 modes need ip_version 6");
  if (advertised && assigned && !is_same(job, advertised, assigned))
    reject(job, assigned, "ipv6_ra_mode and ipv6_address_mode must be the same");
  Value *gateway = given(job, subnet, "gateway_ip");
  if (gateway && !g_hostname_is_ip_address(text_of(job, gateway)))
    reject(job, gateway, "gateway_ip must be an address, or empty for no gateway");
}

/* Left out, the gateway is Neutron's choice; empty, there is none. */
static Value *encode_gateway(Job *job, Value *address) {
  return *text_of(job, address) ? address : json(job, "null");
}

#define IPV6_MODES ONE_OF("dhcpv6-stateful, dhcpv6-stateless, slaac")

const Kind subnet_kind = {
    .name = "OS::Neutron::Subnet",
    .summary = "A range of addresses on a network",
    .collection = &subnets,
    .fields =
        FIELDS(NAME_FIELD, TAGS_FIELD, VALUE_SPECS_FIELD(IN_PLACE), PROJECT_FIELD,
               {"network", TEXT, REQUIRED, .formerly = "network_id", .sent_as = "network_id",
                .names = &networks},
               {"cidr", TEXT, .constraint = VALID("net_cidr")},
               {"subnetpool", TEXT, .sent_as = "subnetpool_id", .names = &subnet_pools},
               {"prefixlen", INTEGER, .constraint = "range: {min: 0}"},
               {"ip_version", INTEGER, .fallback = "4", .constraint = ONE_OF("4, 6")},
               {"ipv6_ra_mode", TEXT, .constraint = IPV6_MODES},
               {"ipv6_address_mode", TEXT, .constraint = IPV6_MODES},
               {"dns_nameservers", LIST, IN_PLACE | ORDERED, .fallback = "[]"},
               {"gateway_ip", TEXT, IN_PLACE, .encode = encode_gateway},
               {"enable_dhcp", BOOLEAN, IN_PLACE, .fallback = "true"},
               {"segment", TEXT, IN_PLACE, .sent_as = "segment_id", .names = &segments},
               {"allocation_pools", LIST, IN_PLACE, .cleared = "[]",
                .fields = FIELDS({"start", TEXT, REQUIRED, .constraint = VALID("ip_addr")},
                                 {"end", TEXT, REQUIRED, .constraint = VALID("ip_addr")})},
               {"host_routes", LIST, IN_PLACE, .cleared = "[]",
                .fields = FIELDS({"destination", TEXT, REQUIRED, .constraint = VALID("net_cidr")},
                                 {"nexthop", TEXT, REQUIRED, .constraint = VALID("ip_addr")})}),
    .attributes =
        ATTRIBUTES({"name"}, {"network_id", STABLE}, {"tenant_id", STABLE}, {"allocation_pools"},
                   {"gateway_ip"}, {"host_routes"}, {"ip_version", STABLE}, {"cidr", STABLE},
                   {"dns_nameservers"}, {"enable_dhcp"}),
    .check = check_subnet,
};
