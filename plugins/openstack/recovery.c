#include "plugins/openstack/recovery.h"

#include "plugins/openstack/schema.h"
#include "plugins/openstack/updates.h"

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

const char *object_id(Job *job) {
  Value *id = field_of(job, HEARTH_FIELD_PHYSICAL_ID);
  return id && !is_same(job, id, field_of(job, HEARTH_FIELD_TOKEN)) ? text_of(job, id) : NULL;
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

Value *find_created(Job *job) {
  Value *sought = get(job, job->state, "sought");
  return item(job,
              can_be_marked(job) ? find_marked(job)
              : sought           ? find_matches(job, sought, get(job, job->state, "before"))
                                 : NULL,
              0);
}

void delete_duplicates(Job *job) {
  const Collection *collection = job->kind->collection;
  Value *marked = has(job, job->state, "resent") && object_id(job) ? find_marked(job) : NULL;
  for (size_t i = 0; i < count(job, marked); i++) {
    const char *id = text_at(job, item(job, marked, i), id_key(collection));
    if (!g_str_equal(id, object_id(job)) && !is_busy(job, collection, item(job, marked, i)))
      api_delete(job, collection, id);
  }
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

Value *make_findable(Job *job, Value *body) {
  if (can_be_marked(job))
    return with(job, body, mark_key(job->kind->collection), string(job, own_mark(job)));
  record_matches(job, body);
  return body;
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
Value *await_lost_create(Job *job) {
  set_placeholder_id(job);
  Value *object = find_created(job);
  if (!object && !awaits_lost_request(job) && !resend_create(job))
    fail(job, "its create had no clear answer, and no %s has appeared",
         job->kind->collection->noun);
  return object;
}
