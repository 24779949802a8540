#include "plugins/terraform/encode.h"

#include "plugins/terraform/compare.h"
#include "plugins/terraform/declare.h"
#include "plugins/terraform/number.h"

#include <math.h>

typedef struct {
  Session *session;
  HearthCall *call;
  Zone *zone;
  GString *path; /* of the value at hand */
  bool is_lenient;
} Encoder;

static bool complain(Encoder *encoder, const HearthValue *value, const char *complaint) {
  host->blame(encoder->call, value);
  return session_fail(encoder->session, "%s %s", encoder->path->str, complaint);
}

static bool encode(Encoder *encoder, const Shape *shape, const HearthValue *value, Object *out);

static bool encode_entry(Encoder *encoder, const Shape *shape, const char *key, size_t index,
                         const HearthValue *value, Object *out) {
  size_t length = encoder->path->len;
  if (key)
    g_string_append_printf(encoder->path, ".%s", key);
  else
    g_string_append_printf(encoder->path, "[%zu]", index);
  bool ok = encode(encoder, shape, value, out);
  g_string_truncate(encoder->path, length);
  return ok;
}

static Object text_of(HearthCall *call, const HearthValue *value) {
  size_t size;
  bool is_string = host->kind(call, value) == HEARTH_STRING;
  const char *text = is_string ? host->string(call, value, &size)
                               : host->text(call, value, HEARTH_TEXT_JSON, &size);
  return object_string(text, size);
}

static bool encode_string(Encoder *encoder, const HearthValue *value, Object *out) {
  int kind = host->kind(encoder->call, value);
  /* Floats are refused: YAML has already turned a version such as 8.10 into 8.1. */
  if (kind != HEARTH_STRING && kind != HEARTH_INTEGER && kind != HEARTH_BOOLEAN)
    return complain(encoder, value, "must be a string");
  *out = text_of(encoder->call, value);
  return true;
}

/* Sends `text` (nullable) if it has more precision than the double that was parsed from it. */
static Object encode_decimal(Encoder *encoder, const char *text, double real) {
  Object number = {MSGPACK_OBJECT_FLOAT64, .via.f64 = real};
  bool is_plain = text && !text[strspn(text, G_CSET_DIGITS "+-.eE")];
  Object spelt = is_plain ? object_string(text, strlen(text)) : number;
  return numbers_equal(spelt, number) ? number_to_wire(encoder->zone, number) : spelt;
}

static bool encode_number(Encoder *encoder, const HearthValue *value, Object *out) {
  HearthCall *call = encoder->call;
  size_t size;
  const char *text = host->string(call, value, &size);
  const HearthValue *number = text ? host->parse_number(call, text, size) : value;
  int kind = host->kind(call, number);
  int64_t integer;
  if (host->integer(call, number, &integer))
    *out = (Object){integer < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER,
                    .via.i64 = integer};
  else if (kind == HEARTH_INTEGER)
    *out = text_of(call, number);
  else if (kind == HEARTH_FLOAT && isfinite(host->number(call, number)))
    *out = encode_decimal(encoder, text, host->number(call, number));
  else
    return complain(encoder, value, "must be a number");
  return true;
}

static bool encode_bool(Encoder *encoder, const HearthValue *value, Object *out) {
  HearthCall *call = encoder->call;
  const char *text = host->string(call, value, NULL);
  bool is_true = text ? !g_ascii_strcasecmp(text, "true") : host->truth(call, value);
  if (text ? !is_true && g_ascii_strcasecmp(text, "false") != 0
           : host->kind(call, value) != HEARTH_BOOLEAN)
    return complain(encoder, value, "must be true or false");
  *out = (Object){MSGPACK_OBJECT_BOOLEAN, .via.boolean = is_true};
  return true;
}

static bool is_repeat(const Shape *element, Object items, Object item) {
  for (size_t i = 0; i < object_count(items); i++)
    if (object_equal(element, object_item(items, i), item, EXACTLY))
      return true;
  return false;
}

