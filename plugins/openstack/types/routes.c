/* OS::Neutron::ExtraRoute and ExtraRouteSet. */
#include "plugins/openstack/types/types.h"

/* A next hop must be on one of the router's subnets. */
#define ROUTER_PORTS NAMES("OS::Neutron::RouterInterface", "OS::Neutron::RouterGateway")
#define ROUTE_FIELDS                                                                               \
  {"destination", TEXT, REQUIRED, .constraint = VALID("net_cidr")}, {                              \
    "nexthop", TEXT, REQUIRED, .constraint = VALID("ip_addr")                                      \
  }

/* These actions leave the router's other routes alone, whoever changes them meanwhile. */
static void send_route(Job *job, const char *router, const char *action, Value *route,
                       const char *once_key) {
  Value *routes = map_of(job, "routes", appended(job, NULL, route), NULL);
  api_send(job, &routers,
           (Request){"PUT", router, action, map_of(job, routers.one, routes, NULL),
                     .once_key = once_key});
}

static void add_route(Job *job, Value *router, Value *route) {
  send_route(job, id_of(job, router), "add_extraroutes", route, NULL);
}

static void remove_route(Job *job, Value *router, Value *route) {
  send_route(job, id_of(job, router), "remove_extraroutes", route, NULL);
}

const Kind extra_route_set_kind = {
    .name = "OS::Neutron::ExtraRouteSet",
    .summary = "Static routes of a router",
    .lifecycle = &entries_lifecycle,
    .fields = FIELDS({"router", TEXT, REQUIRED, .names = &routers},
                     {"routes", LIST, IN_PLACE, .fallback = "[]", .fields = FIELDS(ROUTE_FIELDS),
                      .entries = &(const Entries){add_route, remove_route}}),
    .after = ROUTER_PORTS,
    .deletes_first = true,
};

static Value *route_of(Job *job, Value *ends) { return with(job, ends, "router_id", NULL); }

static bool has_route(Job *job, Value *ends) {
  Value *router = api_get(job, &routers, text_at(job, ends, "router_id"));
  return satisfies_each(job, get(job, router, "routes"), appended(job, NULL, route_of(job, ends)));
}

static void join_route(Job *job, Value *ends) {
  send_route(job, text_at(job, ends, "router_id"), "add_extraroutes", route_of(job, ends), "join");
}

static void unjoin_route(Job *job, Value *ends) {
  send_route(job, text_at(job, ends, "router_id"), "remove_extraroutes", route_of(job, ends),
             "part");
}

/* IPv6 addresses have colons too, so the destination ends with its prefix length. */
static Value *parse_route(Job *job, const char *id) {
  g_auto(GStrv) parts = g_regex_split_simple("^([^:]+):(.+/\\d+):(.+)$", id, 0, 0);
  if (g_strv_length(parts) < 4)
    return fail(job, "its id must have the form router_id:destination:nexthop");
  return map_of(job, "router_id", string(job, parts[1]), "destination", string(job, parts[2]),
                "nexthop", string(job, parts[3]), NULL);
}

const Kind extra_route_kind = {
    .name = "OS::Neutron::ExtraRoute",
    .summary = "One static route of a router",
    .link = &(const Link){"router_id", "destination", .holds = has_route, .join = join_route,
                          .unjoin = unjoin_route, .parse = parse_route},
    .fields = FIELDS({"router_id", TEXT, REQUIRED, .names = &routers}, ROUTE_FIELDS),
    .after = ROUTER_PORTS,
    .deletes_first = true,
};
