/* OS::Neutron::SecurityGroup and SecurityGroupRule. */
#include "plugins/openstack/objects.h"
#include "plugins/openstack/schema.h"

#define RULE_FIELDS                                                                                \
  {"description", TEXT},                                                                           \
      {"direction", TEXT, .fallback = "ingress", .constraint = ONE_OF("ingress, egress")},         \
      {"ethertype", TEXT, .fallback = "IPv4", .constraint = ONE_OF("IPv4, IPv6")},                 \
      {"port_range_min", INTEGER, .constraint = "range: {min: 0, max: 65535}"},                    \
      {"port_range_max", INTEGER, .constraint = "range: {min: 0, max: 65535}"}, {                  \
    "remote_ip_prefix", TEXT, .constraint = VALID("net_cidr")                                      \
  }

static const Field rule_fields[] = {RULE_FIELDS,
                                    {"protocol", TEXT},
                                    {"remote_group_id", TEXT, .names = &security_groups},
                                    {"remote_mode", TEXT, UNSENT, .fallback = "remote_ip_prefix",
                                     .constraint = ONE_OF("remote_ip_prefix, remote_group_id")},
                                    {0}};

static bool is_icmp(Job *job, Value *rule) {
  return strstr(text_at(job, rule, "protocol"), "icmp");
}

/* Neutron has several ways to say "any", and respells some of them. */
static char *rule_identity(Job *job, Value *rule) {
  const char *prefix = text_at(job, rule, "remote_ip_prefix");
  bool is_any_port =
      says(job, rule, "port_range_min", "1") && says(job, rule, "port_range_max", "65535");
  g_autofree char *protocol = g_ascii_strdown(text_at(job, rule, "protocol"), -1);
  bool is_icmp6 = says(job, rule, "ethertype", "IPv6") &&
                  g_strv_contains(NAMES("icmp", "icmpv6", "ipv6-icmp", "1", "58"), protocol);
  g_autofree char *remote = respelt(g_str_has_suffix(prefix, "/0") ? "" : prefix);
  return g_strjoin("|", text_at(job, rule, "direction"), text_at(job, rule, "ethertype"),
                   is_icmp6 ? "58" : protocol,
                   is_any_port ? "" : text_at(job, rule, "port_range_min"),
                   is_any_port ? "" : text_at(job, rule, "port_range_max"), remote,
                   text_at(job, rule, "remote_group_id"), text_at(job, rule, "description"), NULL);
}

static bool has_rule(Job *job, Value *rules, Value *rule) {
  g_autofree char *identity = rule_identity(job, rule);
  for (size_t i = 0; i < count(job, rules); i++) {
    g_autofree char *other = rule_identity(job, item(job, rules, i));
    if (g_str_equal(identity, other))
      return true;
  }
  return false;
}

/* With remote_mode remote_group_id and no group, the group is the rule's own. */
static Value *encode_rule(Job *job, Value *rule, Value *group, bool is_new) {
  Value *body = (is_new ? encode : encode_as_before)(job, rule_fields, rule);
  body = with(job, body, "security_group_id", get(job, group, "id"));
  if (!says(job, rule, "remote_mode", "remote_group_id"))
    return has(job, body, "remote_ip_prefix") ? with(job, body, "remote_group_id", NULL) : body;
  body = with(job, body, "remote_ip_prefix", NULL);
  return has(job, body, "remote_group_id")
             ? body
             : with(job, body, "remote_group_id", get(job, group, "id"));
}

/* A group lets everything out, unless it has an egress rule of its own. */
static Value *encode_rules(Job *job, Value *rules, Value *group, bool is_new) {
  Value *bodies = NULL;
  if (!find_by(job, rules, "direction", "egress")) {
    rules = appended(job, rules, json(job, "{\"direction\": \"egress\", \"ethertype\": \"IPv4\"}"));
    rules = appended(job, rules, json(job, "{\"direction\": \"egress\", \"ethertype\": \"IPv6\"}"));
  }
  for (size_t i = 0; i < count(job, rules); i++) {
    Value *body = encode_rule(job, item(job, rules, i), group, is_new);
    if (!has_rule(job, bodies, body))
      bodies = appended(job, bodies, body);
  }
  return bodies;
}

/* A rule with a description that the group never had is somebody's: every SecurityGroupRule has
 * one, if only its mark. */