static bool encode_list(Encoder *encoder, const Shape *shape, const HearthValue *list,
                        Object *out) {
  size_t count = host->count(encoder->call, list);
  if (shape->kind == SHAPE_TUPLE && count != shape_count(shape))
    return complain(encoder, list, "has the wrong number of items");
  *out = object_array(encoder->zone, count);
  out->via.array.size = 0;
  for (size_t i = 0; i < count; i++) {
    Object item;
    if (!encode_entry(encoder, shape_item(shape, i), NULL, i, host->item(encoder->call, list, i),
                      &item))
      return false;
    if (shape->kind != SHAPE_SET || !is_repeat(shape->element, *out, item))
      out->via.array.ptr[out->via.array.size++] = item;
  }
  return true;
}

static bool encode_map(Encoder *encoder, const Shape *shape, const HearthValue *map, Object *out) {
  HearthCall *call = encoder->call;
  *out = object_map(encoder->zone, host->count(call, map));
  for (size_t i = 0; i < object_count(*out); i++) {
    msgpack_object_kv *entry = &out->via.map.ptr[i];
    entry->key = text_of(call, host->key(call, map, i));
    if (!encode_entry(encoder, shape->element, entry->key.via.str.ptr, 0, host->item(call, map, i),
                      &entry->val))
      return false;
  }
  return true;
}

static bool check_keys(Encoder *encoder, const Shape *shape, const HearthValue *map) {
  for (size_t i = 0; i < host->count(encoder->call, map); i++) {
    const HearthValue *key = host->key(encoder->call, map, i);
    msgpack_object_str name = text_of(encoder->call, key).via.str;
    const Shape *member = shape_member(shape, name.ptr, name.size);
    if (member && shape_is_settable(member))
      continue;
    g_autofree char *complaint = g_strdup_printf("cannot have the key \"%s\"", name.ptr);
    return complain(encoder, key, complaint);
  }
  return true;
}

static bool encode_members(Encoder *encoder, const Shape *shape, const HearthValue *map,
                           Object *out) {
  *out = object_map(encoder->zone, shape_count(shape));
  for (size_t i = 0; i < shape_count(shape); i++) {
    const Shape *member = shape_at(shape, i);
    msgpack_object_kv *entry = &out->via.map.ptr[i];
    entry->key = object_string(member->name, strlen(member->name));
    if (!encode_entry(encoder, member, member->name, 0, host->get(encoder->call, map, member->name),
                      &entry->val))
      return false;
  }
  return true;
}

/* The type that Terraform would give a literal like this. */
static void append_type(HearthCall *call, GString *out, const HearthValue *value) {
  static const char *const scalars[] = {
      [HEARTH_NULL] = "dynamic", [HEARTH_BOOLEAN] = "bool",  [HEARTH_INTEGER] = "number",
      [HEARTH_FLOAT] = "number", [HEARTH_STRING] = "string", [HEARTH_UNKNOWN] = "dynamic"};
  int kind = host->kind(call, value);
  if (kind != HEARTH_LIST && kind != HEARTH_MAP) {
    g_string_append_printf(out, "\"%s\"", scalars[kind]);
    return;
  }
  g_string_append(out, kind == HEARTH_MAP ? "[\"object\",{" : "[\"tuple\",[");
  for (size_t i = 0; i < host->count(call, value); i++) {
    g_string_append(out, i ? "," : "");
    if (kind == HEARTH_MAP)
      g_string_append_printf(
          out, "%s:", host->text(call, host->key(call, value, i), HEARTH_TEXT_JSON, NULL));
    append_type(call, out, host->item(call, value, i));
  }
  g_string_append(out, kind == HEARTH_MAP ? "}]" : "]]");
}

static bool encode_dynamic(Encoder *encoder, const HearthValue *value, Object *out) {
  GString *text = g_string_new(NULL);
  append_type(encoder->call, text, value);
  Proto type = session_keep(encoder->session, g_string_free_to_bytes(text));
  *out = object_array(encoder->zone, 2);
  *object_slot(*out, 0) = (Object){MSGPACK_OBJECT_BIN, .via.bin = {type.size, (char *)type.data}};
  Shape *actual = object_dynamic_shape(*out);
  if (!actual)
    return complain(encoder, value, "must have strings for keys");
  /* The object borrows the names of its members. */
  msgpack_zone_push_finalizer(encoder->zone, (GDestroyNotify)shape_free, actual);
  return encode(encoder, actual, value, object_slot(*out, 1));
}

