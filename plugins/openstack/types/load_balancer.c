/* OS::Octavia::LoadBalancer, Listener, Pool, PoolMember and HealthMonitor, and the L7 types. */
#include "plugins/openstack/types/types.h"

#define DESCRIBED_FIELDS NAME_FIELD, DESCRIPTION_FIELD, ADMIN_STATE_FIELD
#define PROTOCOL_FIELD                                                                             \
  {                                                                                                \
    "protocol", TEXT, REQUIRED,                                                                    \
        .constraint = ONE_OF("TCP, HTTP, HTTPS, TERMINATED_HTTPS, PROXY, UDP")                     \
  }
#define BALANCER_FIELD                                                                             \
  { "loadbalancer", TEXT, .sent_as = "loadbalancer_id", .names = &load_balancers }

const Kind load_balancer_kind = {
    .name = "OS::Octavia::LoadBalancer",
    .summary = "An address whose traffic is spread over servers",
    .collection = &load_balancers,
    .fields = FIELDS(DESCRIBED_FIELDS,
                     {"vip_subnet", TEXT, REQUIRED, .sent_as = "vip_subnet_id", .names = &subnets},
                     {"vip_address", TEXT, .constraint = VALID("ip_addr")},
                     {"provider", TEXT, UNREAD}, /* a provider may have two names */
                     {"flavor", TEXT, .sent_as = "flavor_id", .names = &balancer_flavors},
                     {"availability_zone", TEXT},
                     {"tenant_id", TEXT, .sent_as = "project_id", .encode = encode_project}),
    .attributes = ATTRIBUTES({"vip_address", STABLE}, {"vip_port_id", STABLE},
                             {"vip_subnet_id", STABLE}, {"pools"}, {"flavor_id", STABLE}),
};

static Value *first_id(Job *job, Value *object, const char *key) {
  return get(job, item(job, get(job, object, key), 0), "id");
}

/* Octavia takes a parent's id, and shows a list of parents. Several listeners may share a pool. */
static Value *with_parent_ids(Job *job, Value *object) {
  Value *listener =
      field_named(job->kind->fields, "listener") ? encode_property(job, "listener") : NULL;
  if (!find_by(job, get(job, object, "listeners"), "id", text_of(job, listener)))
    listener = first_id(job, object, "listeners");
  return merged(job, object,
                map_of(job, "loadbalancer_id", first_id(job, object, "loadbalancers"),
                       "listener_id", listener, "pool_id", first_id(job, object, "pools"), NULL));
}

static void check_listener(Job *job) {
  at_least_one(job, job->wanted, NAMES("loadbalancer", "default_pool"));
  if (says(job, job->wanted, "protocol", "TERMINATED_HTTPS"))
    needs(job, job->wanted, "default_tls_container_ref", "the protocol TERMINATED_HTTPS");
}

static Value *prepare_listener(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  if (has(job, body, "loadbalancer_id"))
    return body;
  Value *pool = api_get(job, &pools, text_at(job, body, "default_pool_id"));
  return with(job, body, "loadbalancer_id", first_id(job, pool, "loadbalancers"));
}

const Kind listener_kind = {
    .name = "OS::Octavia::Listener",
    .summary = "A port on which a load balancer listens",
    .collection = &listeners,
    .fields = FIELDS(
        DESCRIBED_FIELDS, PROTOCOL_FIELD, BALANCER_FIELD, PARENTS_PROJECT_FIELD,
        {"protocol_port", INTEGER, REQUIRED, .constraint = PORT_RANGE},
        {"default_pool", TEXT, IN_PLACE, .sent_as = "default_pool_id", .cleared = "null",
         .names = &pools},
        {"default_tls_container_ref", TEXT, IN_PLACE, .cleared = "null"},
        {"sni_container_refs", TEXTS, IN_PLACE, .cleared = "[]"},
        {"connection_limit", INTEGER, IN_PLACE, .fallback = "-1", .constraint = RANGE("min: -1")},
        {"allowed_cidrs", TEXTS, IN_PLACE, .constraint = VALID("net_cidr"), .cleared = "[]"}),
    .attributes = ATTRIBUTES({"loadbalancers", STABLE}, {"default_pool_id"}),
    .check = check_listener,
    .prepare = prepare_listener,
    .enrich = with_parent_ids,
};

static void check_pool(Job *job) {
  at_least_one(job, job->wanted, NAMES("listener", "loadbalancer"));
  Value *persistence = get(job, job->wanted, "session_persistence");
  if (says(job, persistence, "type", "APP_COOKIE"))
    needs(job, persistence, "cookie_name", "the type APP_COOKIE");
  if (says(job, persistence, "type", "SOURCE_IP"))
    excludes(job, persistence, "cookie_name", "the type SOURCE_IP");
}

const Kind pool_kind = {
    .name = "OS::Octavia::Pool",
    .summary = "The servers behind a listener, and how one is chosen",
    .collection = &pools,
    .fields =
        FIELDS(DESCRIBED_FIELDS, PROTOCOL_FIELD, BALANCER_FIELD,
               {"listener", TEXT, .sent_as = "listener_id", .names = &listeners},
               {"lb_algorithm", TEXT, REQUIRED | IN_PLACE,
                .constraint = ONE_OF("ROUND_ROBIN, LEAST_CONNECTIONS, SOURCE_IP, SOURCE_IP_PORT")},
               {"session_persistence", MAP, IN_PLACE, .cleared = "null",
                .fields = FIELDS({"type", TEXT, REQUIRED,
                                  .constraint = ONE_OF("SOURCE_IP, HTTP_COOKIE, APP_COOKIE")},
                                 {"cookie_name", TEXT})},
               {"tls_enabled", BOOLEAN, IN_PLACE, .fallback = "false"}),
    .attributes = ATTRIBUTES({"healthmonitor_id"}, {"listeners"}, {"members"}),
    .check = check_pool,
    .enrich = with_parent_ids,
};

