/* The custom constraints that ask the cloud. */
#include "plugins/openstack/names.h"
#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static void check_each(HearthCall *call, Value *value, const Collection *collection) {
  Job *job = &(Job){.call = call};
  for (size_t i = 0; kind_of(job, value) == HEARTH_LIST && i < count(job, value); i++)
    check_each(call, item(job, value, i), collection);
  /* As in Heat, a key pair and Keystone's objects may be left empty. */
  bool is_optional = collection == &keypairs || collection->service == projects.service;
  if (kind_of(job, value) != HEARTH_LIST && (*text_of(job, value) || !is_optional))
    check_exists(job, collection, value);
}

#define CONSTRAINTS(X)                                                                             \
  X(nova_flavor, "nova.flavor", flavors, "a flavor")                                               \
  X(nova_keypair, "nova.keypair", keypairs, "a key pair")                                          \
  X(nova_server, "nova.server", servers, "a server")                                               \
  X(nova_host, "nova.host", compute_hosts, "a compute host")                                       \
  X(glance_image, "glance.image", images, "an image")                                              \
  X(neutron_network, "neutron.network", networks, "a network")                                     \
  X(nova_network, "nova.network", networks, "a network")                                           \
  X(neutron_subnet, "neutron.subnet", subnets, "a subnet")                                         \
  X(neutron_security_group, "neutron.security_group", security_groups, "a security group")         \
  X(neutron_port, "neutron.port", ports, "a port")                                                 \
  X(neutron_router, "neutron.router", routers, "a router")                                         \
  X(neutron_address_scope, "neutron.address_scope", address_scopes, "an address scope")            \
  X(neutron_qos_policy, "neutron.qos_policy", qos_policies, "a QoS policy")                        \
  X(neutron_segment, "neutron.segment", segments, "a segment")                                     \
  X(neutron_subnetpool, "neutron.subnetpool", subnet_pools, "a subnet pool")                       \
  X(neutron_lbaas_loadbalancer, "neutron.lbaas.loadbalancer", load_balancers, "a load balancer")   \
  X(neutron_lbaas_listener, "neutron.lbaas.listener", listeners, "a listener")                     \
  X(neutron_lbaas_pool, "neutron.lbaas.pool", pools, "a pool")                                     \
  X(neutron_lbaas_provider, "neutron.lbaas.provider", balancer_providers, "a provider")            \
  X(cinder_qos_specs, "cinder.qos_specs", volume_qos_specs, "a QoS specification")                 \
  X(cinder_volume, "cinder.volume", volumes, "a volume")                                           \
  X(cinder_snapshot, "cinder.snapshot", snapshots, "a snapshot")                                   \
  X(cinder_backup, "cinder.backup", backups, "a backup")                                           \
  X(cinder_vtype, "cinder.vtype", volume_types, "a volume type")                                   \
  X(octavia_loadbalancer, "octavia.loadbalancer", load_balancers, "a load balancer")               \
  X(octavia_listener, "octavia.listener", listeners, "a listener")                                 \
  X(octavia_pool, "octavia.pool", pools, "a pool")                                                 \
  X(octavia_l7policy, "octavia.l7policy", l7_policies, "an L7 policy")                             \
  X(octavia_flavor, "octavia.flavor", balancer_flavors, "a load balancer's flavor")                \
  X(octavia_flavorprofile, "octavia.flavorprofile", balancer_flavor_profiles, "a flavor profile")  \
  X(designate_zone, "designate.zone", zones, "a DNS zone")                                         \
  X(keystone_domain, "keystone.domain", domains, "a domain")                                       \
  X(keystone_group, "keystone.group", user_groups, "a group of users")                             \
  X(keystone_project, "keystone.project", projects, "a project")                                   \
  X(keystone_region, "keystone.region", regions, "a region")                                       \
  X(keystone_role, "keystone.role", roles, "a role")                                               \
  X(keystone_service, "keystone.service", catalog_services, "a service")                           \
  X(keystone_user, "keystone.user", users, "a user")                                               \
  X(barbican_secret, "barbican.secret", secrets, "a secret")                                       \
  X(barbican_container, "barbican.container", secret_containers, "a container of secrets")

#define DEFINE(symbol, id, collection, what)                                                       \
  static void check_##symbol(HearthCall *call, Value *value) {                                     \
    check_each(call, value, &(collection));                                                        \
  }                                                                                                \
  static const HearthConstraint symbol = {.size = sizeof(HearthConstraint),                        \
                                          .flags = HEARTH_CONSTRAINT_ONLINE,                       \
                                          .name = (id),                                            \
                                          .summary = "The name or id of " what,                    \
                                          .check = check_##symbol};
#define ADDRESS(symbol, id, collection, what) &(symbol),

CONSTRAINTS(DEFINE)

const HearthConstraint *const cloud_constraints[] = {CONSTRAINTS(ADDRESS) NULL};
