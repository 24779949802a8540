#include "plugins/openstack/objects.h"

#include "plugins/openstack/entries.h"
#include "plugins/openstack/schema.h"

const char *replaced_id(Job *job) { return text_of(job, field_of(job, HEARTH_FIELD_REPLACED_ID)); }

/* An id that the cloud chose is not secret; a name may be. */
static void take_id(Job *job, Value *object) {
  const char *key = id_key(job->kind->collection);
  Value *id = get(job, object, key);
  if (kind_of(job, id) == HEARTH_INTEGER)
    id = string(job, text_of(job, id));
  host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, g_str_equal(key, "name") ? id : unmarked(job, id));
  job->state = with(job, with(job, job->state, "sought", NULL), "before", NULL);
}

/* Under the same id another user sees nothing, or an object of their own. */
static void check_owner(Job *job) {
  Value *shown = get(job, field_of(job, HEARTH_FIELD_ATTRIBUTES), "show");
  const char *owner = text_at(job, shown, "user_id");
  const char *user = *owner ? session_user(job) : "";
  if (*user && !g_str_equal(owner, user))
    fail(job, "the %s belongs to the user %s, but the login is as %s, who cannot see it",
         job->kind->collection->noun, owner, user);
}

/* They are kept in the state, since a name may come to mean another object. */
static void find_parents(Job *job) {
  Value *parents = NULL;
  if (has(job, job->state, "parents"))
    return;
  for (const Field *field = job->kind->fields; field->name; field++)
    if ((field->traits & PARENT) == PARENT)
      parents = with(job, parents, field->name, encode_property(job, field->name));
  if (parents && is_going(job))
    job->state = with(job, job->state, "parents", parents);
}

static Value *locate(Job *job) {
  if (job->kind->collection->traits & PER_USER)
    check_owner(job);
  find_parents(job);
  Value *found = object_id(job) ? NULL : find_created(job);
  if (found)
    take_id(job, found);
  return object_id(job) ? api_get(job, job->kind->collection, object_id(job)) : NULL;
}

static Value *send_create(Job *job) {
  const Collection *collection = job->kind->collection;
  Request request = {"POST", .tolerates = MAY_BE_LOST, .once_key = "create"};
  find_parents(job);
  Value *body = encode(job, job->kind->fields, job->wanted);
  if (job->kind->prepare)
    body = job->kind->prepare(job, body, &request.microversion);
  body = make_findable(job, body);
  request.body = !collection->one
                     ? body
                     : map_of(job, collection->one, with(job, body, "scheduler_hints", NULL),
                              collection->hints, get(job, body, "scheduler_hints"), NULL);
  Value *answer = api_send(job, collection, request);
  return collection->one ? get(job, answer, collection->one) : answer;
}

static void fail_if_broken(Job *job, Value *object) {
  const Collection *collection = job->kind->collection;
  const char *fault = text_at(job, get(job, object, "fault"), "message");
  if (is_broken(job, collection, object))
    fail(job, "the %s is in the state %s%s%s", collection->noun, status_of(job, collection, object),
         *fault ? ": " : "", fault);
}

/* From a shared page, if the stored `show` tells what the page leaves out. */
static Value *shown_by_list(Job *job, Value *object) {
  const Collection *collection = job->kind->collection;
  Value *stored = get(job, field_of(job, HEARTH_FIELD_ATTRIBUTES), "show");
  if (!stored || !collection->unlisted || count(job, get(job, stored, collection->unlisted)))
    return NULL;
  Value *listed = api_get_listed(job, collection, own_id(job, object), collection->shown_in);
  return listed ? with(job, listed, collection->unlisted, get(job, stored, collection->unlisted))
                : NULL;
}

static Value *shown(Job *job, Value *object) {
  const Collection *collection = job->kind->collection;
  Request request = {"GET", own_id(job, object), .microversion = collection->shown_in};
  if (collection->shown_in && !(object = shown_by_list(job, object)))
    object = get(job, api_send(job, collection, request), collection->one);
  return collection->unshown ? with(job, object, collection->unshown, NULL) : object;
}

/* Sets the attributes, and gives the object with all that its type adds. */
static Value *publish(Job *job, Value *object) {
  Value *whole = job->kind->enrich ? job->kind->enrich(job, object) : object;
  Value *attributes = with(job, attributes_of(job, whole), "show", shown(job, object));
  if (is_going(job))
    host->set(job->call, HEARTH_FIELD_ATTRIBUTES, attributes);
  if (is_going(job) && (job->kind->collection->traits & URL_IDS)) /* an import may give a UUID */
    host->set(job->call, HEARTH_FIELD_REFERENCE, unmarked(job, string(job, own_id(job, object))));
  return whole;
}

