#include "plugins/openstack/objects.h"

#include "plugins/openstack/entries.h"
#include "plugins/openstack/schema.h"

#define MARK "hearth:"

enum { MOST_RESENDS = 3 };

const char *own_mark(Job *job) {
  return print(job, MARK "%s", text_of(job, field_of(job, HEARTH_FIELD_TOKEN)));
}

bool is_marked(Job *job, Value *object) {
  return g_str_has_prefix(text_at(job, object, "description"), MARK);
}

/* The token stands for an object that may or may not exist. */
void set_placeholder_id(Job *job) {
  host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, field_of(job, HEARTH_FIELD_TOKEN));
}

static const char *object_id(Job *job) {
  Value *id = field_of(job, HEARTH_FIELD_PHYSICAL_ID);
  return id && !is_same(job, id, field_of(job, HEARTH_FIELD_TOKEN)) ? text_of(job, id) : NULL;
}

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

static bool can_be_marked(Job *job) {
  const Field *own = field_named(job->kind->fields, mark_key(job->kind->collection));
  bool is_fixed = own && !(own->traits & IN_PLACE) && given(job, job->wanted, own->name);
  return (job->kind->collection->traits & DESCRIBED) && !is_fixed;
}

/* Format 1 noted a key pair by its "id", which a list does not give. */
static bool was_there(Job *job, Value *before, Value *object) {
  return find_by(job, before, "id", own_id(job, object)) ||
         find_by(job, before, "id", id_of(job, object));
}

/* The objects that match `sought`, except those that existed before the create. */
static Value *find_matches(Job *job, Value *sought, Value *before) {
  const Collection *collection = job->kind->collection;
  const char *key = has(job, sought, "domain_id")     ? "domain_id" /* else Keystone hides some */
                    : has(job, sought, "description") ? "description"
                    : has(job, sought, "name")        ? "name"
                                                      : NULL;
  Value *listed = api_list(job, collection, key, key ? text_at(job, sought, key) : NULL);
  Value *found = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, listed); i++) {
    Value *object = item(job, listed, i);
    if (satisfies(job, object, sought) && !was_there(job, before, object))
      found = appended(job, found, object);
  }
  return found;
}

static Value *find_marked(Job *job) {
  return find_matches(
      job, map_of(job, mark_key(job->kind->collection), string(job, own_mark(job)), NULL), NULL);
}

/* What this resource's create has made, when its id never reached us. */
static Value *search(Job *job) {
  Value *sought = get(job, job->state, "sought");
  return item(job,
              can_be_marked(job) ? find_marked(job)
              : sought           ? find_matches(job, sought, get(job, job->state, "before"))
                                 : NULL,
              0);
}

/* A create that was sent again may have been carried out twice. */
static void delete_duplicates(Job *job) {
  const Collection *collection = job->kind->collection;
  Value *marked = has(job, job->state, "resent") && object_id(job) ? find_marked(job) : NULL;
  for (size_t i = 0; i < count(job, marked); i++) {
    const char *id = text_at(job, item(job, marked, i), id_key(collection));
    if (!g_str_equal(id, object_id(job)) && !is_busy(job, collection, item(job, marked, i)))
      api_delete(job, collection, id);
  }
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
  Value *found = object_id(job) ? NULL : search(job);
  if (found)
    take_id(job, found);
  return object_id(job) ? api_get(job, job->kind->collection, object_id(job)) : NULL;
}

/* For an object that cannot be marked: record existing matches, so that recovery can spot the new
 * one. */
static void record_matches(Job *job, Value *body) {
  Value *sought = job->kind->sought ? job->kind->sought(job, body)
                  : has(job, body, "description") || !has(job, body, "name")
                      ? body
                      : map_of(job, "name", get(job, body, "name"), NULL);
  Value *found = find_matches(job, sought, NULL);
  Value *before = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, found); i++)
    before = appended(
        job, before,
        map_of(job, "id", get(job, item(job, found, i), id_key(job->kind->collection)), NULL));
  if (!is_going(job))
    return;
  job->state = with(job, with(job, job->state, "sought", sought), "before", before);
  job_record(job);
}

static Value *send_create(Job *job) {
  const Collection *collection = job->kind->collection;
  Request request = {"POST", .tolerates = MAY_BE_LOST, .once_key = "create"};
  find_parents(job);
  Value *body = encode(job, job->kind->fields, job->wanted);
  if (job->kind->prepare)
    body = job->kind->prepare(job, body, &request.microversion);
  if (can_be_marked(job))
    body = with(job, body, mark_key(collection), string(job, own_mark(job)));
  else
    record_matches(job, body);
  request.body = !collection->one
                     ? body
                     : map_of(job, collection->one, with(job, body, "scheduler_hints", NULL),
                              collection->hints, get(job, body, "scheduler_hints"), NULL);
  Value *answer = api_send(job, collection, request);
  return collection->one ? get(job, answer, collection->one) : answer;
}

/* Only after a 503, which seldom has an effect, and only where a duplicate can be found again. */
static bool resend_create(Job *job) {
  if (!is_done(job, "unavailable") || !can_be_marked(job) || job->kind->parts ||
      job_count(job, "resends") > MOST_RESENDS)
    return false;
  for (const char *const *key = NAMES("create", "unavailable", "searches"); *key; key++)
    job->progress = with(job, job->progress, *key, NULL);
  job->state = with(job, job->state, "resent", json(job, "true"));
  job_record(job);
  job_repeat(job);
  return true;
}

/* The request may still be under way. If its object turns up after we have given up, it is deleted
 * with this failed instance. */
static Value *await_lost_create(Job *job) {
  set_placeholder_id(job);
  Value *object = search(job);
  if (!object && !awaits_lost_request(job) && !resend_create(job))
    fail(job, "its create had no clear answer, and no %s has appeared",
         job->kind->collection->noun);
  return object;
}

static void await_idle(Job *job, Value *object) {
  const Collection *collection = job->kind->collection;
  const char *task = collection->states.task ? text_at(job, object, collection->states.task) : "";
  if (is_busy(job, collection, object))
    job_wait(job, print(job, "the %s, which is %s", collection->noun,
                        *task ? task : status_of(job, collection, object)));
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
  await_idle(job, object);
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
    await_idle(job, object);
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
  bool is_import = !field_of(job, HEARTH_FIELD_TOKEN);
  if (!object && !is_import && count(job, parts_of(job))) {
    if (!object_id(job))
      set_placeholder_id(job);
    report(job, job->wanted, "DELETED");
  } else if (object) {
    bool needs_replacing =
        (is_unfinished && is_broken(job, job->kind->collection, object)) ||
        (!is_import && job->kind->needs_replacing && job->kind->needs_replacing(job, object));
    if (is_import && job->kind->imported)
      job->kind->imported(job, object);
    Value *properties = observe(job, publish(job, object), is_import);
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
    await_idle(job, object);
  if (is_going(job))
    report_reading(job, object, is_delete_begun);
}

/* What the create left undone shows as a difference, which an update then applies. */
static void recover(Job *job) {
  job->is_reading = true;
  Value *object = locate(job);
  if (!object && !object_id(job))
    awaits_lost_request(job);
  await_idle(job, object);
  if (is_going(job))
    report_reading(job, object, true);
}

const Lifecycle object_lifecycle = {create, update, destroy, read_object, recover};
