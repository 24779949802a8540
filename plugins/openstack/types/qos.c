/* OS::Neutron::QoSPolicy and its rules. */
#include "plugins/openstack/types/types.h"

const Kind qos_policy_kind = {
    .name = "OS::Neutron::QoSPolicy",
    .summary = "Limits on the traffic of ports and networks",
    .collection = &qos_policies,
    .fields = FIELDS(NAME_FIELD, PROJECT_FIELD, DESCRIPTION_FIELD,
                     {"shared", BOOLEAN, IN_PLACE | UNREAD, .fallback = "false"}),
    .attributes = ATTRIBUTES({"rules"}),
};

#define RULE_FIELDS {"policy", TEXT, PARENT, .names = &qos_policies}, PARENTS_PROJECT_FIELD
#define DIRECTION_FIELD(choices)                                                                   \
  { "direction", TEXT, IN_PLACE, .fallback = "egress", .constraint = ONE_OF(choices) }

const Kind qos_bandwidth_limit_kind = {
    .name = "OS::Neutron::QoSBandwidthLimitRule",
    .summary = "A QoS policy's limit on bandwidth",
    .collection = &qos_bandwidth_limits,
    .fields = FIELDS(
        RULE_FIELDS, {"max_kbps", INTEGER, REQUIRED | IN_PLACE, .constraint = "range: {min: 0}"},
        {"max_burst_kbps", INTEGER, IN_PLACE, .fallback = "0", .constraint = "range: {min: 0}"},
        DIRECTION_FIELD("egress, ingress")),
    .deletes_first = true, /* a policy takes only one for each direction */
};

const Kind qos_dscp_mark_kind = {
    .name = "OS::Neutron::QoSDscpMarkingRule",
    .summary = "The DSCP mark that a QoS policy puts on packets",
    .collection = &qos_dscp_marks,
    .fields = FIELDS(
        RULE_FIELDS,
        {"dscp_mark", INTEGER, REQUIRED | IN_PLACE,
         .constraint = ONE_OF(
             "0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 46, 48, 56")}),
    .deletes_first = true,
};

const Kind qos_minimum_bandwidth_kind = {
    .name = "OS::Neutron::QoSMinimumBandwidthRule",
    .summary = "The bandwidth that a QoS policy guarantees",
    .collection = &qos_minimum_bandwidths,
    .fields = FIELDS(RULE_FIELDS, DIRECTION_FIELD("egress, ingress"),
                     {"min_kbps", INTEGER, REQUIRED | IN_PLACE, .constraint = RANGE("min: 0")}),
    .deletes_first = true,
};

const Kind qos_minimum_packet_rate_kind = {
    .name = "OS::Neutron::QoSMinimumPacketRateRule",
    .summary = "The packet rate that a QoS policy guarantees",
    .collection = &qos_minimum_packet_rates,
    .fields = FIELDS(RULE_FIELDS, DIRECTION_FIELD("any, egress, ingress"),
                     {"min_kpps", INTEGER, REQUIRED | IN_PLACE, .constraint = RANGE("min: 0")}),
    .deletes_first = true,
};
