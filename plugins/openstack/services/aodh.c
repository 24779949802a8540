#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) {
  const char *fault = text_at(job, get(job, body, "error_message"), "faultstring");
  return g_str_has_prefix(fault, "Alarm ") && strstr(fault, " not found");
}

static const Service aodh = {"Aodh", NAMES("alarming", "alarm"), "v2", .says_gone = says_gone};

const Collection alarms = {&aodh, "alarm", "alarms", .traits = HOLDS_SECRETS, .id_key = "alarm_id"};
