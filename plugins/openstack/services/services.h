/* The collections of each service. */
#pragma once

#include "plugins/openstack/service.h"

/* nova.c */
extern const Collection flavors, keypairs, server_groups, servers;
#define MULTIATTACH "compute 2.60" /* the first that takes a volume that servers can share */

/* neutron.c */
extern const Collection floating_ips, networks, ports, qos_policies, qos_bandwidth_limits, routers,
    security_groups, security_group_rules, segments, subnet_pools, subnets;

/* cinder.c */
extern const Collection snapshots, volume_types, volumes;

/* glance.c */
extern const Collection images;

/* constraints.c */
extern const HearthConstraint *const cloud_constraints[];
