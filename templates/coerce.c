#include "templates/coerce.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"

#include <string.h>

static Value *mismatch(GError **error, const char *wanted, const Value *value) {
  g_autofree char *given = text_describe(value);
  return fail_null(error, ERROR_INVALID, "must be %s, not %s", wanted, given);
}

static Value *to_number(const Value *value) {
  if (value->kind == VALUE_STRING)
    return number_parse(value_text(value), value->length);
  return value_is_number(value) || value->kind == VALUE_BOOLEAN ? value_ref(value) : NULL;
}

static Value *to_integer(const Value *value) {
  if (value->kind == VALUE_STRING)
    return number_parse_integer(value_text(value), value->length);
  return value_is_number(value) || value->kind == VALUE_BOOLEAN ? number_truncate(value) : NULL;
}

/* `words` alternates those for true and those for false. */
static Value *to_boolean(const char *text, const char *const *words) {
  for (size_t i = 0; words[i]; i++)
    if (!g_ascii_strcasecmp(text, words[i]))
      return value_boolean(i % 2 == 0);
  return NULL;
}

static Value *empty_of(DataType type) {
  switch (type) {
  case TYPE_STRING:
    return value_string("");
  case TYPE_INTEGER:
  case TYPE_NUMBER:
    return value_integer(0);
  case TYPE_BOOLEAN:
    return value_boolean(false);
  case TYPE_LIST:
    return value_empty_list();
  case TYPE_MAP:
    return value_empty_map();
  case TYPE_ANY:
    break;
  }
  return value_null();
}

static Value *property_or_null(DataType type, const Value *value) {
  static const char *const strict_booleans[] = {"true", "false", NULL};
  switch (type) {
  case TYPE_STRING:
    return value_is_container(value) || value->kind == VALUE_FLOAT ? NULL : text_plain(value);
  case TYPE_INTEGER:
    return to_integer(value);
  case TYPE_NUMBER:
    return to_number(value);
  case TYPE_BOOLEAN:
    if (value->kind == VALUE_STRING)
      return to_boolean(value_text(value), strict_booleans);
    return value->kind == VALUE_BOOLEAN ? value_ref(value) : NULL;
  case TYPE_LIST:
    return value->kind == VALUE_LIST ? value_ref(value) : NULL;
  case TYPE_MAP:
    return value->kind == VALUE_MAP ? value_ref(value) : NULL;
  case TYPE_ANY:
    break;
  }
  return value_ref(value);
}

static const char *const wanted[] = {
    [TYPE_ANY] = "a value",     [TYPE_STRING] = "a string",       [TYPE_INTEGER] = "an integer",
    [TYPE_NUMBER] = "a number", [TYPE_BOOLEAN] = "true or false", [TYPE_LIST] = "a list",
    [TYPE_MAP] = "a map",
};

static Value *converted(Value *result, DataType type, const Value *value, GError **error) {
  if (!result)
    return mismatch(error, wanted[type], value);
  return result == value ? result : value_derived(result, value);
}

Value *coerce_property(DataType type, const Value *value, GError **error) {
  if (value->kind == VALUE_UNKNOWN)
    return value_ref(value);
  return converted(value->kind == VALUE_NULL ? empty_of(type) : property_or_null(type, value), type,
                   value, error);
}

static Value *parameter_boolean(const Value *value) {
  static const char *const words[] = {"true", "false", "t",   "f", "yes", "no", "y",
                                      "n",    "on",    "off", "1", "0",   NULL};
  g_autoptr(Value) text = text_plain(value);
  g_autofree char *word = g_strstrip(g_strdup(value_text(text)));
  return to_boolean(word, words);
}

static Value *parameter_text(const Value *value) {
  return value_has_unknown(value) ? value_derived(value_unknown(), value) : text_plain(value);
}

static Value *parameter_list(const Value *value, GError **error) {
  if (value->kind == VALUE_STRING)
    return text_split(value, ',');
  if (value->kind != VALUE_LIST)
    return mismatch(error, "a list, or text with commas", value);
  size_t texts = 0;
  while (texts < value->length && value_item(value, texts)->kind == VALUE_STRING)
    texts++;
  if (texts == value->length) /* so that the members of a group share it */
    return value_ref(value);
  g_auto(Builder) items = {0};
  for (size_t i = 0; i < value->length; i++)
    builder_add(&items, parameter_text(value_item(value, i)));
  return builder_like(&items, value);
}

