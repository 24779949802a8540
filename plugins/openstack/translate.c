#include "plugins/openstack/translate.h"

#include "plugins/openstack/schema.h"

enum { LONGEST_NAME = 255, KEPT_START = 2 };

static const char *sent_key(const Field *field) {
  return field->sent_as ? field->sent_as : field->name;
}

const char *read_key(const Field *field) {
  return field->read_as ? field->read_as : sent_key(field);
}

/* As in Heat, a long one loses its start, which says the least. */
const char *generated_name(Job *job, const char *suffix, size_t longest) {
  const char *name = print(job, "%s-%s%s", text_of(job, field_of(job, HEARTH_FIELD_STACK_NAME)),
                           text_of(job, field_of(job, HEARTH_FIELD_NAME)), suffix);
  glong excess = g_utf8_strlen(name, -1) - (glong)(longest ? longest : LONGEST_NAME);
  if (excess <= 0)
    return name;
  g_autofree char *start = g_utf8_substring(name, 0, KEPT_START);
  return print(job, "%s-%s", start, g_utf8_offset_to_pointer(name, excess + KEPT_START + 1));
}

Value *default_name(Job *job) {
  const char *random = strrchr(text_of(job, field_of(job, HEARTH_FIELD_TOKEN)), '-');
  return string(job, generated_name(job, random ? random : "", job->kind->longest_name));
}

static Value *encode_fields(Job *job, const Field *fields, Value *map, bool is_new);

static Value *encode_item(Job *job, const Field *field, Value *value, bool is_new) {
  if (field->fields)
    return encode_fields(job, field->fields, value, is_new);
  return field->names ? resolve(job, field->names, value, is_new) : value;
}

/* An empty string is no value, unless the field's own function makes one of it. */
static Value *encode_value(Job *job, const Field *field, Value *value, bool is_new) {
  if (kind_of(job, value) <= HEARTH_NULL)
    return value;
  if (field->shape == LIST || field->shape == TEXTS) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (size_t i = 0; i < count(job, value); i++)
      g_ptr_array_add(items, (gpointer)encode_item(job, field, item(job, value, i), is_new));
    value = items->len || !(field->traits & AT_LEAST) ? list_from(job, items) : NULL;
  } else if (field->shape != TEXT || *text_of(job, unmarked(job, value))) {
    value = encode_item(job, field, value, is_new);
  } else if (!field->encode) {
    return NULL;
  }
  return field->encode ? field->encode(job, value) : value;
}

static Value *encode_fields(Job *job, const Field *fields, Value *map, bool is_new) {
  Value *body = NULL, *spread = NULL;
  for (const Field *field = fields; field->name; field++) {
    if ((field->traits & UNSENT) || field->refused)
      continue;
    Value *value = encode_value(job, field, get(job, map, field->name), is_new);
    if (field->traits & SPREAD)
      spread = value;
    else if (value)
      body = with(job, body, sent_key(field), value);
  }
  return merged(job, body, spread);
}

Value *encode(Job *job, const Field *fields, Value *map) {
  Value *body = encode_fields(job, fields, map, true);
  bool lacks_name = field_named(fields, "name") && !has(job, body, "name");
  return lacks_name ? with(job, body, "name", default_name(job)) : body;
}

Value *encode_as_before(Job *job, const Field *fields, Value *map) {
  bool was_reading = job->is_reading;
  job->is_reading = true;
  Value *body = encode_fields(job, fields, map, false);
  job->is_reading = was_reading;
  return body;
}

Value *encode_field(Job *job, const Field *field, Value *value) {
  return encode_value(job, field, value, false);
}

Value *encode_property(Job *job, const char *name) {
  const Field *field = field_named(job->kind->fields, name);
  Value *value = encode_value(job, field, get(job, job->wanted, name), has_changed(job, name));
  if (value || !given(job, job->old, name))
    return value;
  if (g_str_equal(name, "name"))
    return default_name(job);
  Value *cleared = json(job, field->cleared);
  return count(job, cleared) ? encode_value(job, field, cleared, true) : cleared;
}

/* A key that the cloud leaves out is one that it does not show to this user. */
static bool holds(Job *job, const Field *field, Value *object, Value *encoded) {
  Value *real = get(job, object, read_key(field));
  if ((field->traits & UNREAD) || !has(job, object, read_key(field)))
    return true;
  if (kind_of(job, encoded) == HEARTH_NULL)
    return !real;
  for (size_t i = 0; (field->traits & ORDERED) && i < count(job, encoded); i++)
    if (!satisfies(job, item(job, real, i), item(job, encoded, i)))
      return false;
  return field->traits & AT_LEAST ? satisfies_each(job, real, encoded)
                                  : satisfies(job, real, encoded);
}

/* By an entry of value_specs. */
static bool is_overridden(Job *job, const Field *field, Value *properties) {
  return has(job, get(job, properties, "value_specs"), sent_key(field));
}

