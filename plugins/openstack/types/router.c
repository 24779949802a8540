/* OS::Neutron::Router, RouterInterface and RouterGateway. */
#include "plugins/openstack/types/port.h"

const Kind router_kind = {
    .name = "OS::Neutron::Router",
    .summary = "A router",
    .collection = &routers,
    .fields = FIELDS(
        NAME_FIELD, TAGS_FIELD, ADMIN_STATE_FIELD, VALUE_SPECS_FIELD(IN_PLACE),
        {"external_gateway_info", MAP, IN_PLACE, .cleared = "null",
         .fields = FIELDS({"network", TEXT, REQUIRED, .sent_as = "network_id", .names = &networks},
                          {"enable_snat", BOOLEAN},
                          {"external_fixed_ips", LIST, AT_LEAST, .fields = fixed_ip_fields})},
        {"distributed", BOOLEAN}, {"ha", BOOLEAN}, PROJECT_FIELD,
        {"availability_zone_hints", TEXTS},
        {"l3_agent_id", TEXT, .refused = "Neutron chooses the agents"},
        {"l3_agent_ids", LIST, .refused = "Neutron chooses the agents"}),
    .attributes = ATTRIBUTES({"status"}, {"external_gateway_info"}, {"name"}, {"admin_state_up"},
                             {"tenant_id", STABLE}),
    .after = NAMES("OS::Neutron::Subnet"),
};

static void check_interface(Job *job) {
  at_least_one(job, job->wanted, NAMES("subnet", "port"));
  at_most_one(job, job->wanted, NAMES("subnet", "port"));
  if (!given(job, job->wanted, "subnet") && !given(job, job->wanted, "port"))
    reject(job, job->wanted, "its subnet or port cannot be empty");
}

static bool has_interface(Job *job, Value *ends) {
  Value *attached = api_list(job, &ports, "device_id", text_at(job, ends, "router_id"));
  if (has(job, ends, "port_id"))
    return find_by(job, attached, "id", text_at(job, ends, "port_id"));
  for (size_t i = 0; i < count(job, attached); i++) {
    Value *port = item(job, attached, i);
    if (strstr(text_at(job, port, "device_owner"), "interface") &&
        find_by(job, get(job, port, "fixed_ips"), "subnet_id", text_at(job, ends, "subnet_id")))
      return true;
  }
  return false;
}

static void add_interface(Job *job, Value *ends) {
  api_send(job, &routers,
           (Request){"PUT", text_at(job, ends, "router_id"), "add_router_interface",
                     with(job, ends, "router_id", NULL), .tolerates = MAY_BE_LOST,
                     .once_key = "join"});
}

static void remove_interface(Job *job, Value *ends) {
  api_send(job, &routers,
           (Request){"PUT", text_at(job, ends, "router_id"), "remove_router_interface",
                     with(job, ends, "router_id", NULL), .tolerates = MAY_BE_GONE | MAY_BE_BUSY,
                     .once_key = "part"});
}

const Kind router_interface_kind = {
    .name = "OS::Neutron::RouterInterface",
    .summary = "Joins a subnet or a port to a router",
    .link =
        &(const Link){"router_id", .choices = "subnet_id=ID or router_id:port_id=ID",
                      .holds = has_interface, .join = add_interface, .unjoin = remove_interface},
    .fields =
        FIELDS({"router", TEXT, REQUIRED, .formerly = "router_id", .sent_as = "router_id",
                .names = &routers},
               {"subnet", TEXT, .formerly = "subnet_id", .sent_as = "subnet_id", .names = &subnets},
               {"port", TEXT, .formerly = "port_id", .sent_as = "port_id", .names = &ports}),
    .check = check_interface,
};

static bool has_gateway(Job *job, Value *ends) {
  Value *router = api_get(job, &routers, text_at(job, ends, "router_id"));
  return router && says(job, get(job, router, "external_gateway_info"), "network_id",
                        text_at(job, ends, "network_id"));
}

static void put_gateway(Job *job, Value *ends, Value *gateway, const char *once_key) {
  Value *changes = map_of(job, "external_gateway_info", gateway, NULL);
  api_send(job, &routers,
           (Request){"PUT", text_at(job, ends, "router_id"),
                     .body = map_of(job, routers.one, changes, NULL), .tolerates = MAY_BE_BUSY,
                     .once_key = once_key});
}

static void set_gateway(Job *job, Value *ends) {
  put_gateway(job, ends, with(job, ends, "router_id", NULL), "join");
}

static void clear_gateway(Job *job, Value *ends) {
  put_gateway(job, ends, map_of(job, NULL), "part");
}

const Kind router_gateway_kind = {
    .name = "OS::Neutron::RouterGateway",
    .summary = "Joins a router to an external network; the older form of external_gateway_info",
    .link = &(const Link){"router_id", "network_id", .holds = has_gateway, .join = set_gateway,
                          .unjoin = clear_gateway},
    .fields = FIELDS({"router_id", TEXT, REQUIRED, .names = &routers},
                     {"network", TEXT, REQUIRED, .formerly = "network_id", .sent_as = "network_id",
                      .names = &networks}),
    .after = NAMES("OS::Neutron::Subnet", "OS::Neutron::RouterInterface"),
    .deletes_first = true,
};
