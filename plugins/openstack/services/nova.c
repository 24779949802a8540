#include "plugins/openstack/api.h"
#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) { return has(job, body, "itemNotFound"); }

/* 2.26 has descriptions and tags, and still shows a flavor's id and makes keys. */
static const Service nova = {"Nova",         NAMES("compute"), "v2.1",
                             "compute 2.26", LISTS_VERSIONS,   .says_gone = says_gone};

#define AS_HEAT_SHOWS "compute latest"

const Collection flavors = {&nova,
                            "flavor",
                            "flavors",
                            "flavor",
                            "flavors",
                            ANY_ID,
                            .query = "is_public=None",
                            .shown_in = AS_HEAT_SHOWS};

const Collection aggregates = {&nova,       "host aggregate", "os-aggregates",
                               "aggregate", "aggregates",     ANY_ID};
const Collection compute_quotas = {&nova, "quota", "os-quota-sets", "quota_set"};

static Value *hosts_named(Job *job, const Collection *collection, const char *name) {
  return api_list(job, collection, "host", name);
}

const Collection compute_hosts = {&nova,
                                  "compute host",
                                  "os-services",
                                  "service",
                                  "services",
                                  .id_key = "host",
                                  .query = "binary=nova-compute",
                                  .named = hosts_named};

const Collection keypairs = {&nova,           "key pair", "os-keypairs",
                             "keypair",       "keypairs", ANY_ID | PER_USER | WRAPS_ITEMS,
                             .id_key = "name"};

const Collection server_groups = {
    &nova,           "server group",  "os-server-groups",       "server_group",
    "server_groups", PAGES_BY_OFFSET, .shown_in = AS_HEAT_SHOWS};

const Collection servers = {&nova,
                            "server",
                            "servers",
                            "server",
                            "servers",
                            DESCRIBED | LINGERS | LISTED_WHOLE | CREATED_BUSY,
                            .states = {NAMES("BUILD"), NAMES("ERROR", "SOFT_DELETED"),
                                       NAMES("DELETED"), .task = "OS-EXT-STS:task_state"},
                            .listing = "servers/detail",
                            .hints = "os:scheduler_hints",
                            .shown_in = AS_HEAT_SHOWS,
                            .unshown = "OS-EXT-SRV-ATTR:user_data",
                            .unlisted = "server_groups"};
