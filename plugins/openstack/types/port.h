/* What routers and servers share with OS::Neutron::Port. */
#pragma once

#include "plugins/openstack/types/types.h"

Value *encode_no_fixed_ips(Job *job, Value *wants_none);
/* The port with its `network` and `subnets` as whole objects. */
Value *enrich_port(Job *job, Value *port);

extern const Field fixed_ip_fields[], address_pair_fields[];

/* Those that a server's port_extra_properties may have too. */
#define PORT_EXTRA_FIELDS                                                                          \
  ADMIN_STATE_FIELD, VALUE_SPECS_FIELD(IN_PLACE), QOS_POLICY_FIELD,                                \
      {"mac_address", TEXT, .constraint = VALID("mac_addr")},                                      \
      {"allowed_address_pairs", LIST, IN_PLACE, .cleared = "[]", .fields = address_pair_fields},   \
      {"binding:vnic_type", TEXT, IN_PLACE, .fallback = "normal",                                  \
       .constraint = ONE_OF("normal, direct, macvtap, direct-physical, baremetal, "                \
                            "virtio-forwarder, smart-nic")},                                       \
      {"port_security_enabled", BOOLEAN, IN_PLACE}, {"propagate_uplink_status", BOOLEAN}, {        \
    "no_fixed_ips", BOOLEAN, IN_PLACE, .fallback = "false", .sent_as = "fixed_ips",                \
                                       .encode = encode_no_fixed_ips                               \
  }
