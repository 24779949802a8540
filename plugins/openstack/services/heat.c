#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) {
  return says(job, get(job, body, "error"), "type", "EntityNotFound");
}

static const Service heat = {"Heat", NAMES("orchestration"), .traits = FILTERS_ALL,
                             .says_gone = says_gone};

const Collection remote_stacks = {&heat, "stack", "stacks", "stack", "stacks", .links = "links"};
