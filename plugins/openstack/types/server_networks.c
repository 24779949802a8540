/* A server's `networks`. Each item, a "nic", stands for one port: the template's own, one that Nova
 * makes and deletes, or one that we make, mark and delete because Nova cannot make its like. */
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
  }
}

/* With ids for names. An empty nic leaves the choice of a network to Nova. */
static Value *nics_of(Job *job, Value *networks_property, bool is_new) {
  Value *nics = json(job, count(job, networks_property) ? "[]" : "[{}]");
  for (size_t i = 0; i < count(job, networks_property); i++) {
    Value *nic = item(job, networks_property, i);
    nic = (is_new ? encode : encode_as_before)(job, nic_fields, nic);
    if (!says(job, nic, "allocate_network", "none"))
      nics = appended(job, nics, with(job, nic, "allocate_network", NULL));
  }
  return nics;
}

static Value *fixed_ips_of(Job *job, Value *nic) {
  Value *address = map_of(job, "subnet_id", get(job, nic, "subnet"), "ip_address",
                          get(job, nic, "fixed_ip"), NULL);
  return count(job, address) ? appended(job, NULL, address) : NULL;
}

static bool fits(Job *job, Value *port, Value *nic) {
  if (has(job, nic, "port"))
    return says(job, nic, "port", id_of(job, port));
  return satisfies(job, port, map_of(job, "network_id", get(job, nic, "network"), NULL)) &&
         satisfies_each(job, get(job, port, "fixed_ips"), fixed_ips_of(job, nic));
}

/* The port of each nic, or null. Those that ask for the most choose first, and a port that one of
 * `former` names is not for a nic that does not. */