static Value *enrich_member(Job *job, Value *member) {
  return with(job, member, "pool_id", get(job, get(job, job->state, "parents"), "pool"));
}

/* Its attributes are those of OS::Neutron::LBaaS::PoolMember, which stands for it. */
const Kind pool_member_kind = {
    .name = "OS::Octavia::PoolMember",
    .summary = "A server in a load balancer's pool",
    .collection = &pool_members,
    .fields = FIELDS(
        ADMIN_STATE_FIELD, {"pool", TEXT, PARENT, .names = &pools},
        {"address", TEXT, REQUIRED, .constraint = VALID("ip_addr")},
        {"protocol_port", INTEGER, REQUIRED, .constraint = PORT_RANGE},
        {"subnet", TEXT, .sent_as = "subnet_id", .names = &subnets},
        {"monitor_address", TEXT, .constraint = VALID("ip_addr")},
        {"monitor_port", INTEGER, .constraint = PORT_RANGE},
        {"weight", INTEGER, IN_PLACE, .fallback = "1", .constraint = RANGE("min: 0, max: 256")},
        {"tags", TEXTS, IN_PLACE, .cleared = "[]"}),
    .attributes = ATTRIBUTES({"address", STABLE}, {"pool_id", STABLE}),
    .enrich = enrich_member,
};

const Kind health_monitor_kind = {
    .name = "OS::Octavia::HealthMonitor",
    .summary = "Checks the members of a pool",
    .collection = &health_monitors,
    .fields = FIELDS(
        ADMIN_STATE_FIELD, PARENTS_PROJECT_FIELD,
        {"pool", TEXT, REQUIRED, .sent_as = "pool_id", .names = &pools},
        {"type", TEXT, REQUIRED, .constraint = ONE_OF("PING, TCP, HTTP, HTTPS, UDP-CONNECT")},
        {"delay", INTEGER, REQUIRED | IN_PLACE, .constraint = RANGE("min: 0")},
        {"timeout", INTEGER, REQUIRED | IN_PLACE, .constraint = RANGE("min: 0")},
        {"max_retries", INTEGER, REQUIRED | IN_PLACE, .constraint = RANGE("min: 1, max: 10")},
        {"http_method", TEXT, IN_PLACE, .cleared = "null",
         .constraint = ONE_OF("GET, HEAD, POST, PUT, DELETE, TRACE, OPTIONS, CONNECT, PATCH")},
        {"url_path", TEXT, IN_PLACE, .cleared = "null"},
        {"expected_codes", TEXT, IN_PLACE, .cleared = "null"}),
    .attributes = ATTRIBUTES({"pools", STABLE}),
    .deletes_first = true, /* a pool takes only one */
    .enrich = with_parent_ids,
};

static void check_l7_policy(Job *job) {
  const char *action = text_at(job, job->wanted, "action");
  const char *cause = print(job, "the action %s", action);
  (g_str_equal(action, "REDIRECT_TO_POOL") ? needs : excludes)(job, job->wanted, "redirect_pool",
                                                               cause);
  (g_str_equal(action, "REDIRECT_TO_URL") ? needs : excludes)(job, job->wanted, "redirect_url",
                                                              cause);
}

const Kind l7_policy_kind = {
    .name = "OS::Octavia::L7Policy",
    .summary = "Rejects or redirects the requests that match its rules",
    .collection = &l7_policies,
    .fields = FIELDS(
        DESCRIBED_FIELDS,
        {"listener", TEXT, REQUIRED, .sent_as = "listener_id", .names = &listeners},
        {"action", TEXT, REQUIRED | IN_PLACE | JOINT,
         .constraint = ONE_OF("REJECT, REDIRECT_TO_POOL, REDIRECT_TO_URL")},
        {"redirect_pool", TEXT, IN_PLACE | JOINT, .sent_as = "redirect_pool_id", .names = &pools},
        {"redirect_url", TEXT, IN_PLACE | JOINT},
        /* Octavia numbers a listener's policies afresh whenever one comes or goes. */
        {"position", NUMBER, IN_PLACE | UNREAD, .constraint = RANGE("min: 1")}),
    .attributes = ATTRIBUTES({"rules"}),
    .check = check_l7_policy,
};

static void check_l7_rule(Job *job) {
  if (g_strv_contains(NAMES("HEADER", "COOKIE"), text_at(job, job->wanted, "type")))
    needs(job, job->wanted, "key", "a rule for a header or a cookie");
}

const Kind l7_rule_kind = {
    .name = "OS::Octavia::L7Rule",
    .summary = "A condition of an L7 policy",
    .collection = &l7_rules,
    .fields =
        FIELDS(ADMIN_STATE_FIELD, {"l7policy", TEXT, PARENT, .names = &l7_policies},
               {"type", TEXT, REQUIRED | IN_PLACE,
                .constraint = ONE_OF("HOST_NAME, PATH, FILE_TYPE, HEADER, COOKIE")},
               {"compare_type", TEXT, REQUIRED | IN_PLACE,
                .constraint = ONE_OF("REGEX, STARTS_WITH, ENDS_WITH, CONTAINS, EQUAL_TO")},
               {"key", TEXT, IN_PLACE, .cleared = "null"}, {"value", TEXT, REQUIRED | IN_PLACE},
               {"invert", BOOLEAN, IN_PLACE, .fallback = "false"}),
    .check = check_l7_rule,
};
