/* OS::Nova::ServerGroup. */
#include "plugins/openstack/types/types.h"

static void check_group(Job *job) {
  Value *policies = get(job, job->wanted, "policies");
  if (count(job, policies) != 1)
    reject(job, policies, "policies must have exactly one item");
}

/* Rules came with another form of the request. */
static Value *prepare_group(Job *job, Value *body, const char **microversion) {
  if (!count(job, get(job, body, "rules")))
    return with(job, body, "rules", NULL);
  *microversion = "compute 2.64";
  Value *policy = item(job, get(job, body, "policies"), 0);
  return with(job, with(job, body, "policies", NULL), "policy", policy);
}

const Kind server_group_kind = {
    .name = "OS::Nova::ServerGroup",
    .summary = "Keeps servers together or apart",
    .collection = &server_groups,
    .fields =
        FIELDS({"name", TEXT},
               {"policies", TEXTS, .fallback = "[anti-affinity]",
                .constraint = ONE_OF("anti-affinity, affinity, soft-anti-affinity, soft-affinity")},
               {"rules", MAP, UNREAD, .fields = FIELDS({"max_server_per_host", INTEGER})}),
    .check = check_group,
    .prepare = prepare_group,
};
