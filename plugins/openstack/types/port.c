/* OS::Neutron::Port. */
#include "plugins/openstack/types/port.h"

const Field fixed_ip_fields[] = {
    {"subnet", TEXT, .formerly = "subnet_id", .sent_as = "subnet_id", .names = &subnets},
    {"ip_address", TEXT, .constraint = VALID("ip_addr")},
    {0}};

const Field address_pair_fields[] = {
    {"ip_address", TEXT, REQUIRED, .constraint = VALID("ip_or_cidr")},
    {"mac_address", TEXT, .constraint = VALID("mac_addr")},
    {0}};

Value *encode_no_fixed_ips(Job *job, Value *wants_none) {
  return host->truth(job->call, wants_none) ? json(job, "[]") : NULL;
}

static void check_port(Job *job) {
  if (is_true_at(job, job->wanted, "no_fixed_ips") && is_true_at(job, job->wanted, "fixed_ips"))
    at_most_one(job, job->wanted, NAMES("fixed_ips", "no_fixed_ips"));
}

/* Two ports cannot have one address, so the port that this one replaces gives it up. */
static void take_addresses(Job *job) {
  Value *wanted = get(job, job->wanted, "fixed_ips");
  Value *former = count(job, wanted) ? api_get(job, &ports, replaced_id(job)) : NULL;
  Value *held = get(job, former, "fixed_ips");
  Value *network = former ? encode_property(job, "network") : NULL;
  Value *kept = json(job, "[]");
  for (size_t i = 0; i < count(job, held); i++)
    if (!find_by(job, wanted, "ip_address", text_at(job, item(job, held, i), "ip_address")))
      kept = appended(job, kept, item(job, held, i));
  if (count(job, kept) < count(job, held) && is_same(job, network, get(job, former, "network_id")))
    api_update(job, &ports, id_of(job, former), map_of(job, "fixed_ips", kept, NULL));
}

static Value *prepare_port(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  take_addresses(job);
  return body;
}

static void converge_port(Job *job, Value *port) {
  Value *changes = changes_for(job, port);
  if (has(job, changes, "fixed_ips"))
    take_addresses(job);
  put_changes(job, port, changes);
}

Value *enrich_port(Job *job, Value *port) {
  Value *addresses = get(job, port, "fixed_ips");
  Value *ranges = json(job, "[]");
  for (size_t i = 0; i < count(job, addresses); i++)
    ranges = appended(
        job, ranges,
        api_get_related(job, &subnets, text_at(job, item(job, addresses, i), "subnet_id")));
  Value *network = api_get_related(job, &networks, text_at(job, port, "network_id"));
  return with(job, with(job, port, "subnets", ranges), "network", network);
}

const Kind port_kind = {
    .name = "OS::Neutron::Port",
    .summary = "A connection to a network, with its addresses",
    .collection = &ports,
    .fields = FIELDS(
        NAME_FIELD, TAGS_FIELD, PORT_EXTRA_FIELDS,
        {"network", TEXT, REQUIRED, .formerly = "network_id", .sent_as = "network_id",
         .names = &networks},
        {"fixed_ips", LIST, IN_PLACE | AT_LEAST, .fields = fixed_ip_fields},
        {"security_groups", TEXTS, IN_PLACE, .cleared = "[\"default\"]", .names = &security_groups},
        {"device_id", TEXT, IN_PLACE, .cleared = "\"\""},
        {"device_owner", TEXT, IN_PLACE, .cleared = "\"\""},
        {"dns_name", TEXT, IN_PLACE, .constraint = VALID("dns_name"), .cleared = "\"\""},
        {"replacement_policy", TEXT, SETTING, .fallback = "AUTO", .constraint = ONE_OF("AUTO")}),
    .attributes = ATTRIBUTES(
        {"admin_state_up"}, {"device_id"}, {"device_owner"}, {"fixed_ips"}, {"mac_address", STABLE},
        {"name"}, {"network_id", STABLE}, {"security_groups"}, {"status"}, {"tenant_id", STABLE},
        {"allowed_address_pairs"}, {"subnets"}, {"port_security_enabled"}, {"qos_policy_id"},
        {"dns_assignment"}, {"network"}, {"propagate_uplink_status"}),
    .after = NAMES("OS::Neutron::Subnet"),
    .check = check_port,
    .prepare = prepare_port,
    .converge = converge_port,
    .enrich = enrich_port,
};