static Value *parameter_json(const Value *value, const Limits *limits, GError **error) {
  if (value->kind != VALUE_STRING || !value->length)
    return value_ref(value);
  Value *parsed = json_parse(value_text(value), value->length, limits, error);
  if (!parsed)
    g_prefix_error(error, "cannot be read: ");
  return value_derived(parsed, value);
}

Value *coerce_parameter(DataType type, const Value *value, const Limits *limits, GError **error) {
  if (type == TYPE_MAP)
    return parameter_json(value, limits, error);
  if (type == TYPE_STRING || value->kind == VALUE_UNKNOWN)
    return parameter_text(value);
  if (type == TYPE_LIST)
    return parameter_list(value, error);
  return converted(type == TYPE_BOOLEAN ? parameter_boolean(value) : to_number(value), type, value,
                   error);
}

static void append_members(GString *out, size_t number, const Value *map) {
  for (size_t i = 0; i < map->length; i++) {
    g_string_append_printf(out, "%s.member.%zu.%s=", out->len ? "," : "", number,
                           value_text(value_key(map, i)));
    text_append_plain(out, value_item(map, i));
  }
}

/* The first item that is known decides between maps and strings. */
static bool is_list_of_maps(const Value *list) {
  for (size_t i = 0; i < list->length; i++)
    if (value_item(list, i)->kind != VALUE_UNKNOWN)
      return value_item(list, i)->kind == VALUE_MAP;
  return false;
}

/* Predicts the result of joining and splitting at commas, assuming that each unknown stays one
 * item. If no item is known, the whole result is unknown. */
static Value *split_known_items(const Value *list) {
  g_auto(Builder) items = {0};
  bool has_known = false;
  for (size_t i = 0; i < list->length; i++) {
    const Value *item = value_item(list, i);
    has_known |= item->kind != VALUE_UNKNOWN;
    g_autoptr(Value) pieces = item->kind == VALUE_STRING ? text_split(item, ',') : NULL;
    if (value_count(pieces))
      builder_extend(&items, pieces);
    else
      builder_add(&items, item->kind == VALUE_NULL ? value_string("") : value_ref(item));
  }
  return has_known ? builder_list(&items) : value_unknown();
}

/* Heat hands a list to a nested stack as text, and a list of maps in CloudFormation's form. */
static Value *join_for_child(const Value *list, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  bool of_maps = is_list_of_maps(list);
  for (size_t i = 0; i < list->length; i++) {
    const Value *item = value_item(list, i);
    if (item->kind == VALUE_UNKNOWN)
      continue;
    if (of_maps ? item->kind != VALUE_MAP : item->kind != VALUE_STRING && item->kind != VALUE_NULL)
      return mismatch(error, of_maps ? "a list of maps" : "a list of strings", list);
    if (of_maps)
      append_members(text, i, item);
    if (!of_maps && i)
      g_string_append_c(text, ',');
    if (item->kind == VALUE_STRING)
      text_append_plain(text, item);
  }
  if (value_has_unknown(list))
    return value_derived(of_maps ? value_unknown() : split_known_items(list), list);
  return value_derived(value_string_from(text), list);
}

/* Whether joining and splitting would leave it unchanged. Then a group's members can share it. */
static bool survives_joining(const Value *list) {
  for (size_t i = 0; i < list->length; i++) {
    const Value *item = value_item(list, i);
    if (item->kind != VALUE_STRING || !item->length || memchr(value_text(item), ',', item->length))
      return false;
  }
  return !value_has_secret(list); /* joining makes every item secret */
}

Value *coerce_nested(DataType type, const Value *value, const Limits *limits, GError **error) {
  bool converts = (type == TYPE_LIST || type == TYPE_MAP) &&
                  (value->kind == VALUE_STRING || value->kind == VALUE_LIST);
  g_autoptr(Value) property = converts ? value_ref(value) : coerce_property(type, value, error);
  if (type == TYPE_LIST && value_is(property, VALUE_LIST) && !survives_joining(property))
    value_replace(&property, join_for_child(property, error));
  return property ? coerce_parameter(type, property, limits, error) : NULL;
}
