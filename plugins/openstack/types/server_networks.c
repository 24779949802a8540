/* Gives a server the ports that its `networks` asks for. */
#include "plugins/openstack/types/server.h"
#include "plugins/openstack/types/server_nics.h"

static bool needs_own_port(Job *job, Value *nic) {
  return !has(job, nic, "port") &&
         (has(job, nic, "subnet") || has(job, nic, "port_extra_properties"));
}

/* An import changes nothing in the cloud, so these are noted instead of marked. */
void adopt_ports(Job *job, Value *server) {
  Value *nics = nics_of(job, get(job, job->wanted, "networks"), false);
  Value *claims = claim(job, attached_to(job, id_of(job, server)), nics, NULL);
  Value *adopted = NULL;
  for (size_t i = 0; i < count(job, claims); i++)
    if (needs_own_port(job, item(job, nics, i)) && has(job, item(job, claims, i), "id"))
      adopted = appended(job, adopted, get(job, item(job, claims, i), "id"));
  job->state = with(job, job->state, "ports", adopted);
}

Value *server_own_ports(Job *job) {
  Value *own = api_list(job, &ports, "description", own_mark(job));
  Value *adopted = get(job, job->state, "ports");
  const char *server = physical_id(job);
  for (size_t i = 0; i < count(job, adopted); i++) {
    Value *port = api_get(job, &ports, text_of(job, item(job, adopted, i)));
    if (!given(job, port, "device_id") || says(job, port, "device_id", server))
      own = appended(job, own, port);
  }
  return own;
}

static void detach(Job *job, Value *port) {
  const char *path = print(job, "os-interface/%s", escaped(job, id_of(job, port)));
  api_send(job, &servers,
           (Request){"DELETE", text_at(job, port, "device_id"), path,
                     .tolerates = MAY_BE_GONE | MAY_BE_BUSY, .once_key = path});
}

static Value *network_of(Job *job, Value *nic) {
  Value *network = get(job, nic, "network");
  if (!network)
    network = get(job, api_get(job, &subnets, text_at(job, nic, "subnet")), "network_id");
  if (!network && is_going(job))
    fail(job, "there is no subnet with the id %s", text_at(job, nic, "subnet"));
  return network;
}

static const char *own_port_name(Job *job) { return generated_name(job, "-port", 0); }

/* Those that were made for an earlier server of this resource, by us or by Heat. */
static Value *add_idle_ports(Job *job, Value *found, Value *nic) {
  const char *heats = print(job, "%s-port-", text_of(job, field_of(job, HEARTH_FIELD_NAME)));
  Value *holders = api_list(job, &ports, "network_id", text_of(job, network_of(job, nic)));
  for (size_t i = 0; i < count(job, holders); i++) {
    Value *port = item(job, holders, i);
    bool was_made = (says(job, port, "name", own_port_name(job)) && is_marked(job, port)) ||
                    g_str_has_prefix(text_at(job, port, "name"), heats);
    if (was_made && !given(job, port, "device_id") && !find_by(job, found, "id", id_of(job, port)))
      found = appended(job, found, port);
  }
  return found;
}

/* The server that this one replaces is still there, and gives up the ports and addresses that are
 * wanted. If it failed or has vanished, the ports that were made for it are idle. */
static void take_from_replaced(Job *job, Value *nics) {
  if (!*replaced_id(job))
    return;
  Value *held = attached_to(job, replaced_id(job));
  bool is_detaching = false;
  for (size_t i = 0; i < count(job, nics); i++)
    if (has(job, item(job, nics, i), "fixed_ip"))
      held = add_idle_ports(job, held, item(job, nics, i));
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
  Value *network = network_of(job, nic);
  Value *groups = encode_property(job, "security_groups");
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
    if (needs_own_port(job, nic)) {
      set_placeholder_id(job);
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
  const char *once_key = print(job, "attach %zu", index);
  if (is_done(job, once_key))
    fail(job, "Nova has not attached networks[%zu]", index);
  Value *port =
      has(job, nic, "port") || !count(job, nic) ? get(job, nic, "port") : make_port(job, nic);
  Value *body = map_of(job, "port_id", port, "tag", get(job, nic, "tag"), NULL);
  api_send(job, &servers,
           (Request){"POST", id_of(job, server), "os-interface",
                     map_of(job, "interfaceAttachment", body, NULL),
                     has(job, nic, "tag") ? "compute 2.49" : NULL, MAY_BE_BUSY, once_key});
  job_repeat(job);
}

static void delete_idle_ports(Job *job) {
  Value *own = server_own_ports(job);
  for (size_t i = 0; i < count(job, own); i++)
    if (!given(job, item(job, own, i), "device_id"))
      api_delete(job, &ports, id_of(job, item(job, own, i)));
}

static void release_floating_ips(Job *job, Value *former, Value *nics, Value *attached) {
  for (size_t i = 0; i < count(job, former); i++) {
    const char *id = text_at(job, item(job, former, i), "floating_ip");
    if (*id && !find_by(job, nics, "floating_ip", id) &&
        find_by(job, attached, "id",
                text_at(job, floating_ip_of(job, item(job, former, i)), "port_id")))
      api_update(job, &floating_ips, id, json(job, "{\"port_id\": null}"));
  }
}

static void associate_floating_ip(Job *job, Value *port, Value *nic) {
  if (has(job, nic, "floating_ip") &&
      !says(job, floating_ip_of(job, nic), "port_id", id_of(job, port)))
    api_update(job, &floating_ips, text_at(job, nic, "floating_ip"),
               map_of(job, "port_id", get(job, port, "id"), "fixed_ip_address",
                      get(job, nic, "fixed_ip"), NULL));
}

static bool has_same_port_options(Job *job, Value *nic, Value *other) {
  return is_same(job, get(job, nic, "tag"), get(job, other, "tag")) &&
         is_same(job, get(job, nic, "port_extra_properties"),
                 get(job, other, "port_extra_properties"));
}

/* A port whose nic has a new tag or new extra properties must be replaced, but the new port would
 * match the nic just as well. So the first round notes these stale ports, until they are detached.
 */
static Value *reusable_ports(Job *job, Value *attached, Value *nics, Value *former) {
  Value *had = claim(job, attached, former, NULL), *claims = claim(job, attached, nics, former);
  Value *noted = get(job, job->progress, "outmoded"), *stale = json(job, "[]");
  Value *rest = NULL;
  for (size_t i = 0; i < count(job, attached); i++) {
    Value *port = item(job, attached, i);
    Value *before = nic_of(job, port, had, former), *now = nic_of(job, port, claims, nics);
    if (noted ? is_claimed(job, noted, port)
              : before && now && !has_same_port_options(job, before, now))
      stale = appended(job, stale, port);
    else
      rest = appended(job, rest, port);
  }
  job->progress = with(job, job->progress, "outmoded", stale);
  return rest;
}

/* A port that somebody else has attached is left alone. */
void converge_networks(Job *job, Value *server) {
  Value *former = nics_of(job, get(job, job->old, "networks"), false);
  Value *nics = nics_of(job, get(job, job->wanted, "networks"), has_changed(job, "networks"));
  Value *attached = attached_to(job, id_of(job, server));
  Value *had = claim(job, attached, former, NULL);
  Value *claims = claim(job, reusable_ports(job, attached, nics, former), nics, former);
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
      associate_floating_ip(job, port, nic);
    } else if (count(job, nic) || has_changed(job, "networks")) { /* Nova may have had no choice */
      take_from_replaced(job, appended(job, NULL, nic));
      attach(job, server, nic, i);
    }
  }
}
