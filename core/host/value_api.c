/* The host functions that read and make values. They propagate the secret and unknown marks. */
#include "core/host/call.h"

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "base/yaml.h"

#include <string.h>

static int32_t api_kind(HearthCall *call, const Value *value) {
  static const int32_t kinds[] = {
      [VALUE_NULL] = HEARTH_NULL,       [VALUE_BOOLEAN] = HEARTH_BOOLEAN,
      [VALUE_INTEGER] = HEARTH_INTEGER, [VALUE_FLOAT] = HEARTH_FLOAT,
      [VALUE_STRING] = HEARTH_STRING,   [VALUE_LIST] = HEARTH_LIST,
      [VALUE_MAP] = HEARTH_MAP,         [VALUE_UNKNOWN] = HEARTH_UNKNOWN};
  call->met_unknown |= value_is(value, VALUE_UNKNOWN);
  return value ? kinds[value->kind] : HEARTH_ABSENT;
}

static int32_t api_truth(HearthCall *call, const Value *value) {
  return call_reads(call, value, false) && value_is_truthy(value);
}

static int32_t api_integer(HearthCall *call, const Value *value, int64_t *out) {
  if (!call_reads(call, value, false) || value->kind != VALUE_INTEGER || (value->flags & VALUE_BIG))
    return 0;
  *out = value->as.integer;
  return 1;
}

static double api_number(HearthCall *call, const Value *value) {
  return call_reads(call, value, false) && value_is_number(value) ? value_to_double(value) : 0;
}

static const char *api_string(HearthCall *call, const Value *value, size_t *length) {
  bool is_string = call_reads(call, value, false) && value->kind == VALUE_STRING;
  if (length)
    *length = is_string ? value->length : 0;
  return is_string ? value_text(value) : NULL;
}

static size_t api_count(HearthCall *call, const Value *container) {
  return call_reads(call, container, false) ? value_count(container) : 0;
}

static const Value *api_item(HearthCall *call, const Value *container, size_t index) {
  return index < api_count(call, container) ? value_item(container, index) : NULL;
}

static const Value *api_key(HearthCall *call, const Value *map, size_t index) {
  return index < api_count(call, map) && map->kind == VALUE_MAP ? value_key(map, index) : NULL;
}

static const Value *api_get(HearthCall *call, const Value *map, const char *key) {
  return call_reads(call, map, false) && key ? value_get(map, key) : NULL;
}

static const Value *api_lookup(HearthCall *call, const Value *map, const Value *key) {
  return call_reads(call, map, false) && call_reads(call, key, false) ? value_lookup(map, key)
                                                                      : NULL;
}

static int32_t api_equal(HearthCall *call, const Value *a, const Value *b) {
  return call_reads(call, a, true) && call_reads(call, b, true) &&
         value_equal(a, b, LIKENESS_LOOSE);
}

/* Counts a new value against the limits. `own_bytes` leaves out the parts that it shares. */
static const Value *made(HearthCall *call, Value *value, uint64_t own_bytes) {
  const Limits *limits = &call->settings->limits;
  call_keep(call, value);
  call->bytes += sizeof *value + own_bytes;
  g_autofree char *excess = limits_check_bytes(limits, call->bytes);
  if (!excess)
    excess = limits_check_value(limits, value);
  return excess ? call_refuse(call, PROBLEM_LIMIT, "%s", excess) : value;
}

static const Value *made_leaf(HearthCall *call, Value *value) {
  if (value && call->read_secret)
    value_replace(&value, value_with_secrecy(value, true));
  return value ? made(call, value, value_weight(value)) : NULL;
}

static const char *api_text(HearthCall *call, const Value *value, int32_t style, size_t *length) {
  g_autoptr(GString) text = NULL;
  const Value *string = NULL;
  if (style == HEARTH_TEXT_BRIEF) {
    string = call_keep(call, value_string_take(text_describe(value)));
  } else if (style != HEARTH_TEXT_PLAIN && style != HEARTH_TEXT_JSON) {
    call_refuse(call, PROBLEM_PLUGIN, "the plugin asked for the unknown text style %d", style);
  } else if (call_reads(call, value, true)) {
    if (style == HEARTH_TEXT_JSON)
      json_append(text = g_string_new(NULL), value, JSON_SPACED | JSON_SORTED | JSON_ASCII);
    string = call_keep(call, text ? value_string_from(text) : text_plain(value));
  }
  if (length)
    *length = string ? string->length : 0;
  return string ? value_text(string) : NULL;
}

