#include "base/json.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void append_escape(GString *out, gunichar character) {
  static const char specials[] = "\"\\\n\r\t\b\f";
  const char *special = character && character < 0x80 ? strchr(specials, (int)character) : NULL;
  if (special) {
    g_string_append_c(out, '\\');
    g_string_append_c(out, "\"\\nrtbf"[special - specials]);
  } else if (character < 0x10000) {
    g_string_append_printf(out, "\\u%04x", character);
  } else {
    character -= 0x10000;
    g_string_append_printf(out, "\\u%04x\\u%04x", 0xd800 + (character >> 10),
                           0xdc00 + (character & 0x3ff));
  }
}

/* DEL and the C1 controls are legal in JSON, but terminals act on them. */
static bool needs_escape(const uint8_t *at, unsigned style) {
  if (*at < 0x7f)
    return *at < ' ' || *at == '"' || *at == '\\';
  return (style & JSON_ASCII) || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0);
}

void json_append_string(GString *out, const char *text, size_t length, unsigned style) {
  const char *end = text + length;
  g_string_append_c(out, '"');
  for (const char *at = text; at < end; at = g_utf8_next_char(at)) {
    const char *plain = at;
    while (at < end && !needs_escape((const uint8_t *)at, style))
      at++;
    g_string_append_len(out, plain, at - plain);
    if (at == end)
      break;
    append_escape(out, g_utf8_get_char(at));
  }
  g_string_append_c(out, '"');
}

static int compare_keys(const void *left, const void *right) {
  const Value *a = *(const Value *const *)left;
  const Value *b = *(const Value *const *)right;
  int order = memcmp(value_text(a), value_text(b), MIN(a->length, b->length));
  return order ? order : (a->length > b->length) - (a->length < b->length);
}

static const Value **sorted_keys(const Value *map) {
  const Value **keys = g_new(const Value *, map->length);
  for (size_t i = 0; i < map->length; i++)
    keys[i] = value_key(map, i);
  qsort(keys, map->length, sizeof(Value *), compare_keys);
  return keys;
}

static void append_value(GString *out, const Value *value, unsigned style, int level);

static void start_line(GString *out, int level) {
  g_string_append_c(out, '\n');
  for (int i = 0; i < level; i++)
    g_string_append_len(out, "  ", 2);
}

static void append_container(GString *out, const Value *container, unsigned style, int level) {
  bool is_map = container->kind == VALUE_MAP;
  g_autofree const Value **keys =
      is_map && container->length && (style & JSON_SORTED) ? sorted_keys(container) : NULL;
  g_string_append_c(out, is_map ? '{' : '[');
  for (size_t i = 0; i < container->length; i++) {
    if (i)
      g_string_append(out, (style & JSON_SPACED) ? ", " : ",");
    if (style & JSON_INDENTED)
      start_line(out, level + 1);
    if (is_map) {
      append_value(out, keys ? keys[i] : value_key(container, i), style, level);
      g_string_append(out, (style & (JSON_SPACED | JSON_INDENTED)) ? ": " : ":");
    }
    append_value(out, keys ? value_lookup(container, keys[i]) : value_item(container, i), style,
                 level + 1);
  }
  if ((style & JSON_INDENTED) && container->length)
    start_line(out, level);
  g_string_append_c(out, is_map ? '}' : ']');
}

static void append_value(GString *out, const Value *value, unsigned style, int level) {
  if (value->kind == VALUE_UNKNOWN)
    g_string_append(out, "{\"$unknown\": true}");
  else if ((style & JSON_MASKED) && value_is_secret(value))
    g_string_append(out, "\"" SECRET_MASK "\"");
  else if (value->kind == VALUE_STRING)
    json_append_string(out, value_text(value), value->length, style);
  else if (value_is_container(value))
    append_container(out, value, style, level);
  else if (value->kind == VALUE_FLOAT && isnan(value->as.real))
    g_string_append(out, "NaN");
  else if (value->kind == VALUE_FLOAT && isinf(value->as.real))
    g_string_append(out, value->as.real < 0 ? "-Infinity" : "Infinity");
  else if (value_is_number(value))
    number_append(out, value);
  else
    g_string_append(out, value->kind == VALUE_NULL ? "null" : value->as.boolean ? "true" : "false");
}

void json_append(GString *out, const Value *value, unsigned style) {
  append_value(out, value, style, 0);
}
