/* OS::Neutron::FloatingIP and FloatingIPAssociation. */
#include "plugins/openstack/types/types.h"

/* Neutron gives a port a floating address only if a router leads there. */
#define ROUTES NAMES("OS::Neutron::Subnet", "OS::Neutron::Router", "OS::Neutron::RouterInterface")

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

static void point(Job *job, Value *ends, Value *target, const char *deed) {
  api_send(job, &floating_ips,
           (Request){"PUT", text_at(job, ends, "floatingip_id"),
                     .body = map_of(job, floating_ips.one, target, NULL), .tolerates = MAY_BE_BUSY,
                     .deed = deed});
}

static void associate(Job *job, Value *ends) { point(job, ends, target_of(job, ends), "join"); }

static void dissociate(Job *job, Value *ends) {
  point(job, ends, json(job, "{\"port_id\": null}"), "part");
}

const Kind floating_ip_association_kind = {
    .name = "OS::Neutron::FloatingIPAssociation",
    .summary = "Leads a floating IP to a port",
    .link = &(const Link){"floatingip_id", "port_id", .may_exist = true, .holds = is_associated,
                          .join = associate, .part = dissociate},
    .fields = FIELDS({"floatingip_id", TEXT, REQUIRED | IN_PLACE},
                     {"port_id", TEXT, REQUIRED | IN_PLACE, .names = &ports},
                     {"fixed_ip_address", TEXT, IN_PLACE, .constraint = VALID("ip_addr")}),
    .after = ROUTES,
    .goes_first = true,
};
