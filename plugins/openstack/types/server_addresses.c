/* A server's addresses. They come from Neutron, because Nova's copy of them lags. */
#include "plugins/openstack/types/port.h"
#include "plugins/openstack/types/server.h"

static Value *describe(Job *job, Value *port, Value *address, const char *type) {
  return map_of(job, "addr", address, "version",
                integer(job, strchr(text_of(job, address), ':') ? 6 : 4), "OS-EXT-IPS:type",
                string(job, type), "OS-EXT-IPS-MAC:mac_addr", get(job, port, "mac_address"), NULL);
}

static Value *addresses_of(Job *job, Value *port) {
  Value *fixed = get(job, port, "fixed_ips");
  Value *floating = api_find(job, &floating_ips, "port_id", id_of(job, port), MAY_BE_ANY_404);
  Value *where = map_of(job, "port", get(job, port, "id"), "subnets", get(job, port, "subnets"),
                        "network", get(job, port, "network"), NULL);
  Value *found = NULL;
  for (size_t i = 0; i < count(job, fixed); i++) {
    Value *address = describe(job, port, get(job, item(job, fixed, i), "ip_address"), "fixed");
    found = appended(job, found, merged(job, address, where));
  }
  for (size_t i = 0; i < count(job, floating); i++) {
    Value *address =
        describe(job, port, get(job, item(job, floating, i), "floating_ip_address"), "floating");
    found = appended(job, found, with(job, address, "port", json(job, "null")));
  }
  return found;
}

/* As in Heat, a network is listed under its name and under its id. */
static Value *file_under(Job *job, Value *map, Value *port, Value *entry) {
  const char *keys[] = {text_at(job, get(job, port, "network"), "name"),
                        text_at(job, port, "network_id")};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    map = with(job, map, keys[i], appended(job, get(job, map, keys[i]), entry));
  return map;
}

Value *address_attributes(Job *job, Value *server) {
  Value *attached = server_ports(job, server);
  Value *detailed = map_of(job, NULL), *plain = detailed, *first = NULL;
  const char *last_name = "";
  for (size_t i = 0; i < count(job, attached); i++) {
    Value *port = enrich_port(job, item(job, attached, i));
    Value *addresses = addresses_of(job, port);
    for (size_t j = 0; j < count(job, addresses); j++) {
      Value *address = get(job, item(job, addresses, j), "addr");
      detailed = file_under(job, detailed, port, item(job, addresses, j));
      plain = file_under(job, plain, port, address);
      const char *name = text_at(job, get(job, port, "network"), "name");
      if (!first || strcmp(name, last_name) > 0) { /* as in Heat */
        first = address;
        last_name = name;
      }
    }
  }
  return map_of(job, "ports", attached, "addresses", detailed, "networks", plain, "first_address",
                first ? first : string(job, ""), NULL);
}
