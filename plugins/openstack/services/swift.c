#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

/* Its errors are pages like any gateway's, but only its own have the id of a transaction. */
static bool says_gone(Job *job, Value *headers) { return has(job, headers, "x-trans-id"); }

static const Service swift = {"Swift", NAMES("object-store"), .traits = USES_HEADERS,
                              .says_gone = says_gone};

const Collection containers = {&swift, "container", ""};
