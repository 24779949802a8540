/* OS::Neutron::QoSPolicy and QoSBandwidthLimitRule. */
#include "plugins/openstack/types/types.h"

const Kind qos_policy_kind = {
    .name = "OS::Neutron::QoSPolicy",
    .summary = "Limits on the traffic of ports and networks",
    .collection = &qos_policies,
    .fields = FIELDS(NAME_FIELD, PROJECT_FIELD, {"description", TEXT, IN_PLACE, .cleared = "\"\""},
                     {"shared", BOOLEAN, IN_PLACE | UNREAD, .fallback = "false"}),
    .attributes = ATTRIBUTES({"rules"}),
};

const Kind qos_bandwidth_limit_kind = {
    .name = "OS::Neutron::QoSBandwidthLimitRule",
    .summary = "A QoS policy's limit on bandwidth",
    .collection = &qos_bandwidth_limits,
    .fields = FIELDS(
        {"policy", TEXT, PARENT, .names = &qos_policies},
        {"tenant_id", TEXT, SETTING}, /* a rule belongs to its policy's project */

        {"max_kbps", INTEGER, REQUIRED | IN_PLACE, .constraint = "range: {min: 0}"},
        {"max_burst_kbps", INTEGER, IN_PLACE, .fallback = "0", .constraint = "range: {min: 0}"},
        {"direction", TEXT, IN_PLACE, .fallback = "egress",
         .constraint = ONE_OF("egress, ingress")}),
    .goes_first = true, /* a policy takes only one for each direction */
};
