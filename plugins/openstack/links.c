/* The state has the ends that it joins now. They are stored before the joining, so an interrupted
 * one needs no mark. An import names them in the id: FIRST:SECOND, or FIRST:KEY=SECOND. */
#include "plugins/openstack/links.h"

#include "plugins/openstack/objects.h"
#include "plugins/openstack/schema.h"

static Value *ends_in_id(Job *job) {
  const Link *link = job->kind->link;
  const char *id = physical_id(job);
  if (link->parse)
    return link->parse(job, id);
  g_auto(GStrv) parts = g_strsplit_set(id, ":=", 0);
  guint length = g_strv_length(parts);
  if (length != (link->second ? 2 : 3))
    return fail(job, "its id must have the form %s:%s", link->first,
                link->second ? link->second : link->choices);
  return map_of(job, link->first, string(job, parts[0]), link->second ? link->second : parts[1],
                string(job, parts[length - 1]), NULL);
}

static Value *held_ends(Job *job) {
  return has(job, job->state, "ends") ? get(job, job->state, "ends") : ends_in_id(job);
}

/* An id lasts as long as its resource, so only a link that cannot move is named by its ends. */
static Value *new_id(Job *job, Value *ends) {
  const Link *link = job->kind->link;
  Value *rest = with(job, ends, link->first, NULL);
  if (link->second)
    return field_of(job, HEARTH_FIELD_TOKEN);
  return string(job, print(job, "%s:%s=%s", text_at(job, ends, link->first), key_at(job, rest, 0),
                           text_of(job, item(job, rest, 0))));
}

static void hold(Job *job, Value *ends) {
  job->state = with(job, job->state, "ends", ends);
  host->set(job->call, HEARTH_FIELD_REFERENCE,
            job->kind->link->reference ? get(job, ends, job->kind->link->reference) : NULL);
}

static void join(Job *job, const Link *link, Value *ends) {
  if (!is_done(job, "join"))
    link->join(job, ends);
  else if (!awaits_lost_request(job))
    fail(job, "the request was sent, but the association has not appeared");
  job_repeat(job);
}

void ensure_joined(Job *job, const Link *link, Value *ends) {
  if (!link->holds(job, ends) && is_going(job))
    join(job, link, ends);
}

void ensure_unjoined(Job *job, const Link *link, Value *ends) {
  if (!is_going(job) || !link->holds(job, ends))
    return;
  bool is_waiting = is_done(job, "part");
  link->unjoin(job, ends);
  if (is_waiting)
    job_wait(job, "the association to be removed");
  else
    job_repeat(job);
}

static void create(Job *job) {
  const Link *link = job->kind->link;
  if (has(job, job->state, "ends")) {
    ensure_joined(job, link, held_ends(job));
    return;
  }
  Value *ends = encode(job, job->kind->fields, job->wanted);
  Value *id = new_id(job, ends);
  bool holds = link->holds(job, ends);
  bool is_found = holds && !g_str_equal(text_of(job, id), replaced_id(job));
  if (is_found && !link->may_exist && is_going(job))
    fail(job, "these two are joined already; \"hearth import\" can adopt that");
  if (!is_going(job))
    return;
  if (is_found)
    host->adopt(job->call);
  hold(job, ends);
  host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, id);
  job_record(job);
  if (!holds && is_going(job))
    join(job, link, ends);
}

static void update(Job *job) {
  Value *ends = encode(job, job->kind->fields, job->wanted);
  if (!satisfies(job, held_ends(job), ends))
    ensure_unjoined(job, job->kind->link, held_ends(job));
  if (!is_going(job))
    return;
  hold(job, ends);
  ensure_joined(job, job->kind->link, ends);
}

static void destroy(Job *job) { ensure_unjoined(job, job->kind->link, held_ends(job)); }

static void adopt(Job *job, Value *ends) {
  Value *wanted = encode_as_before(job, job->kind->fields, job->wanted);
  hold(job, satisfies(job, wanted, ends) ? wanted : ends);
  if (!has(job, wanted, key_at(job, ends, 1)) && count(job, wanted))
    fail(job, "its id has a %s, and the template has none", key_at(job, ends, 1));
  host->set(job->call, HEARTH_FIELD_PROPERTIES, observe(job, ends, true));
}

/* Most of Heat's ids for links say nothing of the ends. */
static Value *ends_from_heat(Job *job) {
  const Link *link = job->kind->link;
  Value *ends = encode(job, job->kind->fields, job->wanted);
  if (!strchr(physical_id(job), ':'))
    host->set(job->call, HEARTH_FIELD_PHYSICAL_ID,
              !link->second ? new_id(job, ends)
                            : string(job, print(job, "%s:%s", text_at(job, ends, link->first),
                                                text_at(job, ends, link->second))));
  return ends;
}

static void read_link(Job *job) {
  job->is_reading = true;
  Value *ends = field_of(job, HEARTH_FIELD_FROM_HEAT) ? ends_from_heat(job) : held_ends(job);
  if (!job->kind->link->holds(job, ends)) {
    if (is_going(job))
      host->missing(job->call);
  } else if (is_import(job)) {
    adopt(job, ends);
  }
}

static void recover(Job *job) {
  if (!has(job, job->state, "ends") ||
      (!job->kind->link->holds(job, held_ends(job)) && is_going(job) && !awaits_lost_request(job)))
    host->missing(job->call);
}

const Lifecycle link_lifecycle = {create, update, destroy, read_link, recover};
