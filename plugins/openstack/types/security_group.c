/* OS::Neutron::SecurityGroup and SecurityGroupRule. */
#include "plugins/openstack/types/types.h"

#define RULE_FIELDS                                                                                \
  {"description", TEXT, .constraint = "length: {max: 255}"},                                       \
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

/* As a number, or "" for any. */
static char *protocol_of(Job *job, Value *rule) {
  static const char *const numbers[][2] = {
      {"any", ""},       {"hopopt", "0"},      {"icmp", "1"},        {"igmp", "2"},
      {"ipip", "4"},     {"tcp", "6"},         {"egp", "8"},         {"udp", "17"},
      {"dccp", "33"},    {"ipv6-encap", "41"}, {"ipv6-route", "43"}, {"ipv6-frag", "44"},
      {"rsvp", "46"},    {"gre", "47"},        {"esp", "50"},        {"ah", "51"},
      {"icmpv6", "58"},  {"ipv6-icmp", "58"},  {"ipv6-nonxt", "59"}, {"ipv6-opts", "60"},
      {"ospf", "89"},    {"vrrp", "112"},      {"pgm", "113"},       {"sctp", "132"},
      {"udplite", "136"}};
  const char *protocol = text_at(job, rule, "protocol");
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
    if (!g_ascii_strcasecmp(protocol, numbers[i][0]))
      protocol = numbers[i][1];
  return g_strdup(g_str_equal(protocol, "1") && says(job, rule, "ethertype", "IPv6") ? "58"
                                                                                     : protocol);
}

/* Neutron takes two rules for one if they let the same traffic through, however they spell it. */
static char *traffic_of(Job *job, Value *rule) {
  const char *prefix = text_at(job, rule, "remote_ip_prefix");
  bool is_any_port =
      says(job, rule, "port_range_min", "1") && says(job, rule, "port_range_max", "65535");
  g_autofree char *protocol = protocol_of(job, rule);
  g_autofree char *remote = normalized_address(g_str_has_suffix(prefix, "/0") ? "" : prefix);
  return g_strjoin("|", text_at(job, rule, "direction"), text_at(job, rule, "ethertype"), protocol,
                   is_any_port ? "" : text_at(job, rule, "port_range_min"),
                   is_any_port ? "" : text_at(job, rule, "port_range_max"), remote,
                   text_at(job, rule, "remote_group_id"), NULL);
}

/* The one for the same traffic, or NULL. */
static Value *find_rule(Job *job, Value *rules, Value *rule) {
  g_autofree char *traffic = traffic_of(job, rule);
  for (size_t i = 0; i < count(job, rules); i++) {
    g_autofree char *other = traffic_of(job, item(job, rules, i));
    if (g_str_equal(traffic, other))
      return item(job, rules, i);
  }
  return NULL;
}

static bool has_same_description(Job *job, Value *rule, Value *other) {
  return other && says(job, rule, "description", text_at(job, other, "description"));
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
    if (!find_rule(job, bodies, body))
      bodies = appended(job, bodies, body);
  }
  return bodies;
}

/* A rule with a description that the group never had belongs to someone else: every
 * SecurityGroupRule has a description, if only its mark. */
static bool is_groups_own(Job *job, Value *rule, Value *former) {
  if (find_by(job, get(job, job->state, "others"), "id", id_of(job, rule)))
    return false;
  return !given(job, rule, "description") ||
         has_same_description(job, rule, find_rule(job, former, rule));
}

/* A SecurityGroupRule that Heat has made has no mark. */
static void note_others_rules(Job *job, Value *group) {
  Value *real = get(job, group, "security_group_rules"), *others = NULL;
  if (!field_of(job, HEARTH_FIELD_FROM_HEAT))
    return;
  Value *own = encode_rules(job, get(job, job->wanted, "rules"), group, false);
  for (size_t i = 0; i < count(job, real); i++)
    if (!find_rule(job, own, item(job, real, i)))
      others = appended(job, others, map_of(job, "id", get(job, item(job, real, i), "id"), NULL));
  job->state = with(job, job->state, "others", others);
}

static void add_rules(Job *job, Value *rules) {
  if (rules)
    api_send(job, &security_group_rules,
             (Request){"POST", .body = map_of(job, security_group_rules.many, rules, NULL)});
}

/* The new rules come first, so that a refusal costs no traffic. Only a rule whose description
 * changes has to go before its successor. */
static void converge_rules(Job *job, Value *group) {
  Value *real = get(job, group, "security_group_rules");
  Value *former = encode_rules(job, get(job, job->old, "rules"), group, false);
  Value *wanted = encode_rules(job, get(job, job->wanted, "rules"), group, true);
  Value *lacking = NULL;
  for (size_t i = 0; i < count(job, wanted); i++)
    if (!find_rule(job, real, item(job, wanted, i)))
      lacking = appended(job, lacking, item(job, wanted, i));
  add_rules(job, lacking);
  for (size_t i = 0; i < count(job, real); i++) {
    Value *rule = item(job, real, i), *successor = find_rule(job, wanted, rule);
    if (!is_groups_own(job, rule, former) || has_same_description(job, rule, successor))
      continue;
    api_delete(job, &security_group_rules, id_of(job, rule));
    add_rules(job, successor ? appended(job, NULL, successor) : NULL);
  }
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
    if (find_rule(job, real, encode_rule(job, item(job, rules, i), group, false)))
      seen = appended(job, seen, item(job, rules, i));
  for (size_t i = 0; i < count(job, real); i++)
    if (!find_rule(job, wanted, item(job, real, i)) && is_groups_own(job, item(job, real, i), NULL))
      seen = appended(job, seen, decode_rule(job, item(job, real, i)));
  if (!is_same(job, seen, rules))
    return seen;
  /* No list can say that an implied egress rule is gone, but any difference brings it back. */
  for (size_t i = 0; i < count(job, wanted); i++)
    if (!find_rule(job, real, item(job, wanted, i)))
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
    .imported = note_others_rules,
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
    .deletes_first = true,
    .check = check_rule,
};
