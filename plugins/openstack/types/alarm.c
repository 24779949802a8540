/* The alarms of OS::Aodh. A type's own fields come first, and go into the alarm's rule. */
#include "plugins/openstack/types/types.h"

#define OPERATORS ONE_OF("le, ge, eq, lt, gt, ne")
#define ACTIONS NAMES("alarm_actions", "ok_actions", "insufficient_data_actions")
#define ACTION_FIELDS(state)                                                                       \
  {state "_actions", TEXTS, IN_PLACE, .fallback = "[]", .encode = drop_empty}, {                   \
    state "_queues", LIST, .refused = "give a trust+zaqar:// URL as an action"                     \
  }
#define ALARM_FIELDS                                                                               \
  {"description", TEXT, IN_PLACE}, {"enabled", BOOLEAN, IN_PLACE, .fallback = "true"},             \
      {"repeat_actions", BOOLEAN, IN_PLACE, .fallback = "true"},                                   \
      {"severity", TEXT, IN_PLACE, .fallback = "low",                                              \
       .constraint = ONE_OF("low, moderate, critical")},                                           \
      {"time_constraints", LIST, .fallback = "[]", .fields = time_constraint_fields},              \
      ACTION_FIELDS("alarm"), ACTION_FIELDS("ok"), ACTION_FIELDS("insufficient_data")
#define THRESHOLD_FIELDS                                                                           \
  {"threshold", NUMBER, REQUIRED | IN_PLACE},                                                      \
      {"comparison_operator", TEXT, IN_PLACE, .constraint = OPERATORS},                            \
      {"aggregation_method", TEXT, IN_PLACE}, {"evaluation_periods", INTEGER, IN_PLACE}, {         \
    "granularity", INTEGER, IN_PLACE                                                               \
  }
#define ALARM                                                                                      \
  .collection = &alarms, .prepare = prepare_alarm, .sought = name_of_alarm,                        \
  .converge = converge_alarm, .enrich = flattened

static const Field time_constraint_fields[] = {
    {"name", TEXT, REQUIRED},
    {"description", TEXT},
    {"start", TEXT, REQUIRED, .constraint = VALID("cron_expression")},
    {"duration", INTEGER, REQUIRED, .constraint = RANGE("min: 0")},
    {"timezone", TEXT, .constraint = VALID("timezone")},
    {0}};

static Value *drop_empty(Job *job, Value *urls) {
  Value *kept = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, urls); i++)
    if (host->truth(job->call, unmarked(job, item(job, urls, i))))
      kept = appended(job, kept, item(job, urls, i));
  return kept;
}

static const char *type_of(Job *job) {
  return job->kind == &event_alarm_kind       ? "event"
         : job->kind == &composite_alarm_kind ? "composite"
         : job->kind == &resource_alarm_kind  ? "gnocchi_resources_threshold"
         : job->kind == &metrics_alarm_kind   ? "gnocchi_aggregation_by_metrics_threshold"
                                              : "gnocchi_aggregation_by_resources_threshold";
}

static const char *rule_key(Job *job) { return print(job, "%s_rule", type_of(job)); }

static Value *prepare_alarm(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  Value *rule = map_of(job, NULL);
  for (const Field *field = job->kind->fields; !g_str_equal(field->name, "description"); field++) {
    rule = with(job, rule, field->name, get(job, body, field->name));
    body = with(job, body, field->name, NULL);
  }
  Value *composite = get(job, rule, "composite_rule");
  if (composite)
    rule = map_of(job, text_at(job, composite, "operator"), get(job, composite, "rules"), NULL);
  return merged(job, body,
                map_of(job, "name", default_name(job), "type", string(job, type_of(job)),
                       rule_key(job), rule, NULL));
}

static Value *name_of_alarm(Job *job, Value *body) {
  return map_of(job, "name", get(job, body, "name"), NULL);
}

