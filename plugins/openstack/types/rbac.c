/* OS::Neutron::RBACPolicy. */
#include "plugins/openstack/types/types.h"

static bool is_for_network(Job *job) { return says(job, job->wanted, "object_type", "network"); }

static void check_rbac_policy(Job *job) {
  if (says(job, job->wanted, "action", "access_as_external") && !is_for_network(job))
    reject(job, get(job, job->wanted, "action"), "only a network can have access_as_external");
}

static Value *encode_object(Job *job, Value *name) {
  return resolve(job, is_for_network(job) ? &networks : &qos_policies, name, false);
}

const Kind rbac_policy_kind = {
    .name = "OS::Neutron::RBACPolicy",
    .summary = "Shares a network or a QoS policy with a project",
    .collection = &rbac_policies,
    .fields = FIELDS(
        {"object_type", TEXT, REQUIRED, .constraint = ONE_OF("network, qos_policy")},
        {"object_id", TEXT, REQUIRED, .encode = encode_object},
        {"action", TEXT, REQUIRED, .constraint = ONE_OF("access_as_shared, access_as_external")},
        {"target_tenant", TEXT, REQUIRED | IN_PLACE}, PROJECT_FIELD),
    .check = check_rbac_policy,
};