static bool encode_present(Encoder *encoder, const Shape *shape, const HearthValue *value,
                           Object *out) {
  int kind = host->kind(encoder->call, value);
  bool is_left_out = kind <= HEARTH_NULL;
  switch (shape->kind) {
  case SHAPE_STRING:
    return encode_string(encoder, value, out);
  case SHAPE_NUMBER:
    return encode_number(encoder, value, out);
  case SHAPE_BOOL:
    return encode_bool(encoder, value, out);
  case SHAPE_DYNAMIC:
    return encode_dynamic(encoder, value, out);
  case SHAPE_MAP:
  case SHAPE_OBJECT:
    if (kind != HEARTH_MAP && !is_left_out)
      return complain(encoder, value, "must be a map");
    return shape->kind == SHAPE_MAP
               ? encode_map(encoder, shape, value, out)
               : check_keys(encoder, shape, value) && encode_members(encoder, shape, value, out);
  default:
    return kind == HEARTH_LIST || is_left_out ? encode_list(encoder, shape, value, out)
                                              : complain(encoder, value, "must be a list");
  }
}

static bool encode(Encoder *encoder, const Shape *shape, const HearthValue *value, Object *out) {
  int kind = host->kind(encoder->call, value);
  *out = kind == HEARTH_UNKNOWN ? OBJECT_UNKNOWN : OBJECT_NULL;
  if (kind <= HEARTH_NULL && shape->required && !encoder->is_lenient)
    return complain(encoder, value, "is required");
  if (kind == HEARTH_UNKNOWN || (kind <= HEARTH_NULL && !shape->is_never_null))
    return true;
  return encode_present(encoder, shape, value, out);
}

static bool encode_properties(Session *session, bool is_lenient, Object *config) {
  g_autoptr(GString) path = g_string_new("properties");
  Encoder encoder = {session, session->call, session->zone, path, is_lenient};
  return encode_members(&encoder, session->type->shape, session->properties, config);
}

bool encode_config(Session *session, Object *config) {
  return encode_properties(session, false, config);
}

bool encode_given(Session *session, Object *config) {
  return encode_properties(session, true, config);
}

bool encode_settings(Session *session, Object *settings) {
  const Shape *shape = session->provider->settings;
  const HearthValue *given = host->get(session->call, session->properties, SETTINGS_PROPERTY);
  int kind = host->kind(session->call, given);
  g_autoptr(GString) path = g_string_new("properties." SETTINGS_PROPERTY);
  Encoder encoder = {session, session->call, session->zone, path, false};
  if (kind == HEARTH_MAP || kind == HEARTH_UNKNOWN)
    return encode(&encoder, shape, given, settings);
  host->blame(session->call, given);
  if (kind > HEARTH_NULL)
    return session_fail(session, "%s must be the get_resource of a %s", path->str,
                        session->type->api.provider);
  for (size_t i = 0; i < shape_count(shape); i++)
    if (shape_at(shape, i)->required)
      return session_fail(session,
                          "its provider needs the setting \"%s\", and there is no %s in this stack "
                          "or above it",
                          shape_at(shape, i)->name, session->type->api.provider);
  return encode_members(&encoder, shape, NULL, settings);
}

bool encode_arguments(Session *session, const Signature *signature, const HearthValue *arguments,
                      Object *out) {
  g_autoptr(GString) path = g_string_new(NULL);
  Encoder encoder = {session, session->call, session->zone, path, false};
  size_t fixed = signature->parameters->len;
  *out = object_array(session->zone, host->count(session->call, arguments));
  for (size_t i = 0; i < object_count(*out); i++) {
    const Shape *parameter = i < fixed ? signature->parameters->pdata[i] : signature->variadic;
    const HearthValue *argument = host->item(session->call, arguments, i);
    g_string_printf(path, "the argument %s", parameter->name);
    if (i >= fixed)
      g_string_append_printf(path, "[%zu]", i - fixed);
    if (parameter->required && host->kind(session->call, argument) == HEARTH_NULL)
      return complain(&encoder, argument, "must not be null");
    if (!encode(&encoder, parameter, argument, object_slot(*out, i)))
      return false;
  }
  return true;
}