/* Aodh puts the id of a trust into each trust+ URL. */
static Value *without_trusts(Job *job, Value *urls) {
  Value *plain = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, urls); i++) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^(trust\\+\\w+://)[^/@]*@", text_of(job, item(job, urls, i)), 0, 0);
    plain = appended(job, plain,
                     parts[0] && parts[1] ? string(job, print(job, "%s%s", parts[1], parts[2]))
                                          : item(job, urls, i));
  }
  return plain;
}

/* The alarm in the form of the properties. */
static Value *flattened(Job *job, Value *alarm) {
  Value *rule = get(job, alarm, rule_key(job));
  if (job->kind == &composite_alarm_kind) {
    const char *joint = has(job, rule, "and") ? "and" : "or";
    rule = map_of(job, "composite_rule",
                  map_of(job, "operator", string(job, joint), "rules", get(job, rule, joint), NULL),
                  NULL);
  }
  for (const char *const *key = ACTIONS; *key; key++)
    alarm = with(job, alarm, *key, without_trusts(job, get(job, alarm, *key)));
  return merged(job, alarm, rule);
}

/* An update replaces the whole alarm, so it carries over the name and the state. */
static void converge_alarm(Job *job, Value *alarm) {
  if (is_same(job, job->old, job->wanted) && !count(job, changes_for(job, flattened(job, alarm))))
    return;
  Value *body = prepare_alarm(job, encode(job, job->kind->fields, job->wanted), NULL);
  put_changes(job, alarm,
              merged(job, body,
                     map_of(job, "name", get(job, alarm, "name"), "state", get(job, alarm, "state"),
                            NULL)));
}

const Kind event_alarm_kind = {
    .name = "OS::Aodh::EventAlarm",
    .summary = "An alarm on an event",
    .fields = FIELDS(
        {"event_type", TEXT, IN_PLACE, .fallback = "'*'"},
        {"query", LIST, IN_PLACE,
         .fields = FIELDS({"field", TEXT}, {"op", TEXT, .constraint = OPERATORS}, {"value", TEXT},
                          {"type", TEXT, .fallback = "string",
                           .constraint = ONE_OF("integer, float, string, boolean, datetime")})},
        ALARM_FIELDS),
    ALARM,
};

const Kind resource_alarm_kind = {
    .name = "OS::Aodh::GnocchiResourcesAlarm",
    .summary = "An alarm on a metric of one resource",
    .fields =
        FIELDS({"metric", TEXT, REQUIRED | IN_PLACE}, {"resource_id", TEXT, REQUIRED | IN_PLACE},
               {"resource_type", TEXT, REQUIRED | IN_PLACE}, THRESHOLD_FIELDS, ALARM_FIELDS),
    ALARM,
};

const Kind metrics_alarm_kind = {
    .name = "OS::Aodh::GnocchiAggregationByMetricsAlarm",
    .summary = "An alarm on several metrics together",
    .fields = FIELDS({"metrics", TEXTS, REQUIRED | IN_PLACE}, THRESHOLD_FIELDS, ALARM_FIELDS),
    ALARM,
};

const Kind resources_alarm_kind = {
    .name = "OS::Aodh::GnocchiAggregationByResourcesAlarm",
    .summary = "An alarm on a metric of the resources that a query finds",
    .fields =
        FIELDS({"metric", TEXT, REQUIRED | IN_PLACE}, {"resource_type", TEXT, REQUIRED | IN_PLACE},
               {"query", TEXT, REQUIRED | IN_PLACE | UNREAD}, /* Aodh narrows it to the project */
               THRESHOLD_FIELDS, ALARM_FIELDS),
    ALARM,
};

const Kind composite_alarm_kind = {
    .name = "OS::Aodh::CompositeAlarm",
    .summary = "An alarm on several rules together",
    .fields =
        FIELDS({"composite_rule", MAP, REQUIRED | IN_PLACE,
                .fields = FIELDS({"operator", TEXT, REQUIRED, .constraint = ONE_OF("or, and")},
                                 {"rules", LIST, REQUIRED, .constraint = "length: {min: 2}"})},
               ALARM_FIELDS),
    ALARM,
};
