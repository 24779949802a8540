/* OS::Designate::Zone and RecordSet. */
#include "plugins/openstack/types/types.h"

enum { LONGEST_LABEL = 63 };

#define TTL_RANGE RANGE("min: 1, max: 2147483647")
#define SHORT_DESCRIPTION_FIELD                                                                    \
  { "description", TEXT, IN_PLACE, .constraint = "length: {max: 160}", .cleared = "null" }

static void check_zone(Job *job) {
  if (says(job, job->wanted, "type", "PRIMARY"))
    needs(job, job->wanted, "email", "a PRIMARY zone");
  else if (!is_true_at(job, job->wanted, "primaries"))
    reject(job, job->wanted, "a SECONDARY zone needs primaries");
}

const Kind zone_kind = {
    .name = "OS::Designate::Zone",
    .summary = "A DNS zone",
    .collection = &zones,
    .fields = FIELDS(
        {"name", TEXT, REQUIRED, .constraint = "length: {max: 255}"}, SHORT_DESCRIPTION_FIELD,
        {"type", TEXT, .fallback = "PRIMARY", .constraint = ONE_OF("PRIMARY, SECONDARY")},
        {"email", TEXT, IN_PLACE}, {"ttl", INTEGER, IN_PLACE, .constraint = TTL_RANGE},
        {"primaries", TEXTS, IN_PLACE | AT_LEAST, .formerly = "masters", .sent_as = "masters"}),
    .attributes = ATTRIBUTES({"serial"}),
    .check = check_zone,
};

/* A name without a final dot is relative to the zone. */
static Value *qualified(Job *job, Value *name) {
  const char *text = text_of(job, name);
  if (!*text || g_str_has_suffix(text, "."))
    return *text ? name : NULL;
  Value *zone = api_get(job, &zones, text_at(job, get(job, job->state, "parents"), "zone"));
  return zone ? string(job, print(job, "%s.%s", text, text_at(job, zone, "name"))) : name;
}

static Value *qualify_default_name(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  return with(job, body, "name", qualified(job, get(job, body, "name")));
}

const Kind record_set_kind = {
    .name = "OS::Designate::RecordSet",
    .summary = "The DNS records of one name and type",
    .collection = &record_sets,
    .fields =
        FIELDS({"zone", TEXT, PARENT, .names = &zones}, SHORT_DESCRIPTION_FIELD,
               {"name", TEXT, .constraint = "length: {max: 255}", .encode = qualified},
               {"type", TEXT, REQUIRED,
                .constraint = ONE_OF("A, AAAA, CNAME, MX, SRV, TXT, SPF, NS, PTR, SSHFP, SOA")},
               {"records", TEXTS, REQUIRED | IN_PLACE},
               {"ttl", INTEGER, IN_PLACE, .constraint = TTL_RANGE, .cleared = "null"}),
    .longest_name = LONGEST_LABEL,
    .prepare = qualify_default_name,
};
