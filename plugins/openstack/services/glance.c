#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) {
  return strstr(text_at(job, body, "message"), "No image found");
}

static const Service glance = {"Glance", NAMES("image"), "v2",
                               .equals = "eq:", .says_gone = says_gone};

const Collection images = {&glance,
                           "image",
                           "images",
                           NULL,
                           "images",
                           FILTERS | DESCRIBED,
                           .states = {NAMES("saving", "importing", "uploading"), NAMES("killed"),
                                      NAMES("deleted", "pending_delete")},
                           .mark_key = "hearth_mark",
                           .unshown = "self"};