static bool is_surplus(Job *job, Value *rule, Value *wanted, Value *former) {
  return !has_rule(job, wanted, rule) &&
         (!given(job, rule, "description") || has_rule(job, former, rule));
}

static void converge_rules(Job *job, Value *group) {
  Value *real = get(job, group, "security_group_rules");
  Value *former = encode_rules(job, get(job, job->old, "rules"), group, false);
  Value *wanted = encode_rules(job, get(job, job->wanted, "rules"), group, true);
  Value *lacking = NULL;
  for (size_t i = 0; i < count(job, real); i++)
    if (is_surplus(job, item(job, real, i), wanted, former))
      api_delete(job, &security_group_rules, id_of(job, item(job, real, i)));
  for (size_t i = 0; i < count(job, wanted); i++)
    if (!has_rule(job, real, item(job, wanted, i)))
      lacking = appended(job, lacking, item(job, wanted, i));
  if (lacking)
    api_send(job, &security_group_rules,
             (Request){"POST", .body = map_of(job, security_group_rules.many, lacking, NULL)});
  if (is_going(job))
    note_done(job, "rules");
  job_repeat(job);
}

static void converge_group(Job *job, Value *group) {
  if (is_due(job, "rules") && !is_done(job, "rules"))
    converge_rules(job, group);
  if (is_going(job))
    put_changes(job, group, changes_for(job, group));
}

static Value *decode_rule(Job *job, Value *rule) {
  Value *decoded = NULL;
  for (const Field *field = rule_fields; field->name; field++)
    decoded = with(job, decoded, field->name, given(job, rule, field->name));
  return decoded;
}

static Value *observe_rules(Job *job, Value *rules, Value *group) {
  Value *real = get(job, group, "security_group_rules");
  Value *wanted = encode_rules(job, rules, group, false);
  Value *seen = json(job, "[]");
  for (size_t i = 0; i < count(job, rules); i++)
    if (has_rule(job, real, encode_rule(job, item(job, rules, i), group, false)))
      seen = appended(job, seen, item(job, rules, i));
  for (size_t i = 0; i < count(job, real); i++)
    if (is_surplus(job, item(job, real, i), wanted, NULL))
      seen = appended(job, seen, decode_rule(job, item(job, real, i)));
  if (!is_same(job, seen, rules))
    return seen;
  /* No list can say that an implied egress rule is gone, but any difference brings it back. */
  for (size_t i = 0; i < count(job, wanted); i++)
    if (!has_rule(job, real, item(job, wanted, i)))
      return json(job, "null");
  return rules;
}

static void check_group(Job *job) {
  Value *name = unmarked(job, get(job, job->wanted, "name"));
  if (g_str_equal(text_of(job, name), "default"))
    reject(job, name, "the name \"default\" belongs to the group that every project has");
}

const Kind security_group_kind = {
    .name = "OS::Neutron::SecurityGroup",
    .summary = "Rules for the traffic of ports",
    .collection = &security_groups,
    .fields = FIELDS(NAME_FIELD, {"description", TEXT, IN_PLACE, .cleared = "\"\""},
                     {"rules", LIST, IN_PLACE | UNSENT, .fallback = "[]", .fields = rule_fields,
                      .observe = observe_rules}),
    .check = check_group,
    .converge = converge_group,
};

static void check_rule(Job *job) {
  Value *rule = job->wanted;
  at_most_one(job, rule, NAMES("remote_group", "remote_ip_prefix"));
  if (has(job, rule, "port_range_max") &&
      integer_at(job, rule, "port_range_min") > integer_at(job, rule, "port_range_max") &&
      !is_icmp(job, rule))
    reject(job, get(job, rule, "port_range_min"), "port_range_min is above port_range_max");
}

const Kind security_group_rule_kind = {
    .name = "OS::Neutron::SecurityGroupRule",
    .summary = "One rule of a security group",
    .collection = &security_group_rules,
    .fields =
        FIELDS(RULE_FIELDS, {"protocol", TEXT, .fallback = "tcp"},
               {"security_group", TEXT, REQUIRED, .sent_as = "security_group_id",
                .names = &security_groups},
               {"remote_group", TEXT, .sent_as = "remote_group_id", .names = &security_groups}),
    .goes_first = true,
    .check = check_rule,
};
