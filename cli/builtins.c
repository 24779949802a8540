#include "cli/builtins.h"

#include "functions/functions.h"
#include "functions/yaql/yaql.h"
#include "plugins/heat/heat.h"

PluginInit *const built_in_plugins[] = {functions_init, yaql_init, heat_types_init, NULL};

const PrefixOwner bundled_plugins[] = {
    {"Local::", "local", true},
    {"TF::", "terraform", WITH_TERRAFORM},
    {"OS::Nova::", "openstack", WITH_OPENSTACK},
    {"OS::Neutron::", "openstack", WITH_OPENSTACK},
    {"OS::Cinder::", "openstack", WITH_OPENSTACK},
    {"nova.", "openstack", WITH_OPENSTACK},
    {"neutron.", "openstack", WITH_OPENSTACK},
    {"cinder.", "openstack", WITH_OPENSTACK},
    {"glance.", "openstack", WITH_OPENSTACK},
    {0},
};