static Value *claim(Job *job, Value *attached, Value *nics, Value *former) {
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

static bool is_claimed(Job *job, Value *claims, Value *port) {
  return find_by(job, claims, "id", id_of(job, port));
}

static Value *attached_to(Job *job, const char *server) {
  return *server ? api_list(job, &ports, "device_id", server) : NULL;
}

Value *server_own_ports(Job *job) { return api_list(job, &ports, "description", own_mark(job)); }

static void detach(Job *job, Value *port) {
  const char *path = print(job, "os-interface/%s", escaped(job, id_of(job, port)));
  api_send(job, &servers,
           (Request){"DELETE", text_at(job, port, "device_id"), path,
                     .tolerates = MAY_BE_GONE | MAY_BE_BUSY, .deed = path});
}

static const char *own_port_name(Job *job) {
  return print(job, "%s-%s-port", text_of(job, field_of(job, HEARTH_FIELD_STACK_NAME)),
               text_of(job, field_of(job, HEARTH_FIELD_NAME)));
}

/* The server that this one replaces is still there, and gives up the ports and addresses that are
 * wanted. If it failed or has vanished, the ports that were made for it are idle. */
static void take_from_replaced(Job *job, Value *nics) {
  if (!*replaced_id(job))
    return;
  Value *held = attached_to(job, replaced_id(job));
  Value *namesakes = api_list(job, &ports, "name", own_port_name(job));
  bool is_detaching = false;
  for (size_t i = 0; i < count(job, namesakes); i++)
    if (!given(job, item(job, namesakes, i), "device_id") &&
        is_marked(job, item(job, namesakes, i)))
      held = appended(job, held, item(job, namesakes, i));
  for (size_t i = 0; i < count(job, held); i++)
    for (size_t j = 0; j < count(job, nics); j++) {
      Value *port = item(job, held, i), *nic = item(job, nics, j);
      if (!(has(job, nic, "port") || has(job, nic, "fixed_ip")) || !fits(job, port, nic))
        continue;
      is_detaching |= given(job, port, "device_id") != NULL;
      if (given(job, port, "device_id"))
        detach(job, port);
      else if (!has(job, nic, "port"))
        api_delete(job, &ports, id_of(job, port));
    }
  if (is_detaching)
    job_wait(job, "the server that it replaces to give up a port");
}

static Value *make_port(Job *job, Value *nic) {
  Value *network = get(job, nic, "network");
  Value *groups = encode_property(job, "security_groups");
  if (!network)
    network = get(job, api_get(job, &subnets, text_at(job, nic, "subnet")), "network_id");
  if (!network && is_going(job))
    fail(job, "there is no subnet with the id %s", text_at(job, nic, "subnet"));
  Value *body =
      map_of(job, "network_id", network, "name", string(job, own_port_name(job)), "fixed_ips",
             fixed_ips_of(job, nic), "security_groups", count(job, groups) ? groups : NULL, NULL);
  body = with(job, merged(job, body, get(job, nic, "port_extra_properties")), "description",
              string(job, own_mark(job)));
  Value *answer =
      api_send(job, &ports, (Request){"POST", .body = map_of(job, ports.one, body, NULL)});
  return get(job, get(job, answer, ports.one), "id");
}

Value *prepare_networks(Job *job) {
  Value *wanted = get(job, job->wanted, "networks");
  Value *allocation = get(job, item(job, wanted, 0), "allocate_network");
  if (allocation || !count(job, wanted))
    return allocation;
  Value *nics = nics_of(job, wanted, true);
  Value *requested = NULL;
  take_from_replaced(job, nics);
  for (size_t i = 0; is_going(job) && i < count(job, nics); i++) {
    Value *nic = item(job, nics, i), *port = get(job, nic, "port");
    if (!port && (has(job, nic, "subnet") || has(job, nic, "port_extra_properties"))) {
      leave_trace(job);
      port = make_port(job, nic);
    }
    Value *request = port ? map_of(job, "port", port, NULL)
                          : map_of(job, "uuid", get(job, nic, "network"), "fixed_ip",
                                   get(job, nic, "fixed_ip"), NULL);
    requested = appended(job, requested, with(job, request, "tag", get(job, nic, "tag")));
  }
  return requested;
}

/* For a port that Nova makes now, it would not use the server's security groups. */
static void attach(Job *job, Value *server, Value *nic, size_t index) {
  const char *deed = print(job, "attach %zu", index);
  if (is_done(job, deed))
    fail(job, "Nova has not attached networks[%zu]", index);
  Value *port =
      has(job, nic, "port") || !count(job, nic) ? get(job, nic, "port") : make_port(job, nic);
  Value *body = map_of(job, "port_id", port, "tag", get(job, nic, "tag"), NULL);
  api_send(job, &servers,
           (Request){"POST", id_of(job, server), "os-interface",
                     map_of(job, "interfaceAttachment", body, NULL),
                     has(job, nic, "tag") ? "compute 2.49" : NULL, MAY_BE_BUSY, deed});
  job_repeat(job);
}

static void delete_idle_ports(Job *job) {
  Value *own = server_own_ports(job);
  for (size_t i = 0; i < count(job, own); i++)
    if (!given(job, item(job, own, i), "device_id"))
      api_delete(job, &ports, id_of(job, item(job, own, i)));
}

static Value *floating_ip_of(Job *job, Value *nic) {
  return api_get(job, &floating_ips, text_at(job, nic, "floating_ip"));
}

static void release_floating_ips(Job *job, Value *former, Value *nics, Value *attached) {
  for (size_t i = 0; i < count(job, former); i++) {
    const char *id = text_at(job, item(job, former, i), "floating_ip");
    if (*id && !find_by(job, nics, "floating_ip", id) &&
        find_by(job, attached, "id",
                text_at(job, floating_ip_of(job, item(job, former, i)), "port_id")))
      api_put(job, &floating_ips, id, json(job, "{\"port_id\": null}"));
  }
}

static void dress_port(Job *job, Value *port, Value *nic) {
  Value *extras = get(job, nic, "port_extra_properties");
  Value *changes = NULL;
  for (size_t i = 0; i < count(job, extras); i++) {
    const char *key = key_at(job, extras, i);
    if (has(job, port, key) && !satisfies(job, get(job, port, key), item(job, extras, i)))
      changes = with(job, changes, key, item(job, extras, i));
  }
  if (changes)
    api_put(job, &ports, id_of(job, port), changes);
  if (has(job, nic, "floating_ip") &&
      !says(job, floating_ip_of(job, nic), "port_id", id_of(job, port)))
    api_put(job, &floating_ips, text_at(job, nic, "floating_ip"),
            map_of(job, "port_id", get(job, port, "id"), "fixed_ip_address",
                   get(job, nic, "fixed_ip"), NULL));
}

/* A port that somebody else has attached is left alone. */
void converge_networks(Job *job, Value *server) {
  Value *former = nics_of(job, get(job, job->old, "networks"), false);
  Value *nics = nics_of(job, get(job, job->wanted, "networks"), has_changed(job, "networks"));
  Value *attached = attached_to(job, id_of(job, server));
  Value *had = claim(job, attached, former, NULL), *claims = claim(job, attached, nics, former);
  release_floating_ips(job, former, nics, attached);
  for (size_t i = 0; i < count(job, attached); i++) {
    Value *port = item(job, attached, i);
    if (!is_claimed(job, claims, port) &&
        (is_claimed(job, had, port) || says(job, port, "description", own_mark(job)))) {
      detach(job, port);
      job_wait(job, "a port to be detached");
    }
  }
  if (!is_done(job, "create"))
    delete_idle_ports(job);
  for (size_t i = 0; is_going(job) && i < count(job, nics); i++) {
    Value *nic = item(job, nics, i), *port = item(job, claims, i);
    if (kind_of(job, port) == HEARTH_MAP) {
      dress_port(job, port, nic);
    } else if (count(job, nic) || has_changed(job, "networks")) { /* Nova may have had no choice */
      take_from_replaced(job, appended(job, NULL, nic));
      attach(job, server, nic, i);
    }
  }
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
  for (size_t i = 0; !field_of(job, HEARTH_FIELD_TOKEN) && i < count(job, attached); i++)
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