static void settle(Job *job, Value *object) {
  if (is_going(job) && !object)
    fail(job, "the %s has vanished; with --refresh, it is made again", job->kind->collection->noun);
  fail_if_broken(job, object);
  await_idle(job, job->kind->collection, object);
  if (is_going(job) && job->kind->converge)
    job->kind->converge(job, object);
  else if (is_going(job))
    put_changes(job, object, changes_for(job, object));
  put_tags(job, object);
  put_entries(job, object);
  delete_duplicates(job);
  if (is_going(job))
    publish(job, object);
}

static void create(Job *job) {
  job->compares_all = true;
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
  const Collection *collection = job->kind->collection;
  if (collection->traits & CREATED_BUSY)
    job_wait(job, print(job, "the new %s", collection->noun));
  else
    settle(job, answer && (collection->traits & CREATED_WHOLE) ? answer : locate(job));
}

static void update(Job *job) {
  job->compares_all = *replaced_id(job) || has(job, job->state, "unfinished") ||
                      is_same(job, job->old, job->wanted);
  settle(job, locate(job));
  if (!job->is_waiting)
    job->state = with(job, job->state, "unfinished", is_going(job) ? NULL : json(job, "true"));
}

static Value *parts_of(Job *job) { return job->kind->parts ? job->kind->parts(job) : NULL; }

/* Tells whether the object is gone. */
static bool delete_object(Job *job, Value *object) {
  const Collection *collection = job->kind->collection;
  const char *id = object_id(job);
  if (job->kind->deleting)
    job->kind->deleting(job, object);
  if (is_going(job) && is_done(job, print(job, "delete %s", id)))
    fail_if_broken(job, object);
  if (collection->traits & DELETE_NEEDS_IDLE)
    await_idle(job, collection, object);
  api_delete(job, collection, id);
  if (collection->traits & LINGERS)
    job_wait(job, print(job, "the %s to go", collection->noun));
  return is_going(job);
}

static void destroy(Job *job) {
  Value *object = locate(job);
  delete_duplicates(job);
  Value *left = !object || delete_object(job, object) ? parts_of(job) : NULL;
  for (size_t i = 0; i < count(job, left); i++)
    api_delete(job, job->kind->parts_in, id_of(job, item(job, left, i)));
  if (is_going(job) && job->kind->deleted)
    job->kind->deleted(job);
}

static void report(Job *job, Value *properties, const char *bad_status) {
  if (is_going(job))
    host->set(job->call, HEARTH_FIELD_PROPERTIES,
              with(job, properties, BAD_STATUS, string(job, bad_status)));
}

static void report_reading(Job *job, Value *object, bool is_unfinished) {

  if (!object && !is_import(job) && count(job, parts_of(job))) {
    if (!object_id(job))
      set_placeholder_id(job);
    report(job, job->wanted, "DELETED");
  } else if (object) {
    bool needs_replacing =
        (is_unfinished && is_broken(job, job->kind->collection, object)) ||
        (!is_import(job) && job->kind->needs_replacing && job->kind->needs_replacing(job, object));
    if (is_import(job) && job->kind->imported)
      job->kind->imported(job, object);
    Value *properties = observe(job, publish(job, object), is_import(job));
    report(job, observe_entries(job, properties, object), needs_replacing ? "ERROR" : NULL);
  } else if (is_going(job)) {
    host->missing(job->call);
  }
}

/* A delete that the cloud has accepted may still be under way, or may have broken the object. */
static void read_object(Job *job) {
  job->is_reading = true;
  bool is_delete_begun = host->truth(job->call, field_of(job, HEARTH_FIELD_DELETE_BEGUN));
  Value *object = locate(job);
  if (is_delete_begun)
    await_idle(job, job->kind->collection, object);
  if (is_going(job))
    report_reading(job, object, is_delete_begun);
}

/* What the create left undone shows as a difference, which an update then applies. */
static void recover(Job *job) {
  job->is_reading = true;
  Value *object = locate(job);
  if (!object && !object_id(job))
    awaits_lost_request(job);
  await_idle(job, job->kind->collection, object);
  if (is_going(job))
    report_reading(job, object, true);
}

const Lifecycle object_lifecycle = {create, update, destroy, read_object, recover};