static const Value *api_make_null(HearthCall *call) { return made_leaf(call, value_null()); }

static const Value *api_make_boolean(HearthCall *call, int32_t boolean) {
  return made_leaf(call, value_boolean(boolean));
}

static const Value *api_make_integer(HearthCall *call, int64_t integer) {
  return made_leaf(call, value_integer(integer));
}

static const Value *api_make_float(HearthCall *call, double real) {
  return made_leaf(call, value_float(real));
}

static const Value *api_make_string(HearthCall *call, const char *text, size_t length) {
  g_autofree char *excess = limits_check_bytes(&call->settings->limits, length);
  if (!text || excess)
    return text ? call_refuse(call, PROBLEM_LIMIT, "%s", excess) : NULL;
  if (!text_is_utf8(text, length))
    return call_refuse(call, call->problem, "a text is not valid UTF-8");
  return made_leaf(call, value_string_sized(text, length));
}

static bool hold_all(Builder *parts, const Value *const *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!values[i])
      return false;
    builder_add(parts, value_ref(values[i]));
  }
  return true;
}

static const Value *api_make_list(HearthCall *call, const Value *const *items, size_t count) {
  g_auto(Builder) parts = {0};
  return hold_all(&parts, items, count) ? made(call, builder_list(&parts), count * sizeof(Value *))
                                        : NULL;
}

static const Value *api_make_map(HearthCall *call, const Value *const *pairs, size_t count) {
  g_auto(Builder) parts = {0};
  const Value *secret_key = NULL;
  if (!hold_all(&parts, pairs, 2 * count))
    return NULL;
  for (size_t i = 0; i < count; i++) {
    const Value *key = pairs[2 * i];
    if (api_kind(call, key) != HEARTH_STRING)
      return call_refuse(call, call->problem, "a map's key must be a string, not %s",
                         text_kind(key));
    secret_key = value_is_secret(key) ? key : secret_key;
  }
  /* A key cannot be masked alone. */
  return made(call, value_derived(builder_map(&parts), secret_key), 2 * count * sizeof(Value *));
}

static const Value *api_parse_number(HearthCall *call, const char *text, size_t length) {
  return text ? made_leaf(call, number_parse(text, length)) : NULL;
}

static const Value *api_parse_json(HearthCall *call, const char *text, size_t length) {
  return text ? made_leaf(call, json_parse(text, length, &call->settings->limits, NULL)) : NULL;
}

/* The parser's words may quote the text, so they are left out if that may be a secret. */
static const Value *api_parse_yaml(HearthCall *call, const char *text, size_t length) {
  if (!text)
    return NULL;
  g_autoptr(GError) error = NULL;
  Value *value = yaml_parse_bytes("text", text, length, &call->settings->limits, &error);
  if (value)
    return made_leaf(call, value);
  bool is_masked = call->read_secret && !call->settings->show_secrets;
  return call_refuse(call, call->problem, "it is not valid YAML: %s",
                     is_masked ? SECRET_MASK : error->message);
}

static const Value *api_make_unknown(HearthCall *call) { return call_keep(call, value_unknown()); }

static int32_t api_is_secret(G_GNUC_UNUSED HearthCall *call, const Value *value) {
  return value_has_secret(value);
}

static const Value *api_mark(HearthCall *call, const Value *value, int32_t secret) {
  return value ? call_keep(call, value_with_secrecy(value, secret)) : NULL;
}

void value_api_fill(HearthHost *api) {
  api->kind = api_kind;
  api->truth = api_truth;
  api->integer = api_integer;
  api->number = api_number;
  api->string = api_string;
  api->count = api_count;
  api->item = api_item;
  api->key = api_key;
  api->get = api_get;
  api->lookup = api_lookup;
  api->equal = api_equal;
  api->text = api_text;
  api->make_null = api_make_null;
  api->make_boolean = api_make_boolean;
  api->make_integer = api_make_integer;
  api->make_float = api_make_float;
  api->make_string = api_make_string;
  api->make_list = api_make_list;
  api->make_map = api_make_map;
  api->parse_number = api_parse_number;
  api->parse_json = api_parse_json;
  api->parse_yaml = api_parse_yaml;
  api->make_unknown = api_make_unknown;
  api->is_secret = api_is_secret;
  api->mark = api_mark;
}
