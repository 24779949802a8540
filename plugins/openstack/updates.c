#include "plugins/openstack/updates.h"

#include "plugins/openstack/schema.h"

const char *own_id(Job *job, Value *object) {
  return text_at(job, object, id_key(job->kind->collection));
}

void put_changes(Job *job, Value *object, Value *changes) {
  if (!count(job, changes) || is_done(job, "put"))
    return;
  api_update(job, job->kind->collection, own_id(job, object), changes);
  if (is_going(job))
    note_done(job, "put");
  job_repeat(job);
}

static void put_part(Job *job, Value *object, const char *part, Value *value) {
  if (is_done(job, part))
    return;
  api_send(job, job->kind->collection,
           (Request){"PUT", own_id(job, object), part, map_of(job, part, value, NULL),
                     .tolerates = MAY_BE_BUSY, .once_key = part});
  job_repeat(job);
}

/* What the cloud has added during the create stays; in some collections it always does. */
void put_metadata(Job *job, Value *object) {
  Value *real = get(job, object, "metadata"), *former = get(job, job->old, "metadata");
  bool keeps_others =
      is_done(job, "create") || (field_named(job->kind->fields, "metadata")->traits & AT_LEAST);
  Value *others = keeps_others ? real : NULL;
  for (size_t i = 0; i < count(job, former); i++)
    others = with(job, others, key_at(job, former, i), NULL);
  Value *wanted = merged(job, others, encode_metadata(job, get(job, job->wanted, "metadata")));
  if (is_due(job, "metadata") && real && !host->equal(job->call, real, wanted))
    put_part(job, object, "metadata", wanted);
}

void put_tags(Job *job, Value *object) {
  const Field *field = field_named(job->kind->fields, "tags");
  bool is_managed = field && (field->traits & UNSENT) && is_due(job, "tags");
  Value *tags = is_managed ? encode_property(job, "tags") : NULL;
  if (tags && !satisfies(job, get(job, object, "tags"), tags))
    put_part(job, object, "tags", tags);
}

bool act(Job *job, Value *object, const char *action, Value *arguments, const char *microversion) {
  if (is_done(job, action))
    return true;
  api_send(job, job->kind->collection,
           (Request){"POST", own_id(job, object), "action", map_of(job, action, arguments, NULL),
                     microversion, MAY_BE_BUSY, action});
  job_repeat(job);
  return false;
}

void post_action(Job *job, Value *object, const char *action, Value *arguments) {
  api_send(job, job->kind->collection,
           (Request){"POST", own_id(job, object), "action", map_of(job, action, arguments, NULL)});
}

Value *get_part(Job *job, Value *object, const char *part, const char *key) {
  return get(job, api_send(job, job->kind->collection, (Request){"GET", own_id(job, object), part}),
             key);
}

void delete_part(Job *job, Value *object, const char *part, const char *name) {
  api_send(job, job->kind->collection,
           (Request){"DELETE", own_id(job, object), print(job, "%s/%s", part, escaped(job, name)),
                     .tolerates = MAY_BE_GONE});
}
