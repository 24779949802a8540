#include "plugins/openstack/entries.h"

static Value *as_list(Job *job, Value *entries) {
  Value *list = appended(job, NULL, NULL);
  if (kind_of(job, entries) == HEARTH_LIST)
    return entries;
  for (size_t i = 0; i < count(job, entries); i++)
    list = appended(job, list, map_of(job, key_at(job, entries, i), item(job, entries, i), NULL));
  return list;
}

static Value *real_entries(Job *job, const Field *field, Value *object) {
  return field->entries->list ? field->entries->list(job, object)
                              : get(job, object, read_key(field));
}

static bool includes(Job *job, Value *list, Value *entry) {
  for (size_t i = 0; i < count(job, list); i++)
    if (satisfies(job, item(job, list, i), entry))
      return true;
  return false;
}

/* A map's entry is there whatever its value. */
static bool has_entry(Job *job, const Field *field, Value *entries, Value *entry) {
  return field->shape == MAP ? has(job, entries, key_at(job, entry, 0))
                             : includes(job, entries, entry);
}

static Value *held_entries(Job *job, const Field *field) {
  return get(job, get(job, job->state, "held"), field->name);
}

static void hold(Job *job, const Field *field, Value *entries) {
  if (is_going(job))
    job->state = with(job, job->state, "held",
                      with(job, get(job, job->state, "held"), field->name, entries));
}

/* New entries are stored before they are added, so that an interrupted step loses none. On
 * another's object, one that is there already may be another resource's, which would take it away
 * again. */
static void claim(Job *job, const Field *field, Value *wanted, Value *real) {
  Value *before = held_entries(job, field), *held = before;
  for (size_t i = 0; i < count(job, wanted); i++) {
    Value *entry = item(job, wanted, i);
    if (includes(job, held, entry))
      continue;
    if (job->kind->lifecycle == &entries_lifecycle && includes(job, real, entry))
      fail(job, "%s is there already; \"hearth import\" can adopt it", json_text(job, entry));
    held = appended(job, held, entry);
  }
  hold(job, field, held);
  if (held != before && is_going(job))
    job_record(job);
}

/* Tells whether it has sent anything. */
static bool converge(Job *job, const Field *field, Value *object, Value *wanted) {
  Value *real = real_entries(job, field, object);
  Value *wanted_list = as_list(job, wanted), *real_list = as_list(job, real);
  bool has_sent = false;
  claim(job, field, wanted_list, real_list);
  Value *held = held_entries(job, field);
  for (size_t i = 0; i < count(job, held); i++) {
    Value *entry = item(job, held, i);
    if (has_entry(job, field, real, entry) && !has_entry(job, field, wanted, entry)) {
      field->entries->remove(job, object, entry);
      has_sent = true;
    }
  }
  for (size_t i = 0; i < count(job, wanted_list); i++) {
    Value *entry = item(job, wanted_list, i);
    if (!includes(job, real_list, entry)) {
      field->entries->add(job, object, entry);
      real_list = appended(job, real_list, entry);
      has_sent = true;
    }
  }
  hold(job, field, wanted_list);
  return has_sent;
}

void put_entries(Job *job, Value *object) {
  for (const Field *field = job->kind->fields; field->name && is_going(job); field++) {
    if (!field->entries || !is_due(job, field->name) || is_done(job, field->name))
      continue;
    bool has_sent = converge(job, field, object, encode_property(job, field->name));
    if (is_going(job))
      note_done(job, field->name);
    if (has_sent)
      job_repeat(job);
  }
}

static Value *observe_field(Job *job, const Field *field, Value *wanted, Value *object) {
  Value *encoded = as_list(job, encode_field(job, field, wanted));
  Value *real = count(job, encoded) ? real_entries(job, field, object) : NULL;
  Value *real_list = as_list(job, real), *found = NULL;
  Value *seen = field->shape == MAP ? wanted : appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, encoded); i++) {
    if (includes(job, real_list, item(job, encoded, i))) {
      found = appended(job, found, item(job, encoded, i));
      seen = field->shape == MAP ? seen : appended(job, seen, item(job, wanted, i));
    } else if (field->shape == MAP) {
      seen = with(job, seen, key_at(job, wanted, i), get(job, real, key_at(job, wanted, i)));
    }
  }
  if (is_import(job))
    hold(job, field, found);
  return count(job, found) == count(job, encoded) ? wanted : seen;
}

Value *observe_entries(Job *job, Value *properties, Value *object) {
  for (const Field *field = job->kind->fields; field->name; field++) {
    Value *wanted = field->entries ? get(job, job->wanted, field->name) : NULL;
    if (wanted)
      properties = with(job, properties, field->name, observe_field(job, field, wanted, object));
  }
  return properties;
}

static Value *owner_of(Job *job) {
  Value *owner = get(job, job->state, "owner");
  const char *id = text_of(job, owner ? owner : field_of(job, HEARTH_FIELD_PHYSICAL_ID));
  return api_get(job, job->kind->fields->names,
                 owner ? id : print(job, "%.*s", (int)strcspn(id, ":"), id));
}

static void settle(Job *job) {
  Value *owner = owner_of(job);
  job->compares_all = true;
  if (!owner && is_going(job))
    fail(job, "its %s does not exist", job->kind->fields->names->noun);
  put_entries(job, owner);
}

static void create(Job *job) {
  if (!has(job, job->state, "owner")) {
    Value *id = encode_property(job, job->kind->fields->name);
    if (!is_going(job))
      return;
    job->state = with(job, job->state, "owner", id);
    host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, field_of(job, HEARTH_FIELD_TOKEN));
  }
  settle(job);
}

static void destroy(Job *job) {
  Value *owner = has(job, job->state, "held") ? owner_of(job) : NULL;
  if (owner)
    converge(job, &job->kind->fields[1], owner, NULL);
}

static void read_entries(Job *job) {
  const Field *first = job->kind->fields;
  job->is_reading = true;
  if (field_of(job, HEARTH_FIELD_FROM_HEAT)) { /* Heat's id is empty, or not unique */
    g_autofree char *label = g_uuid_string_random();
    host->set(
        job->call, HEARTH_FIELD_PHYSICAL_ID,
        string(job, print(job, "%s:%s", text_of(job, encode_property(job, first->name)), label)));
  }
  Value *owner = owner_of(job), *properties = job->wanted;
  if (owner && is_import(job) &&
      !says(job, owner, "id", text_of(job, encode_property(job, first->name))))
    properties = with(job, properties, first->name, get(job, owner, "id"));
  properties = owner ? observe_entries(job, properties, owner) : NULL;
  if (is_going(job) && owner)
    host->set(job->call, HEARTH_FIELD_PROPERTIES, properties);
  else if (is_going(job))
    host->missing(job->call);
}

static void recover(Job *job) {
  if (has(job, job->state, "owner"))
    read_entries(job);
  else
    host->missing(job->call);
}

const Lifecycle entries_lifecycle = {create, settle, destroy, read_entries, recover};
