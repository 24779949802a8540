#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) {
  return g_str_has_suffix(text_at(job, body, "type"), "_not_found");
}

static const Service designate = {"Designate", NAMES("dns"), "v2",
                                  NULL,        FILTERS_ALL,  .says_gone = says_gone};

#define PROPAGATED                                                                                 \
  DESCRIBED | LINGERS, {NAMES("PENDING"), NAMES("ERROR"), NAMES("DELETED")}, .links = "links"

const Collection zones = {
    &designate, "zone", "zones", NULL, "zones", PROPAGATED, .update_verb = "PATCH"};
const Collection record_sets = {&designate, "record set", "zones/{zone}/recordsets",
                                NULL,       "recordsets", PROPAGATED};
