/* The collections of each service. */
#pragma once

#include "plugins/openstack/service.h"

/* nova.c */
extern const Collection aggregates, compute_hosts, compute_quotas, flavors, keypairs, server_groups,
    servers;
#define MULTIATTACH "compute 2.60" /* the first that takes a volume that servers can share */

/* neutron.c */
extern const Collection address_scopes, floating_ips, network_quotas, networks, port_forwardings,
    ports, qos_policies, qos_bandwidth_limits, qos_dscp_marks, qos_minimum_bandwidths,
    qos_minimum_packet_rates, rbac_policies, routers, security_groups, security_group_rules,
    segments, subnet_pools, subnets, trunks;

/* cinder.c */
extern const Collection backups, snapshots, volume_qos_specs, volume_quotas, volume_types, volumes;

/* glance.c */
extern const Collection images;

/* octavia.c */
extern const Collection balancer_flavors, balancer_providers, balancer_flavor_profiles,
    health_monitors, l7_policies, l7_rules, listeners, load_balancers, pool_members, pools;

/* designate.c */
extern const Collection record_sets, zones;

/* keystone.c */
extern const Collection domains, user_groups, projects, regions, roles, catalog_services, users;
extern const Collection catalog_endpoints, role_assignments;

/* barbican.c */
extern const Collection orders, secret_containers, secrets;
/* NULL if it has none, if that is no text, or if this user may not decrypt it. It is not marked. */
Value *secret_payload(Job *job, Value *secret);

/* swift.c */
extern const Collection containers;

/* aodh.c */
extern const Collection alarms;

/* heat.c */
extern const Collection remote_stacks;

/* constraints.c */
extern const HearthConstraint *const cloud_constraints[];
