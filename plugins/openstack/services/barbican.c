#include "plugins/openstack/api.h"
#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) {
  return g_regex_match_simple("(secret|container|order) not found|Sorry but your",
                              text_at(job, body, "description"), G_REGEX_CASELESS, 0);
}

static const Service barbican = {"Barbican", NAMES("key-manager"), "v1", .says_gone = says_gone};

#define USUAL(one, traits)                                                                         \
  {                                                                                                \
    &barbican, one, one "s", NULL, one "s", URL_IDS | (traits),                                    \
        {NAMES("PENDING"), NAMES("ERROR")}, .id_key = one "_ref", .query = "limit=100"             \
  }

const Collection orders = USUAL("order", HOLDS_SECRETS);
const Collection secret_containers = USUAL("container", FILTERS);
const Collection secrets = USUAL("secret", FILTERS);

Value *secret_payload(Job *job, Value *secret) {
  const char *type = text_at(job, get(job, secret, "content_types"), "default");
  Request request = {"GET", text_at(job, secret, "secret_ref"), "payload",
                     .tolerates = MAY_BE_FORBIDDEN, .accepts = type};
  return *type ? api_send(job, &secrets, request) : NULL;
}
