/* OS::Neutron::FloatingIP, FloatingIPAssociation and FloatingIPPortForward, and Nova's older two.
 */
#include "plugins/openstack/types/types.h"

static void check_floating_ip(Job *job) {
  if (!has(job, job->wanted, "port_id") && has(job, job->wanted, "fixed_ip_address"))
    reject(job, get(job, job->wanted, "fixed_ip_address"), "fixed_ip_address needs a port_id");
}

const Kind floating_ip_kind = {
    .name = "OS::Neutron::FloatingIP",
    .summary = "An address on an external network, which can lead to a port",
    .collection = &floating_ips,
    .fields =
        FIELDS({"floating_network", TEXT, REQUIRED, .formerly = "floating_network_id",
                .sent_as = "floating_network_id", .names = &networks},
               {"floating_subnet", TEXT, UNREAD, .sent_as = "subnet_id", .names = &subnets},
               {"floating_ip_address", TEXT, .constraint = VALID("ip_addr")}, VALUE_SPECS_FIELD(0),
               {"port_id", TEXT, IN_PLACE | JOINT, .cleared = "null", .names = &ports},
               {"fixed_ip_address", TEXT, IN_PLACE | JOINT, .constraint = VALID("ip_addr"),
                .cleared = "null"},
               {"dns_name", TEXT, .constraint = VALID("rel_dns_name")},
               {"dns_domain", TEXT, .constraint = VALID("dns_domain")}),
    .attributes = ATTRIBUTES({"router_id"}, {"tenant_id", STABLE}, {"floating_network_id", STABLE},
                             {"fixed_ip_address"}, {"floating_ip_address", STABLE}, {"port_id"}),
    .after = ROUTES,
    .check = check_floating_ip,
};

static Value *target_of(Job *job, Value *ends) { return with(job, ends, "floatingip_id", NULL); }

static bool is_associated(Job *job, Value *ends) {
  Value *address = api_get(job, &floating_ips, text_at(job, ends, "floatingip_id"));
  return address && satisfies(job, address, target_of(job, ends));
}

static void point(Job *job, Value *ends, Value *target, const char *once_key) {
  api_send(job, &floating_ips,
           (Request){"PUT", text_at(job, ends, "floatingip_id"),
                     .body = map_of(job, floating_ips.one, target, NULL), .tolerates = MAY_BE_BUSY,
                     .once_key = once_key});
}

static void associate(Job *job, Value *ends) { point(job, ends, target_of(job, ends), "join"); }

static void dissociate(Job *job, Value *ends) {
  point(job, ends, json(job, "{\"port_id\": null}"), "part");
}

const Kind floating_ip_association_kind = {
    .name = "OS::Neutron::FloatingIPAssociation",
    .summary = "Leads a floating IP to a port",
    .link = &(const Link){"floatingip_id", "port_id", .may_exist = true, .holds = is_associated,
                          .join = associate, .unjoin = dissociate},
    .fields = FIELDS({"floatingip_id", TEXT, REQUIRED | IN_PLACE},
                     {"port_id", TEXT, REQUIRED | IN_PLACE, .names = &ports},
                     {"fixed_ip_address", TEXT, IN_PLACE, .constraint = VALID("ip_addr")}),
    .after = ROUTES,
    .deletes_first = true,
};

const Kind port_forward_kind = {
    .name = "OS::Neutron::FloatingIPPortForward",
    .summary = "Leads one TCP or UDP port of a floating IP to a private address",
    .collection = &port_forwardings,
    .fields = FIELDS(
        {"floating_ip", TEXT, PARENT},
        {"protocol", TEXT, REQUIRED | IN_PLACE,
         .constraint = ONE_OF("tcp, udp, icmp, icmp6, sctp, dccp")},
        {"external_port", INTEGER, REQUIRED | IN_PLACE | JOINT, .constraint = PORT_RANGE},
        {"internal_port", TEXT, REQUIRED | IN_PLACE | JOINT, .sent_as = "internal_port_id",
         .names = &ports},
        {"internal_ip_address", TEXT, REQUIRED | IN_PLACE | JOINT, .constraint = VALID("ip_addr")},
        {"internal_port_number", INTEGER, IN_PLACE | JOINT, .constraint = PORT_RANGE,
         .sent_as = "internal_port"}),
    .after = ROUTES,
};

static Value *choose_pool(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  if (has(job, body, "floating_network_id"))
    return body;
  Value *external = api_list(job, &networks, "router:external", "True");
  if (count(job, external) != 1 && is_going(job))
    fail(job, "it needs a pool, since the cloud has %zu external networks", count(job, external));
  return with(job, body, "floating_network_id", get(job, item(job, external, 0), "id"));
}

const Kind nova_floating_ip_kind = {
    .name = "OS::Nova::FloatingIP",
    .summary = "The older form of OS::Neutron::FloatingIP",
    .collection = &floating_ips,
    .fields = FIELDS({"pool", TEXT, .sent_as = "floating_network_id", .names = &networks}),
    .attributes =
        ATTRIBUTES({"pool", STABLE, "floating_network_id"}, {"ip", STABLE, "floating_ip_address"}),
    .prepare = choose_pool,
};

static bool leads_to_server(Job *job, Value *ends) {
  Value *address = api_get(job, &floating_ips, text_at(job, ends, "floatingip_id"));
  Value *port = api_get(job, &ports, text_at(job, address, "port_id"));
  return port && says(job, port, "device_id", text_at(job, ends, "server_id"));
}

static void associate_with_server(Job *job, Value *ends) {
  Value *answer =
      api_send(job, &servers, (Request){"GET", text_at(job, ends, "server_id"), "os-interface"});
  Value *first = item(job, get(job, answer, "interfaceAttachments"), 0);
  Value *fixed = get(job, first, "fixed_ips"), *address = NULL;
  for (size_t i = 0; !address && i < count(job, fixed); i++)
    if (!strchr(text_at(job, item(job, fixed, i), "ip_address"), ':'))
      address = get(job, item(job, fixed, i), "ip_address");
  if (!address && is_going(job))
    fail(job, "the server has no IPv4 address on its first port");
  point(job, ends,
        map_of(job, "port_id", get(job, first, "port_id"), "fixed_ip_address", address, NULL),
        "join");
}

const Kind nova_floating_ip_association_kind = {
    .name = "OS::Nova::FloatingIPAssociation",
    .summary = "Leads a floating IP to a server's first port",
    .link = &(const Link){"floatingip_id", "server_id", .may_exist = true, .holds = leads_to_server,
                          .join = associate_with_server, .unjoin = dissociate},
    .fields = FIELDS({"floating_ip", TEXT, REQUIRED | IN_PLACE, .sent_as = "floatingip_id"},
                     {"server_id", TEXT, REQUIRED | IN_PLACE, .names = &servers}),
    .after = ROUTES,
    .deletes_first = true,
};
