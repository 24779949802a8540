/* OS::Nova::HostAggregate. */
#include "plugins/openstack/types/types.h"

static void add_host(Job *job, Value *aggregate, Value *name) {
  post_action(job, aggregate, "add_host", map_of(job, "host", name, NULL));
}

static void remove_host(Job *job, Value *aggregate, Value *name) {
  post_action(job, aggregate, "remove_host", map_of(job, "host", name, NULL));
}

static void set_metadata(Job *job, Value *aggregate, Value *entry) {
  post_action(job, aggregate, "set_metadata", map_of(job, "metadata", entry, NULL));
}

static void unset_metadata(Job *job, Value *aggregate, Value *entry) {
  set_metadata(job, aggregate, map_of(job, key_at(job, entry, 0), json(job, "null"), NULL));
}

/* Nova deletes only an empty aggregate. */
static void remove_hosts(Job *job, Value *aggregate) {
  Value *hosts = get(job, aggregate, "hosts");
  for (size_t i = 0; i < count(job, hosts); i++)
    remove_host(job, aggregate, item(job, hosts, i));
}

const Kind aggregate_kind = {
    .name = "OS::Nova::HostAggregate",
    .summary = "A group of compute hosts, which may be an availability zone",
    .collection = &aggregates,
    .fields =
        FIELDS({"name", TEXT, REQUIRED | IN_PLACE},
               {"availability_zone", TEXT, IN_PLACE, .cleared = "null"},
               {"hosts", TEXTS, IN_PLACE | UNSENT, .names = &compute_hosts,
                .entries = &(const Entries){add_host, remove_host}},
               {"metadata", MAP, IN_PLACE | UNSENT, .fallback = "{}", .encode = encode_metadata,
                .entries = &(const Entries){set_metadata, unset_metadata}}),
    .has_local_ids = true,
    .deleting = remove_hosts,
};
