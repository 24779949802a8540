#include "plugins/openstack/api.h"
#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

/* The second form is for a missing parent. */
static bool says_gone(Job *job, Value *body) {
  return g_str_has_suffix(text_at(job, body, "faultstring"), " not found.") ||
         g_str_has_suffix(text_at(job, body, "description"), " not found.");
}

/* A load balancer takes one change at a time. One in ERROR gives the same answer, but for good. */
static bool says_locked(Job *job, Value *body) {
  const char *fault = text_at(job, body, "faultstring");
  g_auto(GStrv) parts = g_regex_split_simple("^Load Balancer (\\S+) is immutable", fault, 0, 0);
  if (parts[0] && parts[1])
    return !is_broken(job, &load_balancers, api_get(job, &load_balancers, parts[1]));
  return strstr(fault, " is immutable") || g_str_has_prefix(fault, "Invalid state PENDING_");
}

static const Service octavia = {"Octavia",
                                NAMES("load-balancer"),
                                "v2.0",
                                NULL,
                                FILTERS_ALL,
                                .says_gone = says_gone,
                                .says_locked = says_locked};

#define PROVISIONED(noun, path, one, many, traits)                                                 \
  &octavia, noun, "lbaas/" path, one, many, LINGERS | (traits), {                                  \
    NAMES("PENDING_CREATE", "PENDING_UPDATE", "PENDING_DELETE"), NAMES("ERROR"), NAMES("DELETED"), \
        "provisioning_status"                                                                      \
  }

const Collection load_balancers = {
    PROVISIONED("load balancer", "loadbalancers", "loadbalancer", "loadbalancers", DESCRIBED)};
const Collection listeners = {
    PROVISIONED("listener", "listeners", "listener", "listeners", DESCRIBED)};
const Collection pools = {PROVISIONED("pool", "pools", "pool", "pools", DESCRIBED)};
const Collection pool_members = {
    PROVISIONED("pool member", "pools/{pool}/members", "member", "members", DESCRIBED),
    .mark_key = "name"};
const Collection health_monitors = {
    PROVISIONED("health monitor", "healthmonitors", "healthmonitor", "healthmonitors", DESCRIBED),
    .mark_key = "name"};
const Collection l7_policies = {
    PROVISIONED("L7 policy", "l7policies", "l7policy", "l7policies", DESCRIBED)};
const Collection l7_rules = {
    PROVISIONED("L7 rule", "l7policies/{l7policy}/rules", "rule", "rules", 0)};

const Collection balancer_flavors = {&octavia, "load balancer flavor", "lbaas/flavors", "flavor",
                                     "flavors"};
const Collection balancer_flavor_profiles = {&octavia, "flavor profile", "lbaas/flavorprofiles",
                                             "flavorprofile", "flavorprofiles"};
const Collection balancer_providers = {&octavia,          "load balancer provider",
                                       "lbaas/providers", "provider",
                                       "providers",       .id_key = "name"};
