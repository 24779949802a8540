#include "plugins/openstack/types/server_nics.h"

#include "plugins/openstack/types/port.h"
#include "plugins/openstack/types/server.h"

const Field nic_fields[] = {{"network", TEXT, .formerly = "uuid", .names = &networks},
                            {"subnet", TEXT, .names = &subnets},
                            {"port", TEXT, .names = &ports},
                            {"fixed_ip", TEXT, .constraint = VALID("ip_addr")},
                            {"floating_ip", TEXT},
                            {"tag", TEXT},
                            {"allocate_network", TEXT, .constraint = ONE_OF("none, auto")},
                            {"port_extra_properties", MAP, .fields = FIELDS(PORT_EXTRA_FIELDS)},
                            {0}};

void check_networks(Job *job) {
  Value *nics = get(job, job->wanted, "networks");
  for (size_t i = 0; i < count(job, nics); i++) {
    Value *nic = item(job, nics, i);
    at_least_one(job, nic, NAMES("network", "subnet", "port", "allocate_network"));
    if (has(job, nic, "allocate_network") && count(job, nic) + count(job, nics) > 2)
      reject(job, nic, "allocate_network must be all that networks holds");
    if (has(job, nic, "port") && count(job, get(job, job->wanted, "security_groups")) &&
        kind_of(job, nic) == HEARTH_MAP && (count(job, nic) == 1 || given(job, nic, "port")))
      reject(job, nic, "security_groups does not reach a port that is given; set them on the port");
    at_most_one(job, nic, NAMES("port", "fixed_ip"));
    at_most_one(job, nic, NAMES("port", "port_extra_properties"));
    if (has(job, get(job, get(job, nic, "port_extra_properties"), "value_specs"), "description"))
      reject(job, nic, "this port's description is for hearth's mark; use an OS::Neutron::Port");
  }
}

Value *nics_of(Job *job, Value *networks_property, bool is_new) {
  Value *nics = json(job, count(job, networks_property) ? "[]" : "[{}]");
  for (size_t i = 0; i < count(job, networks_property); i++) {
    Value *nic = item(job, networks_property, i);
    nic = (is_new ? encode : encode_as_before)(job, nic_fields, nic);
    if (!says(job, nic, "allocate_network", "none"))
      nics = appended(job, nics, with(job, nic, "allocate_network", NULL));
  }
  return nics;
}

Value *fixed_ips_of(Job *job, Value *nic) {
  Value *address = map_of(job, "subnet_id", get(job, nic, "subnet"), "ip_address",
                          get(job, nic, "fixed_ip"), NULL);
  return count(job, address) ? appended(job, NULL, address) : NULL;
}

bool fits(Job *job, Value *port, Value *nic) {
  if (has(job, nic, "port"))
    return says(job, nic, "port", id_of(job, port));
  return satisfies(job, port, map_of(job, "network_id", get(job, nic, "network"), NULL)) &&
         satisfies_each(job, get(job, port, "fixed_ips"), fixed_ips_of(job, nic));
}

Value *claim(Job *job, Value *attached, Value *nics, Value *former) {
  static const char *const demands[] = {"port", "fixed_ip", "subnet", "network", NULL};
  g_autoptr(GPtrArray) claimed = g_ptr_array_new();
  g_ptr_array_set_size(claimed, (gint)count(job, nics));
  for (size_t pass = 0; pass < G_N_ELEMENTS(demands); pass++)
    for (size_t i = 0; i < claimed->len; i++) {
      Value *nic = item(job, nics, i);
      if (demands[pass] && !has(job, nic, demands[pass]))
        continue;
      for (size_t j = 0; !claimed->pdata[i] && j < count(job, attached); j++) {
        Value *port = item(job, attached, j);
        if (fits(job, port, nic) && !g_ptr_array_find(claimed, port, NULL) &&
            (has(job, nic, "port") || !find_by(job, former, "port", id_of(job, port))))
          claimed->pdata[i] = (gpointer)port;
      }
    }
  for (size_t i = 0; i < claimed->len; i++)
    if (!claimed->pdata[i])
      claimed->pdata[i] = (gpointer)json(job, "null");
  return list_from(job, claimed);
}

bool is_claimed(Job *job, Value *claims, Value *port) {
  return find_by(job, claims, "id", id_of(job, port));
}

Value *nic_of(Job *job, Value *port, Value *claims, Value *nics) {
  for (size_t i = 0; i < count(job, claims); i++)
    if (says(job, item(job, claims, i), "id", id_of(job, port)))
      return item(job, nics, i);
  return NULL;
}

Value *attached_to(Job *job, const char *server) {
  return *server ? api_find(job, &ports, "device_id", server, 0) : NULL;
}

Value *floating_ip_of(Job *job, Value *nic) {
  return api_get(job, &floating_ips, text_at(job, nic, "floating_ip"));
}

Value *observe_networks(Job *job, Value *wanted, Value *server) {
  Value *nics = nics_of(job, wanted, false);
  Value *attached = get(job, server, "ports");
  Value *claims = claim(job, attached, nics, NULL);
  Value *seen = json(job, "[]");
  if (!count(job, item(job, nics, 0)))
    return wanted;
  for (size_t i = 0; i < count(job, nics); i++) {
    Value *nic = item(job, wanted, i), *port = item(job, claims, i);
    if (given(job, nic, "floating_ip") &&
        !says(job, floating_ip_of(job, nic), "port_id", id_of(job, port)))
      nic = with(job, nic, "floating_ip", NULL);
    if (kind_of(job, port) == HEARTH_MAP)
      seen = appended(job, seen, nic);
  }
  for (size_t i = 0; is_import(job) && i < count(job, attached); i++)
    if (!is_claimed(job, claims, item(job, attached, i))) /* an import takes the server whole */
      seen = appended(job, seen, map_of(job, "port", get(job, item(job, attached, i), "id"), NULL));
  if (!count(job, seen))
    return json(job, "[{\"allocate_network\": \"none\"}]");
  return is_same(job, seen, wanted) ? wanted : seen;
}

Value *server_ports(Job *job, Value *server) {
  Value *attached = attached_to(job, id_of(job, server));
  Value *claims =
      claim(job, attached, nics_of(job, get(job, job->wanted, "networks"), false), NULL);
  Value *ordered = NULL;
  for (size_t i = 0; i < count(job, claims); i++)
    if (kind_of(job, item(job, claims, i)) == HEARTH_MAP)
      ordered = appended(job, ordered, item(job, claims, i));
  for (size_t i = 0; i < count(job, attached); i++)
    if (!is_claimed(job, claims, item(job, attached, i)))
      ordered = appended(job, ordered, item(job, attached, i));
  return ordered;
}
