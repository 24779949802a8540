#include "plugins/openstack/objects.h"

#include "plugins/openstack/schema.h"

#define MARK "hearth:"

const char *own_mark(Job *job) {
  return print(job, MARK "%s", text_of(job, field_of(job, HEARTH_FIELD_TOKEN)));
}

bool is_marked(Job *job, Value *object) {
  return g_str_has_prefix(text_at(job, object, "description"), MARK);
}

/* The token stands for an object that may or may not exist. */
void leave_trace(Job *job) {
  host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, field_of(job, HEARTH_FIELD_TOKEN));
}

static const char *object_id(Job *job) {
  Value *id = field_of(job, HEARTH_FIELD_PHYSICAL_ID);
  return id && !is_same(job, id, field_of(job, HEARTH_FIELD_TOKEN)) ? text_of(job, id) : NULL;
}

const char *replaced_id(Job *job) { return text_of(job, field_of(job, HEARTH_FIELD_REPLACED_ID)); }

/* An id that the cloud chose tells nothing of a secret. */
static void take_id(Job *job, Value *object) {
  bool is_name = job->kind->collection->traits & NAMED_BY_ID;
  host->set(job->call, HEARTH_FIELD_PHYSICAL_ID,
            is_name ? get(job, object, "name") : unmarked(job, get(job, object, "id")));
  job->state = with(job, with(job, job->state, "sought", NULL), "before", NULL);
}

static bool can_be_marked(Job *job) {
  const Field *own = field_named(job->kind->fields, "description");
  bool is_fixed = own && !(own->traits & IN_PLACE) && given(job, job->wanted, "description");
  return (job->kind->collection->traits & DESCRIBED) && !is_fixed;
}

/* The objects that match `sought`, except those that existed before the create. */
static Value *find_matches(Job *job, Value *sought, Value *before) {
  const char *key = has(job, sought, "description") ? "description" : "name";
  Value *listed = api_list(job, job->kind->collection, key, text_at(job, sought, key));
  Value *found = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, listed); i++) {
    Value *object = item(job, listed, i);
    if (satisfies(job, object, sought) && !find_by(job, before, "id", id_of(job, object)))
      found = appended(job, found, object);
  }
  return found;
}

/* What this resource's create has made, when its id never reached us. */
static Value *search(Job *job) {
  Value *sought = can_be_marked(job) ? map_of(job, "description", string(job, own_mark(job)), NULL)
                                     : get(job, job->state, "sought");
  return sought ? item(job, find_matches(job, sought, get(job, job->state, "before")), 0) : NULL;
}

/* A key pair belongs to a user, and under its name another user sees none, or one of their own. */
static void check_owner(Job *job) {
  Value *shown = get(job, field_of(job, HEARTH_FIELD_ATTRIBUTES), "show");
  const char *owner = text_at(job, shown, "user_id");
  const char *user = *owner ? session_user(job) : "";
  if (*user && !g_str_equal(owner, user))
    fail(job, "the key pair belongs to the user %s, but the login is as %s, who cannot see it",
         owner, user);
}

static Value *locate(Job *job) {
  if (job->kind->collection == &keypairs)
    check_owner(job);
  Value *found = object_id(job) ? NULL : search(job);
  if (found)
    take_id(job, found);
  return object_id(job) ? api_get(job, job->kind->collection, object_id(job)) : NULL;
}

/* For an object that cannot be marked: record existing matches, so that recovery can spot the new
 * one. */
static void record_matches(Job *job, Value *body) {
  Value *sought =
      has(job, body, "description") ? body : map_of(job, "name", get(job, body, "name"), NULL);
  Value *found = find_matches(job, sought, NULL);
  Value *before = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, found); i++)
    before = appended(job, before, map_of(job, "id", get(job, item(job, found, i), "id"), NULL));
  if (!is_going(job))
    return;
  job->state = with(job, with(job, job->state, "sought", sought), "before", before);
  job_record(job);
}

