#include "cli/builtins.h"

#include "core/guests/guests.h"

#include "functions/functions.h"
#include "functions/yaql/yaql.h"
#include "plugins/heat/heat.h"

PluginInit *const built_in_plugins[] = {functions_init, yaql_init, heat_types_init,
                                        guest_types_init, NULL};

const PrefixOwner bundled_plugins[] = {
    {"Local::", "local", .is_built = true},
    {"TF::", "terraform", .is_built = WITH_TERRAFORM},
    {"OS::Nova::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Neutron::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Cinder::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Glance::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Octavia::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Designate::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Keystone::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Barbican::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Swift::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Aodh::", "openstack", .is_built = WITH_OPENSTACK},
    {"OS::Heat::Stack", "openstack", .is_built = WITH_OPENSTACK},
    {"nova.", "openstack", .is_built = WITH_OPENSTACK},
    {"neutron.", "openstack", .is_built = WITH_OPENSTACK},
    {"cinder.", "openstack", .is_built = WITH_OPENSTACK},
    {"glance.", "openstack", .is_built = WITH_OPENSTACK},
    {"octavia.", "openstack", .is_built = WITH_OPENSTACK},
    {"designate.", "openstack", .is_built = WITH_OPENSTACK},
    {"keystone.", "openstack", .is_built = WITH_OPENSTACK},
    {"barbican.", "openstack", .is_built = WITH_OPENSTACK},
    {"std::", "std", .is_built = true, .is_of_functions = true},
    {"provider::", "terraform", .is_built = WITH_TERRAFORM, .is_of_functions = true},
    {0},
};
