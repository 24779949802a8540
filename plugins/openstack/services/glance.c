#include "plugins/openstack/services/services.h"

/* Glance answers in HTML. It holds nothing that a stack owns, so nothing can be lost by this. */
static bool says_gone(G_GNUC_UNUSED Job *job, G_GNUC_UNUSED Value *body) { return true; }

static const Service glance = {"Glance", NAMES("image"), "v2",
                               .equals = "eq:", .says_gone = says_gone};

const Collection images = {&glance, "image", "images", NULL, "images", FILTERS};