static bool needs_sending(Job *job, const Field *field, Value *object) {
  if (!(field->traits & IN_PLACE) || (field->traits & (UNSENT | SPREAD)) || field->refused ||
      field->entries || is_overridden(job, field, job->wanted))
    return false;
  bool is_new = has_changed(job, field->name) || is_overridden(job, field, job->old);
  Value *value = is_new || job->compares_all ? encode_property(job, field->name) : NULL;
  return value && (is_new || !holds(job, field, object, value));
}

static Value *changed_specs(Job *job, const Field *field, Value *object) {
  Value *specs = get(job, job->wanted, field->name), *before = get(job, job->old, field->name);
  Value *changes = NULL;
  for (size_t i = 0; i < count(job, specs); i++) {
    const char *key = key_at(job, specs, i);
    Value *spec = item(job, specs, i);
    if (has(job, object, key) ? !satisfies(job, get(job, object, key), spec)
                              : !is_same(job, host->get(job->call, before, key), spec))
      changes = with(job, changes, key, spec);
  }
  return changes;
}

Value *changes_for(Job *job, Value *object) {
  Value *changes = NULL;
  bool sends_joint = false;
  for (const Field *field = job->kind->fields; field->name; field++)
    sends_joint |= (field->traits & JOINT) && needs_sending(job, field, object);
  for (const Field *field = job->kind->fields; field->name; field++)
    if ((field->traits & SPREAD) && is_due(job, field->name))
      changes = merged(job, changes, changed_specs(job, field, object));
    else if (field->traits & JOINT ? sends_joint : needs_sending(job, field, object))
      changes = with(job, changes, sent_key(field), encode_property(job, field->name));
  return changes;
}

static Value *decode(Job *job, const Field *field, Value *real) {
  if (!field->fields || !real)
    return real;
  Value *decoded = NULL;
  if (kind_of(job, real) == HEARTH_LIST) {
    decoded = appended(job, NULL, NULL);
    for (size_t i = 0; i < count(job, real); i++)
      decoded = appended(job, decoded, decode(job, field, item(job, real, i)));
    return decoded;
  }
  for (const Field *inner = field->fields; inner->name; inner++)
    decoded = with(job, decoded, inner->name, decode(job, inner, get(job, real, read_key(inner))));
  return decoded;
}

static Value *observe_field(Job *job, const Field *field, Value *wanted, Value *object) {
  if (field->observe)
    return field->observe(job, wanted, object);
  if (field->traits & SPREAD) {
    Value *changed = changed_specs(job, field, object);
    for (size_t i = 0; i < count(job, changed); i++)
      wanted =
          with(job, wanted, key_at(job, changed, i), get(job, object, key_at(job, changed, i)));
    return wanted;
  }
  Value *encoded = field->traits & UNREAD ? NULL : encode_value(job, field, wanted, false);
  return !encoded || holds(job, field, object, encoded)
             ? wanted
             : decode(job, field, get(job, object, read_key(field)));
}

/* A property that the template leaves out is the cloud's to choose. */
Value *observe(Job *job, Value *object, bool is_whole) {
  Value *properties = job->wanted;
  for (const Field *field = job->kind->fields; field->name; field++) {
    Value *wanted = get(job, job->wanted, field->name);
    if (!wanted || field->refused || field->entries || is_overridden(job, field, job->wanted) ||
        !(is_whole || (field->traits & IN_PLACE)))
      continue;
    Value *seen = observe_field(job, field, wanted, object);
    if (seen != wanted)
      properties = with(job, properties, field->name, seen ? seen : host->make_null(job->call));
  }
  return properties;
}

Value *attributes_of(Job *job, Value *object) {
  Value *attributes = map_of(job, NULL);
  for (const Attribute *each = job->kind->attributes; each && each->name; each++) {
    Value *value = get(job, object, each->key ? each->key : each->name);
    attributes = with(job, attributes, each->name,
                      value && (each->traits & AS_TEXT) ? string(job, text_of(job, value)) : value);
  }
  return attributes;
}

/* For an older stack OS::project_id is "admin", and means the project that the stack is in. */
Value *encode_project(Job *job, Value *project) {
  const char *id = text_of(job, unmarked(job, project));
  return !*id                       ? NULL
         : g_str_equal(id, "admin") ? get(job, host->binding(job->call), "project")
                                    : project;
}

Value *encode_even_empty(G_GNUC_UNUSED Job *job, Value *text) { return text; }

/* Metadata holds only strings. */
Value *encode_metadata(Job *job, Value *metadata) {
  Value *texts = metadata;
  for (size_t i = 0; i < count(job, metadata); i++) {
    Value *value = item(job, metadata, i);
    if (kind_of(job, value) != HEARTH_STRING)
      texts = with(job, texts, key_at(job, metadata, i), string(job, json_text(job, value)));
  }
  return texts;
}

Value *observe_metadata(Job *job, Value *wanted, Value *object) {
  Value *all = get(job, object, "metadata"), *real = all;
  bool ignores_others = field_named(job->kind->fields, "metadata")->traits & AT_LEAST;
  for (size_t i = 0; ignores_others && i < count(job, all); i++)
    if (!has(job, wanted, key_at(job, all, i)))
      real = with(job, real, key_at(job, all, i), NULL);
  return !real || host->equal(job->call, real, encode_metadata(job, wanted)) ? wanted : real;
}
