/* OS::Neutron::AddressScope, SubnetPool and Segment. */
#include "plugins/openstack/types/types.h"

enum { LAST_VLAN = 4094 };

const Kind address_scope_kind = {
    .name = "OS::Neutron::AddressScope",
    .summary = "Subnet pools whose addresses do not overlap",
    .collection = &address_scopes,
    .fields = FIELDS(NAME_FIELD, PROJECT_FIELD,
                     {"shared", BOOLEAN, IN_PLACE | UNREAD, .fallback = "false"},
                     {"ip_version", INTEGER, .fallback = "4", .constraint = ONE_OF("4, 6")}),
};

static void check_order(Job *job, const char *lesser, const char *greater) {
  int64_t bound = integer_at(job, job->wanted, greater);
  if (bound && integer_at(job, job->wanted, lesser) > bound)
    reject(job, get(job, job->wanted, lesser), print(job, "%s cannot exceed %s", lesser, greater));
}

static void check_subnet_pool(Job *job) {
  if (kind_of(job, get(job, job->wanted, "prefixes")) == HEARTH_LIST &&
      !count(job, get(job, job->wanted, "prefixes")))
    reject(job, get(job, job->wanted, "prefixes"), "prefixes cannot be empty");
  check_order(job, "min_prefixlen", "max_prefixlen");
  check_order(job, "min_prefixlen", "default_prefixlen");
  check_order(job, "default_prefixlen", "max_prefixlen");
}

#define COUNT_FIELD(name)                                                                          \
  { name, INTEGER, IN_PLACE, .constraint = RANGE("min: 0") }

const Kind subnet_pool_kind = {
    .name = "OS::Neutron::SubnetPool",
    .summary = "Prefixes from which subnets get their addresses",
    .collection = &subnet_pools,
    .fields =
        FIELDS(NAME_FIELD, TAGS_FIELD, PROJECT_FIELD,
               /* Neutron merges neighbouring prefixes, and lets none be taken away. */
               {"prefixes", TEXTS, REQUIRED | IN_PLACE | UNREAD, .constraint = VALID("net_cidr")},
               {"address_scope", TEXT, IN_PLACE, .sent_as = "address_scope_id", .cleared = "null",
                .names = &address_scopes},
               COUNT_FIELD("default_quota"), COUNT_FIELD("default_prefixlen"),
               COUNT_FIELD("min_prefixlen"), COUNT_FIELD("max_prefixlen"),
               {"is_default", BOOLEAN, IN_PLACE, .fallback = "false"},
               {"shared", BOOLEAN, UNREAD, .fallback = "false"}),
    .check = check_subnet_pool,
};

static void check_segment(Job *job) {
  const char *type = text_at(job, job->wanted, "network_type");
  const char *cause = print(job, "a %s segment", type);
  if (g_strv_contains(NAMES("flat", "vlan"), type))
    needs(job, job->wanted, "physical_network", cause);
  if (g_strv_contains(NAMES("vxlan", "gre", "geneve"), type))
    excludes(job, job->wanted, "physical_network", cause);
  if (g_strv_contains(NAMES("flat", "local"), type))
    excludes(job, job->wanted, "segmentation_id", cause);
  if (!g_str_equal(type, "vlan"))
    return;
  needs(job, job->wanted, "segmentation_id", cause);
  if (integer_at(job, job->wanted, "segmentation_id") > LAST_VLAN)
    reject(job, get(job, job->wanted, "segmentation_id"), "a VLAN's id is at most 4094");
}

const Kind segment_kind = {
    .name = "OS::Neutron::Segment",
    .summary = "One layer 2 segment of a routed network",
    .collection = &segments,
    .fields = FIELDS(NAME_FIELD, DESCRIPTION_FIELD,
                     {"network", TEXT, REQUIRED, .sent_as = "network_id", .names = &networks},
                     {"network_type", TEXT, REQUIRED,
                      .constraint = ONE_OF("local, vlan, vxlan, gre, geneve, flat")},
                     {"physical_network", TEXT},
                     {"segmentation_id", INTEGER, .constraint = RANGE("min: 1")}),
    .check = check_segment,
};