static Value *send_create(Job *job) {
  const Collection *collection = job->kind->collection;
  Request request = {"POST", .tolerates = MAY_BE_LOST, .deed = "create"};
  Value *body = encode(job, job->kind->fields, job->wanted);
  if (job->kind->prepare)
    body = job->kind->prepare(job, body, &request.microversion);
  if (can_be_marked(job))
    body = with(job, body, "description", string(job, own_mark(job)));
  else
    record_matches(job, body);
  request.body = map_of(job, collection->one, with(job, body, "scheduler_hints", NULL),
                        collection->hints, get(job, body, "scheduler_hints"), NULL);
  return get(job, api_send(job, collection, request), collection->one);
}

/* The request may still be under way, so it is never sent again. If its object turns up after we
 * have given up, it goes when this failed instance is destroyed. */
static Value *await_lost_create(Job *job) {
  leave_trace(job);
  Value *object = search(job);
  if (!object && !awaits_lost_request(job))
    fail(job, "its create had no clear answer, and no %s has appeared",
         job->kind->collection->noun);
  return object;
}

void put_changes(Job *job, Value *object, Value *changes) {
  if (!count(job, changes) || is_done(job, "put"))
    return;
  api_put(job, job->kind->collection, id_of(job, object), changes);
  if (is_going(job))
    note_done(job, "put");
  job_repeat(job);
}

static void put_part(Job *job, Value *object, const char *part, Value *value) {
  if (is_done(job, part))
    return;
  api_send(job, job->kind->collection,
           (Request){"PUT", id_of(job, object), part, map_of(job, part, value, NULL),
                     .tolerates = MAY_BE_BUSY, .deed = part});
  job_repeat(job);
}

void put_metadata(Job *job, Value *object) {
  Value *wanted = get(job, job->wanted, "metadata");
  if (is_due(job, "metadata") && observe_metadata(job, wanted, object) != wanted)
    put_part(job, object, "metadata", encode_metadata(job, wanted));
}

void put_tags(Job *job, Value *object) {
  bool is_managed = field_named(job->kind->fields, "tags") && is_due(job, "tags");
  Value *tags = is_managed ? encode_property(job, "tags") : NULL;
  if (tags && !satisfies(job, get(job, object, "tags"), tags))
    put_part(job, object, "tags", tags);
}

bool act(Job *job, Value *object, const char *action, Value *arguments, const char *microversion) {
  if (is_done(job, action))
    return true;
  api_send(job, job->kind->collection,
           (Request){"POST", id_of(job, object), "action", map_of(job, action, arguments, NULL),
                     microversion, MAY_BE_BUSY, action});
  job_repeat(job);
  return false;
}

static void await_calm(Job *job, Value *object) {
  const char *task = text_at(job, object, "OS-EXT-STS:task_state");
  if (is_busy(job, object))
    job_wait(job, print(job, "the %s, which is %s", job->kind->collection->noun,
                        *task ? task : text_at(job, object, "status")));
}

static void fail_broken(Job *job, Value *object) {
  const char *fault = text_at(job, get(job, object, "fault"), "message");
  fail(job, "the %s is in the state %s%s%s", job->kind->collection->noun,
       text_at(job, object, "status"), *fault ? ": " : "", fault);
}

/* Sets the attributes, and gives the object with all that its type adds. */
static Value *publish(Job *job, Value *object) {
  Value *whole = job->kind->enrich ? job->kind->enrich(job, object) : object;
  Value *shown = with(job, object, "OS-EXT-SRV-ATTR:user_data", NULL);
  if (is_going(job))
    host->set(job->call, HEARTH_FIELD_ATTRIBUTES,
              with(job, attributes_of(job, whole), "show", shown));
  return whole;
}

static void settle(Job *job, Value *object) {
  if (is_going(job) && !object)
    fail(job, "the %s has vanished; with --refresh, it is made again", job->kind->collection->noun);
  if (is_broken(job, object))
    fail_broken(job, object);
  await_calm(job, object);
  if (is_going(job) && job->kind->converge)
    job->kind->converge(job, object);
  else if (is_going(job))
    put_changes(job, object, changes_for(job, object));
  put_tags(job, object);
  if (is_going(job))
    publish(job, object);
}

static void create(Job *job) {
  job->is_thorough = true;
  if (object_id(job)) {
    settle(job, locate(job));
    return;
  }
  Value *answer = is_done(job, "create") ? NULL : send_create(job);
  Value *object = answer || !is_done(job, "create") ? answer : await_lost_create(job);
  if (!object)
    return;
  if (answer && job->kind->created)
    job->kind->created(job, answer);
  take_id(job, object);
  job_record(job);
  settle(job, locate(job));
}

static void update(Job *job) {
  job->is_thorough = *replaced_id(job) || has(job, job->state, "unfinished") ||
                     is_same(job, job->old, job->wanted);
  settle(job, locate(job));
  if (!job->is_waiting)
    job->state = with(job, job->state, "unfinished", is_going(job) ? NULL : json(job, "true"));
}

static Value *own_ports(Job *job) {
  return job->kind->own_ports ? job->kind->own_ports(job) : NULL;
}

/* Tells whether the object is gone. */
static bool delete_object(Job *job, Value *object) {
  const Collection *collection = job->kind->collection;
  const char *id = object_id(job);
  if (is_done(job, print(job, "delete %s", id)) && is_broken(job, object))
    fail_broken(job, object);
  if (collection == &volumes) /* Nova, unlike Cinder, breaks off what it is doing */
    await_calm(job, object);
  api_delete(job, collection, id);
  if (collection->traits & LINGERS)
    job_wait(job, print(job, "the %s to go", collection->noun));
  return is_going(job);
}

static void destroy(Job *job) {
  Value *object = locate(job);
  Value *left = !object || delete_object(job, object) ? own_ports(job) : NULL;
  for (size_t i = 0; i < count(job, left); i++)
    api_delete(job, &ports, id_of(job, item(job, left, i)));
}

static void report(Job *job, Value *properties, const char *bad_status) {
  if (is_going(job))
    host->set(job->call, HEARTH_FIELD_PROPERTIES,
              with(job, properties, BAD_STATUS, string(job, bad_status)));
}

static void report_reading(Job *job, Value *object, bool is_unfinished) {
  bool is_import = !field_of(job, HEARTH_FIELD_TOKEN);
  if (!object && !is_import && count(job, own_ports(job))) {
    if (!object_id(job))
      leave_trace(job);
    report(job, job->wanted, "DELETED");
  } else if (object) {
    bool is_spoilt = (is_unfinished && is_broken(job, object)) ||
                     (!is_import && job->kind->is_spoilt && job->kind->is_spoilt(job, object));
    report(job, observe(job, publish(job, object), is_import), is_spoilt ? "ERROR" : NULL);
  } else if (is_going(job)) {
    host->missing(job->call);
  }
}

/* A delete that the cloud has accepted may still be under way, or may have broken the object. */
static void read_object(Job *job) {
  job->is_reading = true;
  bool is_doubted = host->truth(job->call, field_of(job, HEARTH_FIELD_DELETE_BEGUN));
  Value *object = locate(job);
  if (is_doubted)
    await_calm(job, object);
  if (is_going(job))
    report_reading(job, object, is_doubted);
}

/* What the create had yet to do shows as a difference, which an update then makes good. */
static void recover(Job *job) {
  job->is_reading = true;
  Value *object = locate(job);
  if (!object && !object_id(job))
    awaits_lost_request(job);
  await_calm(job, object);
  if (is_going(job))
    report_reading(job, object, true);
}

const Life object_life = {create, update, destroy, read_object, recover};
